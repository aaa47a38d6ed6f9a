"""The pretrained parts of a model, as its card names them. A local path is never named."""

from typing import TYPE_CHECKING, Any

from ..tokenization.dependency_trees import comes_with_data
from ..training.presets import ENCODERS

if TYPE_CHECKING:
    from ..training.arguments import Arguments

_LICENCES = {
    **dict.fromkeys([ENCODERS["zh"], ENCODERS[None], "google-bert/bert-base-uncased"], "Apache-2.0"),
    **dict.fromkeys([ENCODERS["en"], "zh_core_web_md", "en_core_web_sm", "en_core_web_md", "en_core_web_lg"], "MIT"),
}


def pretrained_parts(config: Any, arguments: Arguments, teacher_config: Any) -> list[tuple[str, str]]:
    """Each part's role and its credit."""
    parts = []
    if (earlier := arguments.model.model_name_or_path) and arguments.public_names[earlier]:
        parts.append(("Earlier checkpoint", f"{earlier}, a ready model whose card credits its data and its parts"))
    if config.encoder_config is not None:
        parts.append(("Backbone", _credit(config.backbone_name)))
    for role, source in (("Character", arguments.model.char_vectors), ("Word", arguments.model.word_vectors)):
        if source is not None:
            parts.append((f"{role} vectors", _credit(arguments.public_names[source])))
    if source := getattr(config, "tree_source", None):
        parser = source.partition(":")[2] or "the data's own"
        parts.append(("Dependency trees", parser if comes_with_data(source) else _credit(source)))
    if teacher_config is not None:
        parts.append(("Teacher", _teacher_credit(teacher_config)))
    return parts


def _teacher_credit(teacher: Any) -> str:
    backbone = f" on {_credit(teacher.backbone_name)}" if teacher.encoder_config else ""
    return f"a lattice-re {teacher.model_type.upper()}{backbone}"


def _credit(name: str | None) -> str:
    if name is None:
        return "a local model or file"
    return f"{name} ({_LICENCES.get(name, 'see its own licence')})"
