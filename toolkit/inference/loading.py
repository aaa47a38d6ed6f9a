"""Open a checkpoint with this package's own code, whichever task it is for."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from transformers import PreTrainedConfig

from ..data.hub_datasets import is_hub_id
from ..errors import InputError
from ..export.extra import TO_RUN, require
from ..export.folder import EXPORT_FILES, is_export
from ..ready_models import READY_MODELS, resolve_model
from ..registration import TASK_MODELS
from ..tokenization.dependency_trees import comes_with_data, load_parser
from ..tokenization.lattice_vocabulary import VOCABULARY_FILE
from ..tokenization.word_pieces import PIECES_FILE

MODEL_FILES = ("model.safetensors", "config.json", "tokenizer_config.json", VOCABULARY_FILE, PIECES_FILE)
TASK_NAMES = {"relation-classification": "a relation classifier", "entity-recognition": "an entity tagger"}


def load_model(name: str | Path, task: str | None = None) -> Any:
    """The model of a folder, a Hub repository or a ready name, with its tokenizer. No code in the checkpoint runs."""
    name = resolve_model(name)
    if is_export(name):
        raise InputError(f"{name}: this is an ONNX export, which only predicts; name the checkpoint that it came from")
    return _load(name, task, lambda model_class: model_class.from_pretrained(name, use_safetensors=True))


def _load_export(name: str, task: str | None) -> Any:
    require(TO_RUN, f"{name}: running an export")
    from ..export.exported_model import load_exported

    return _load(name, task, lambda model_class: load_exported(Path(name), model_class))


def _load(name: str, task: str | None, open_as: Callable[[Any], Any]) -> Any:
    _check_location(name)
    try:
        architectures = PreTrainedConfig.get_config_dict(name)[0].get("architectures") or []
        model_class = next((cls for cls in TASK_MODELS if cls.__name__ in architectures), None)
        if model_class is None:
            raise InputError(f"{name}: not a lattice-re relation classifier or tagger")
        if task is not None and task not in model_class.pipeline_tasks:
            raise InputError(f"{name}: this is {TASK_NAMES[model_class.pipeline_tasks[0]]}, not {TASK_NAMES[task]}")
        model = open_as(model_class)
    except (OSError, ValueError, RuntimeError) as error:
        if isinstance(error, OSError) and not Path(name).exists():
            raise InputError(f"{name}: no such folder, and not readable from the Hub: {error}") from None
        raise InputError(str(error) if str(name) in str(error) else f"{name}: {error}") from None
    if model.tokenizer is None:
        raise InputError(f"{name}: the tokenizer and its lexicon are missing")
    return model


def pipeline_of(model: Any, device: str | torch.device | None = None, **options: Any) -> Any:
    check_parser(model.tokenizer.tree_source)
    try:
        return model.pipeline_class()(model, model.tokenizer, task=model.pipeline_tasks[0], device=device, **options)
    except (RuntimeError, AssertionError) as error:  # torch asserts where it was built without the device
        raise InputError(f"cannot use the device {device}: {error}") from None


def check_parser(tree_source: str | None) -> None:
    """A missing parser is named before any work is done."""
    if tree_source is not None and not comes_with_data(tree_source):
        try:
            load_parser(tree_source)
        except ValueError as error:
            raise InputError(str(error)) from None


def load_pipeline(name: str | Path, task: str | None = None, device: str | None = None) -> Any:
    """The checkpoint's pipeline, on a GPU if there is one. Unlike `pipeline`, it needs no `trust_remote_code`.

    An exported folder runs on ONNX Runtime, on the CPU.
    """
    name = resolve_model(name)
    if not is_export(name):
        return pipeline_of(load_model(name, task), device)
    if device is not None and str(device).partition(":")[0] != "cpu":
        raise InputError(f"{name}: an export runs on the CPU; for the device {device}, name its checkpoint")
    return pipeline_of(_load_export(name, task), "cpu")


def checkpoint_files(name: str) -> list[Path]:
    """What loading `name` reads, so that no output replaces it."""
    name = resolve_model(name)
    return [Path(name, file) for file in (*MODEL_FILES, *EXPORT_FILES)] if Path(name).is_dir() else [Path(name)]


def _check_location(name: str) -> None:
    path = Path(name)
    if path.is_dir():
        if not (path / "config.json").is_file():
            raise InputError(f"{name}: not a checkpoint: it has no config.json")
        return
    if not is_hub_id(name):
        ready = f"; the ready models are {', '.join(READY_MODELS)}"
        raise InputError(f"{name}: no such checkpoint folder{'' if path.exists() else ' or file' + ready}")
