"""The three recipes behind `--preset`, as flags that the user's own override."""

from typing import TYPE_CHECKING, Any

from ..errors import InputError

if TYPE_CHECKING:
    from .arguments import Arguments

PRESETS = ("small", "base", "large")
ENCODERS = {
    "zh": "google-bert/bert-base-chinese",
    "en": "FacebookAI/roberta-base",
    None: "google-bert/bert-base-multilingual-cased",
}
# For text that is folded to lower case: characters, and words that take only an encoder's embeddings.
_UNCASED_ENGLISH = "google-bert/bert-base-uncased"
_BY_LANGUAGE = "(by language)"  # until the text has been read


def preset_flags(preset: str, values: dict[str, Any]) -> dict[str, Any]:
    """`values` are the flags that the user gave, with defaults for the rest."""
    teacher, backbone = values["teacher"], values["backbone"]
    if preset == "large":
        # Another backbone, or a cut one, may not have the layers to spare.
        frozen = {} if backbone or values["backbone_layers"] else {"frozen_layers": 4}
        return {"backbone": _BY_LANGUAGE, "backbone_learning_rate": 7e-5, "warmup_steps": 0.08} | frozen
    if preset == "base":
        taught = {"backbone": teacher, "backbone_layers": "even", "augment": 1} if teacher else {}
        return {"backbone": _BY_LANGUAGE, "backbone_layers": "half", "backbone_learning_rate": 1e-4} | taught
    if backbone:
        raise InputError("--preset small has no backbone; --char_vectors takes an encoder's embeddings")
    return {"char_vectors": _BY_LANGUAGE}


def choose_encoder(arguments: Arguments, language: str | None) -> None:
    """Name the encoder that a preset left open."""
    settings = arguments.model
    by_word = settings.tokens == "words"
    for_folded = _UNCASED_ENGLISH if language == "en" else ENCODERS[language]
    chosen: dict[str, str | None] = {}
    if settings.backbone == _BY_LANGUAGE:
        chosen["backbone"] = ENCODERS[language] if by_word else for_folded
    if settings.char_vectors == _BY_LANGUAGE:
        chosen["char_vectors"] = None if by_word else for_folded
        if by_word and not settings.word_vectors:
            chosen["word_vectors"] = for_folded
    for flag, name in chosen.items():
        setattr(settings, flag, name)
        arguments.given[flag] = name
        if name is not None:
            arguments.public_names[name] = name


def chooses_char_vectors(settings: Any) -> bool:
    """Whether the user named them, and not a preset."""
    return settings.char_vectors not in (None, _BY_LANGUAGE)
