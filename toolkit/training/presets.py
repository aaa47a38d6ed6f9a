"""The three recipes behind `--preset`, as flags that the user's own override."""

from typing import Any

BERT = "google-bert/bert-base-chinese"
PRESETS = ("small", "base", "large")


def preset_flags(preset: str, values: dict[str, Any]) -> dict[str, Any]:
    """`values` are the flags that the user gave, with defaults for the rest."""
    teacher = values["teacher"]
    if preset == "large":
        return {"backbone": BERT}
    if preset == "base":
        return {"backbone": teacher or BERT, "backbone_layers": "half"}
    return {"char_vectors": BERT}
