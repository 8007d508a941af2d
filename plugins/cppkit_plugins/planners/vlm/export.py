"""Writes a planner's model with its adapters merged, as servers load it."""

from pathlib import Path

from cppkit import __version__
from cppkit.files import read_text, write_text
from cppkit.text import render
from cppkit_plugins._hf.hub import quiet
from cppkit_plugins._hf.loading import load_config
from cppkit_plugins._hf.prompts import end_tokens
from cppkit_plugins.planners.vlm.backbone import Backbone
from cppkit_plugins.planners.vlm.options import Settings
from cppkit_plugins.planners.vlm.weights import read_facts, stages

CARD = Path(__file__).with_name("card.jinja")


def export(settings: Settings, folder: Path) -> None:
    """In the base model's own precision unless `dtype` is set, and never in 4 bits."""
    dtype: str = settings.dtype
    if dtype == "auto":
        stored = load_config(settings.model, settings.remote_code).dtype
        dtype = str(stored or "float32").removeprefix("torch.")
    whole = settings.model_copy(update={"dtype": dtype, "four_bit": False})
    backbone = Backbone.load(whole, "cpu")
    model, processor = backbone.model, backbone.processor
    model.generation_config.eos_token_id = sorted(end_tokens(model, processor.tokenizer))
    with quiet():
        model.save_pretrained(folder)
        processor.save_pretrained(folder)
    write_text(folder / "prompt.jinja", read_text(settings.prompt))
    trainings = [read_facts(path) for path in stages(settings.weights)] if settings.weights else []
    card = render(
        CARD,
        base=settings.model_name,
        on_hub=isinstance(settings.model, str),
        trainings=trainings,
        version=__version__,
    )
    write_text(folder / "README.md", card + "\n")
