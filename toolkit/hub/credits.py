"""The pretrained parts of a model, as its card names them. A local path is never named."""

from typing import TYPE_CHECKING, Any

from ..training.presets import BERT

if TYPE_CHECKING:
    from ..training.arguments import Arguments

_LICENCES = {BERT: "Apache-2.0", "google-bert/bert-base-uncased": "Apache-2.0", "zh_core_web_md": "MIT"}


def pretrained_parts(config: Any, arguments: "Arguments", teacher: Any) -> list[tuple[str, str]]:
    """Each part's role and its credit. `teacher` is the teacher's config, or None."""
    parts = []
    if config.encoder_config is not None:
        parts.append(("Backbone", _credit(config.backbone_name)))
    for role, source in (("Character", arguments.model.char_vectors), ("Word", arguments.model.word_vectors)):
        if source is not None:
            parts.append((f"{role} vectors", _credit(arguments.public_names[source])))
    if teacher is not None:
        backbone = f" on {_credit(teacher.backbone_name)}" if teacher.encoder_config else ""
        parts.append(("Teacher", f"a lattice-re {teacher.model_type.upper()}{backbone}"))
    return parts


def _credit(name: str | None) -> str:
    if name is None:
        return "a local model or file"
    return f"{name} ({_LICENCES.get(name, 'see its own licence')})"
