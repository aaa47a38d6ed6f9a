"""What must be the same for one process's results, or an earlier run's, to stand for another's."""

import hashlib
import json
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from huggingface_hub import try_to_load_from_cache

from ..ready_models import resolve_model
from .loading import checkpoint_files


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


def pipeline_fingerprint(name: str, pipe: Any) -> str:
    """By the checkpoint's content, since it may be retrained in place, or lie elsewhere on another machine."""
    folder = Path(resolve_model(name))
    if not folder.is_dir():
        folder = Path(str(try_to_load_from_cache(name, "config.json"))).parent
    contents = [_file_digest(file) for file in checkpoint_files(str(folder)) if file.is_file()]
    return digest(version("lattice-re"), pipe.bf16, contents)


def file_stamps(sources: Iterable[str]) -> list[tuple[int, int]]:
    """The size and time of the sources that are plain files."""
    stats = (Path(source).stat() for source in sources if Path(source).is_file())
    return [(stat.st_size, stat.st_mtime_ns) for stat in stats]


def _file_digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
