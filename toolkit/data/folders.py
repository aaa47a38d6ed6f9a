"""Which files of a folder are input."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from .decoding import Source

BRAT_EXTENSIONS = (".ann",)
TREE_EXTENSIONS = (".dep", ".conllu")
TEXT_EXTENSIONS = (".txt", ".text", ".md", ".jsonl", ".json", ".ndjson")


def visible_files(folder: Path) -> Iterator[Path]:
    """Every file at any depth, in a fixed order, without the hidden ones that editors and archivers leave."""
    # Names, because a path for each of many files would fill the memory.
    for name in sorted(name for name in os.listdir(folder) if not name.startswith(".")):  # noqa: PTH208
        if (path := folder / name).is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from visible_files(path)


def brat_annotations(source: Source) -> list[Path]:
    """The .ann files that `source` means: a folder's, itself, or the one beside a text. Other sources have none."""
    path = Path(source)
    if path.is_dir():
        return [file for file in visible_files(path) if file.suffix in BRAT_EXTENSIONS]
    if path.suffix in (".txt", *BRAT_EXTENSIONS) and path.with_suffix(".ann").is_file():
        return [path.with_suffix(".ann")]
    return []


def tree_files(source: Source) -> list[Path]:
    """The files of trees beside `source`. Each has its whole name and one more extension."""
    return [path for extension in TREE_EXTENSIONS if (path := Path(f"{source}{extension}")).is_file()]


def reads_file(source: Source, file: Path) -> bool:
    """Whether reading `source` may open `file`, under any of its names."""
    if source == "-":
        with suppress(OSError, ValueError):  # standard input need not be a real file
            return os.path.samestat(os.fstat(sys.stdin.fileno()), file.stat())
        return False
    path, annotations = Path(source), brat_annotations(source)
    read = [path, *tree_files(source), *annotations, *(annotation.with_suffix(".txt") for annotation in annotations)]
    texts = (x for x in visible_files(path) if x.suffix.lower() in TEXT_EXTENSIONS) if path.is_dir() else ()
    return any(other.exists() and other.samefile(file) for other in chain(read, texts))
