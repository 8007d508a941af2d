"""One epoch of TRL's SFTTrainer, which `speed.py train --trl PYTHON` runs. It needs no cppkit."""

import json
import resource
import sys
from pathlib import Path

import torch
import transformers
import trl
from datasets import Dataset, Image, List
from peft import LoraConfig


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text())
    on_gpu = torch.cuda.is_available()
    model = transformers.AutoModelForImageTextToText.from_pretrained(folder)
    mixed = model.dtype == torch.bfloat16
    settings = trl.SFTConfig(
        output_dir=str(folder / "run"),
        num_train_epochs=1,
        per_device_train_batch_size=job["rows"],
        gradient_accumulation_steps=job["passes"],
        learning_rate=job["learning_rate"],
        train_sampling_strategy="sequential",
        max_length=None,
        gradient_checkpointing=False,  # the others do not recompute either
        bf16=mixed,
        use_cpu=not mixed,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
    )
    trainer = trl.SFTTrainer(
        model,
        settings,
        train_dataset=Dataset.from_list(job["examples"]).cast_column("images", List(Image())),
        processing_class=transformers.AutoProcessor.from_pretrained(folder),
        peft_config=LoraConfig(
            r=job["rank"],
            lora_alpha=2 * job["rank"],
            target_modules=job["targets"],
            modules_to_save=["multi_modal_projector"],
        ),
    )
    seconds = trainer.train().metrics["train_runtime"]
    resident = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    result = {
        "version": trl.__version__,
        "seconds": seconds,
        "peak_bytes": torch.cuda.max_memory_allocated() if on_gpu and mixed else resident,
        "first_loss": trainer.state.log_history[0]["loss"],
    }
    (folder / "result.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
