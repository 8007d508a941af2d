"""One epoch of TRL's SFTTrainer, which `speed.py train --trl PYTHON` runs. It needs no cppkit."""

import json
import re
import sys
from pathlib import Path

import torch
import transformers
import trl
from datasets import Dataset, Image, List
from peft import LoraConfig


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text())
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
    # Kernels load on first use, which the others are not timed for either.
    batch = trainer.data_collator([trainer.train_dataset[0]])
    trainer.model(**{k: v.to(trainer.model.device) for k, v in batch.items()}).loss.backward()
    trainer.model.zero_grad()
    seconds = trainer.train().metrics["train_runtime"]
    # Not getrusage, whose peak starts at the parent's.
    resident = 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
    result = {
        "version": trl.__version__,
        "seconds": seconds,
        "peak_bytes": torch.cuda.max_memory_allocated() if mixed else resident,
        "first_step": [trainer.state.log_history[0][key] for key in ("loss", "grad_norm")],
    }
    (folder / "result.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
