"""Fine-tunes an image-text model with TRL on what `cppkit export` wrote. It needs no cppkit.

python examples/train_with_trl.py runs/mine/export HuggingFaceTB/SmolVLM-256M-Instruct
"""

import sys
from pathlib import Path

from datasets import Image, List, load_dataset
from peft import LoraConfig
from transformers import AutoModelForImageTextToText, AutoProcessor
from trl import SFTConfig, SFTTrainer

LANGUAGE_MODEL = r".*(language_model|text_model).*\.(q|k|v|o|gate|up|down)_proj"


def trainer_for(export: Path, model: str, **options) -> SFTTrainer:
    file = export / "trl-completions" / "train.jsonl"
    rows = load_dataset("json", data_files=str(file), split="train")
    rows = rows.map(lambda row: {"images": [str(export / name) for name in row["images"]]})
    processor = AutoProcessor.from_pretrained(model)
    tokenizer = processor.tokenizer
    question = {"role": "user", "content": [{"type": "text", "text": "?"}]}
    if "USER: " in processor.apply_chat_template([question]):
        # The LLaVAs on Vicuna: their template has no start or end token, and TRL adds neither.
        end = "{% if messages[-1].role == 'assistant' %}" + tokenizer.eos_token + "{% endif %}"
        processor.chat_template = tokenizer.bos_token + processor.chat_template + end
    return SFTTrainer(
        AutoModelForImageTextToText.from_pretrained(model),
        SFTConfig(max_length=None, **options),  # the default would cut into a picture's tokens
        train_dataset=rows.cast_column("images", List(Image())),
        processing_class=processor,
        peft_config=LoraConfig(r=16, lora_alpha=32, target_modules=LANGUAGE_MODEL),
    )


if __name__ == "__main__":
    trainer = trainer_for(Path(sys.argv[1]), sys.argv[2], output_dir="runs/trl", learning_rate=2e-4)
    trainer.train()
    trainer.save_model()
