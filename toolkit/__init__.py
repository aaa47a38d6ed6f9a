"""Relation extraction, Chinese first, as native Hugging Face models. Importing it registers them."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

# Loaded on first use, so that a program that only predicts never imports the training libraries.
_EXPORTS = {
    "data.loading": ("load_relations",),
    "data.named": ("load_dataset",),
    "data.tagged": ("load_entities",),
    "errors": ("InputError",),
    "inference.extraction": ("Extractor",),
    "inference.loading": ("load_pipeline",),
    "modeling.configuration_lattice": ("AglstmConfig", "LanConfig"),
    "modeling.modeling_aglstm": ("AglstmForRelationClassification", "AglstmModel"),
    "modeling.modeling_lan": ("LanForRelationClassification", "LanForTokenClassification", "LanModel"),
    "ready_models": ("ready_model_path",),
    "tokenization.tokenization_lattice": ("LatticeTokenizer",),
    "training.models": ("create_model",),
    "training.relation_batches": ("RelationCollator",),
    "training.relation_metric": ("RelationMetric",),
    "training.relation_scoring": ("relation_compute_metrics",),
    "training.vocabulary": ("build_tokenizer",),
    "training.word_vocabulary": ("build_word_tokenizer",),
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)


# Registering imports torch, which takes seconds. The command registers later, and only where it needs a model.
if Path(sys.argv[0]).stem != "lattice-re":
    import_module(".registration", __name__)
