"""Keeps the import paths of earlier releases working. A package takes its modules along."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

VLM = "cppkit_plugins.planners.vlm"
IN_VLM = {  # where each module, or the most of it, went
    "distributed": "team",
    "fast.{}": "attention feed_forward shared_prefix",
    "planning": "steering writing",
    "scoring": "entropy",
    "training.{}": "checkpoints curves judging parallel trainable",
    "training.data": "lengths schedule",
    "training.trainer": "customization learner loop losses",
}
MOVED = {
    "cppkit.pipeline.shelf": "cppkit.stages.train",
    "cppkit.report.blinding": "cppkit.rating.blinding",
    "cppkit.report.export": "cppkit.export.examples",
    "cppkit.report.unblinding": "cppkit.rating.unblinding",
    "cppkit_plugins._hf.few_rows": "cppkit_plugins._hf.onednn_linear",
    "cppkit_plugins._hf.rows": "cppkit_plugins._hf.batching",
    "cppkit_plugins._published": "cppkit_plugins.datasets._published",
    "cppkit_plugins._scoring.keywords": "cppkit_plugins.judges._keywords",
    "cppkit_plugins._scoring.memory": "cppkit_plugins._scoring.batch_cache",
    "cppkit_plugins.annotators.llm.footage": "cppkit_plugins.annotators.llm.sampled_video",
    "cppkit_plugins.coin": "cppkit_plugins.datasets.coin",
    "cppkit_plugins.controls": "cppkit_plugins.planners.controls",
    "cppkit_plugins.cosine_judge": "cppkit_plugins.judges.cosine",
    "cppkit_plugins.crosstask": "cppkit_plugins.datasets.crosstask",
    "cppkit_plugins.distinctive_terms": "cppkit_plugins.labels.distinctive_terms",
    "cppkit_plugins.exact_judge": "cppkit_plugins.judges.exact",
    "cppkit_plugins.labels.llm.footage": "cppkit_plugins.labels.llm.media",
    "cppkit_plugins.litellm_chat": "cppkit_plugins.models.litellm_chat",
    "cppkit_plugins.llm_annotator": "cppkit_plugins.annotators.llm",
    "cppkit_plugins.llm_judge": "cppkit_plugins.judges.llm",
    "cppkit_plugins.llm_labels": "cppkit_plugins.labels.llm",
    "cppkit_plugins.llm_planners": "cppkit_plugins.planners.llm",
    "cppkit_plugins.local_judge": "cppkit_plugins.judges.local",
    "cppkit_plugins.mappers": "cppkit_plugins.metrics.mappers",
    "cppkit_plugins.reference": "cppkit_plugins.labels.reference",
    "cppkit_plugins.retrieval": "cppkit_plugins.planners.retrieval",
    "cppkit_plugins.sentence_encoder": "cppkit_plugins.models.sentence_encoder",
    "cppkit_plugins.table": "cppkit_plugins.datasets.table",
    "cppkit_plugins.transformers_chat": "cppkit_plugins.models.transformers_chat",
    "cppkit_plugins.vlm": "cppkit_plugins.planners.vlm",
    "cppkit_plugins.youcook2": "cppkit_plugins.datasets.youcook2",
    **{f"{VLM}.{m}": f"{VLM}.{new.format(m)}" for new, old in IN_VLM.items() for m in old.split()},
}

RENAMED = {  # by released path: the released name, and today's
    "cppkit_plugins.llm_annotator.footage": {"Footage": "SampledVideo"},
    "cppkit_plugins.llm_labels.footage": {"footage": "media_parts"},
    "cppkit_plugins.table.rows": {"Row": "TableRow"},
    "cppkit_plugins.vlm.checkpoints": {"Position": "TrainerState"},
    "cppkit_plugins.vlm.parallel": {
        "whole": "unsharded",
        "gathered": "full_tensor",
        "placed_like": "sharded_like",
    },
    "cppkit_plugins.vlm.samples": {"Tokenizing": "Preprocessor"},
    "cppkit_plugins.vlm.trainable": {"optimizer": "make_optimizer"},
}


class Redirect(MetaPathFinder, Loader):
    def find_spec(self, fullname: str, path: Any, target: Any = None) -> ModuleSpec | None:
        for old, new in MOVED.items():
            if f"{fullname}.".startswith(f"{old}."):
                return ModuleSpec(fullname, self, loader_state=new + fullname.removeprefix(old))
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        moved = sys.modules[module.__name__] = import_module(module.__spec__.loader_state)
        for old, new in RENAMED.get(module.__name__, {}).items():
            setattr(moved, old, getattr(moved, new))
