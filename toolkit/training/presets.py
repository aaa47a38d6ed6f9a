"""The three recipes behind `--preset`, as flags that the user's own override."""

from typing import Any

from ..errors import InputError

BERT = "google-bert/bert-base-chinese"
PRESETS = ("small", "base", "large")


def preset_flags(preset: str, values: dict[str, Any]) -> dict[str, Any]:
    """`values` are the flags that the user gave, with defaults for the rest."""
    teacher, backbone = values["teacher"], values["backbone"]
    if preset == "large":
        # Another backbone, or a cut one, may not have the layers to spare.
        frozen = {} if backbone or values["backbone_layers"] else {"frozen_layers": 4}
        return {"backbone": BERT, "backbone_learning_rate": 7e-5, "warmup_steps": 0.08} | frozen
    if preset == "base":
        taught = {"backbone": teacher, "backbone_layers": "even", "augment": 1} if teacher else {}
        return {"backbone": BERT, "backbone_layers": "half", "backbone_learning_rate": 1e-4} | taught
    if backbone:
        raise InputError("--preset small has no backbone; --char_vectors takes an encoder's embeddings")
    return {"char_vectors": BERT}
