"""The trained models that ship with the package."""

from importlib.util import find_spec
from pathlib import Path

from .errors import InputError

READY_MODELS = ("lan-small-finre", "lan-small-sanwen", "lan-small-sanwen-ner")


def ready_model_path(name: str) -> str:
    """The folder of a ready model, for `pipeline` and the Auto classes."""
    if name not in READY_MODELS:
        raise InputError(f"{name}: no such ready model; choose from {', '.join(READY_MODELS)}")
    spec = find_spec(f"{__package__}.modeling")
    assert spec is not None and spec.origin is not None
    # The two folders are neighbours both in a checkout and in an installed package.
    return str(Path(spec.origin).parents[1] / "model_cards" / name)


def names_ready_model(name: str | Path) -> bool:
    """A user's own folder of the same name wins."""
    return name in READY_MODELS and not Path(name).is_dir()


def resolve_model(name: str | Path) -> str:
    """A ready model's folder for its name. Any other name stays."""
    return ready_model_path(str(name)) if names_ready_model(name) else str(name)
