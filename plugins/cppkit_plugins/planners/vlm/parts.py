"""Which of a model's weights belong to what."""

from typing import Any

from cppkit_plugins._hf.qwen_vl import mergers

LANGUAGE, PROJECTOR, TOWER = "language model", "projector", "vision tower"
AUDIO = "audio tower"


def parts_of(model: Any) -> dict[str, str]:
    """The part of each parameter. The projector is what lies between the others."""
    language = {*model.get_decoder().parameters(), *model.get_output_embeddings().parameters()}
    # A model that cannot name its tower gives itself, and then all the rest stays frozen.
    encoder = model.get_encoder(modality="image")
    tower = set(encoder.parameters()) - {w for each in mergers(encoder) for w in each.parameters()}

    def part(name: str, weight: Any) -> str:
        if weight in language:
            return LANGUAGE
        return TOWER if weight in tower else AUDIO if "audio" in name else PROJECTOR

    return {name: part(name, weight) for name, weight in model.named_parameters()}


def weights_of(model: Any, *wanted: str) -> list[Any]:
    parts = parts_of(model)
    return [weight for name, weight in model.named_parameters() if parts[name] in wanted]
