"""Write results without harming an input or leaving half a file."""

import glob
import hashlib
import io
import json
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ..errors import InputError
from .decoding import Source
from .folders import reads_file
from .table_writing import write_csv, write_xlsx

ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)
UNWRITTEN_FORMATS = (".xls", ".ods", ".parquet", ".gz", ".zip")


def file_to_replace(path: Source) -> Path | None:
    """The file that writing to `path` makes or replaces, in a folder that then exists. None for a device or a pipe."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path}: the output is a folder; name a file")
    # /dev/stdout leads to a regular file when the shell redirects it, and that file must not be swapped for another.
    is_descriptor = path.absolute().parent in (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
    if is_descriptor or (path.exists() and not path.is_file()):
        return None
    target = path.resolve()  # a symbolic link stays one
    if target.exists() and not target.stat().st_mode & stat.S_IWUSR:
        raise InputError(f"{path}: the output is read-only")
    with _writing_at(path):
        target.parent.mkdir(parents=True, exist_ok=True)
    return target


@contextmanager
def _writing_at(path: Source) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot write there: {str(error.strerror).lower()}") from None


def hidden_beside(target: Path, ending: str) -> Path:
    """A name that belongs to `target` alone, and is short enough whatever that is called."""
    name = os.fsencode(target.name)
    return target.with_name(f".{target.name if len(name) <= 128 else hashlib.sha256(name).hexdigest()}.{ending}")


def remove_unfinished(target: Path) -> None:
    """Remove what `atomic_output` left in runs that were killed. The caller knows that none is still writing."""
    start = glob.escape(hidden_beside(target, "partial-").name)
    for path in target.parent.glob(start + "[0-9a-f]" * 12 + glob.escape(target.suffix)):
        path.unlink(missing_ok=True)


@contextmanager
def atomic_output(path: Source, inputs: Iterable[Source]) -> Iterator[Path]:
    """A temporary path that takes the name `path` if the block succeeds. A device or a pipe is given as it is."""
    path = Path(path)
    if path.is_file() and any(reads_file(source, path) for source in inputs):
        raise InputError(f"{path}: the output would replace an input; choose another name")
    if (target := file_to_replace(path)) is None:
        yield path
        return
    temporary = hidden_beside(target, f"partial-{secrets.token_hex(6)}{target.suffix}")
    with _writing_at(path):
        temporary.touch(exist_ok=False)
    try:
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


def write_records(records: Iterable[dict[str, Any]], output: Source | None, inputs: Iterable[Source]) -> None:
    """Write CSV, TSV, XLSX or else JSON Lines, by the extension. No output means standard output."""
    if output is None or output == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        _write_json_lines(records, sys.stdout)
        sys.stdout.flush()
        return
    extension = Path(output).suffix.lower()
    if extension in UNWRITTEN_FORMATS:
        raise InputError(f"{output}: cannot write {extension} files; use .jsonl, .csv, .tsv or .xlsx")
    with atomic_output(output, inputs) as path:
        if extension == ".xlsx":
            write_xlsx(records, path)
        elif extension in (".csv", ".tsv"):
            write_csv(records, path, "," if extension == ".csv" else "\t")
        else:
            # Appending respects a shell's `>>` on /dev/stdout. Any other path is new and empty.
            with path.open("a", encoding="utf-8", newline="\n") as stream:
                _write_json_lines(records, stream)


def _write_json_lines(records: Iterable[dict[str, Any]], stream: IO[str]) -> None:
    for record in records:
        stream.write(ENCODER.encode(record) + "\n")
