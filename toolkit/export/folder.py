"""An exported folder: its files, what an export may replace, and how it lands."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError

GRAPH_FILE, CRF_FILE, MARKER_FILE = "model.onnx", "crf.safetensors", "lattice_export.json"
CARD_FILE = "checkpoint_card.md"  # it carries the credits and licences
EXPORT_FILES = (CARD_FILE, GRAPH_FILE, f"{GRAPH_FILE}.data", CRF_FILE, MARKER_FILE)
EXPORT_VERSION = 1
_STAGING = ".partial-"


def is_export(folder: str | Path) -> bool:
    """Weights saved over an export make it a checkpoint again."""
    return Path(folder, MARKER_FILE).is_file() and not Path(folder, "model.safetensors").exists()


def write_marker(folder: Path, int8: bool) -> None:
    (folder / MARKER_FILE).write_text(json.dumps({"export_version": EXPORT_VERSION, "int8": int8}) + "\n")


def check_version(folder: Path) -> None:
    try:
        is_newer = json.loads((folder / MARKER_FILE).read_bytes())["export_version"] > EXPORT_VERSION
    except ValueError, KeyError, TypeError:
        raise InputError(f"{folder}: {MARKER_FILE} is damaged; export the checkpoint again") from None
    if is_newer:
        raise InputError(f"{folder}: a newer lattice-re exported this; upgrade, or export the checkpoint again")


def check_destination(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: the output is a file; name a folder")
    is_used = folder.exists() and any(not path.name.startswith(_STAGING) for path in folder.iterdir())
    if is_used and not is_export(folder):
        raise InputError(f"{folder}: this folder is neither empty nor an earlier export; name another")


@contextmanager
def landing(folder: Path, replaced: tuple[str, ...]) -> Iterator[Path]:
    """A place for files that move to `folder` only if the block succeeds. The old `replaced` files go then."""
    target = folder.resolve()
    try:
        # On the target's file system, but in no folder that a failure would leave behind.
        temporary = tempfile.TemporaryDirectory(
            prefix=_STAGING, dir=next(path for path in (target, *target.parents) if path.exists())
        )
    except OSError as error:
        raise InputError(f"{folder}: cannot write there: {str(error.strerror).lower()}") from None
    with temporary as staging:
        yield Path(staging)
        target.mkdir(parents=True, exist_ok=True)
        # The marker comes first, and the graph goes first and comes last: what an interruption leaves does not
        # load, and may be replaced.
        Path(staging, MARKER_FILE).replace(target / MARKER_FILE)
        for name in (GRAPH_FILE, *sorted({*replaced, *EXPORT_FILES} - {MARKER_FILE})):
            (target / name).unlink(missing_ok=True)
        for file in sorted(Path(staging).iterdir(), key=lambda file: file.name == GRAPH_FILE):
            file.replace(target / file.name)
