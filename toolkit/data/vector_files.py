"""Read word2vec's text and binary files, and GloVe's."""

from collections.abc import Callable, Iterator, Set
from itertools import chain
from pathlib import Path

import numpy as np

from ..errors import InputError
from .decoding import Line
from .raw_text import read_lines

_MAX_WORD_BYTES = 4096


def read_vector_file(
    path: str, wanted: Set[str], token_of: Callable[[str], str], commonest: int = 0
) -> dict[str, np.ndarray]:
    """The vectors of the `wanted` tokens and of the file's `commonest` first ones.

    Of words that give one token, the first, and so commonest, counts.
    """
    vectors: dict[str, np.ndarray] = {}
    entries = _binary_entries(path) if Path(path).suffix.lower() == ".bin" else _text_entries(path)
    for index, (place, word, numbers) in enumerate(entries):
        if ((word := token_of(word)) in wanted or index < commonest) and word not in vectors:
            try:
                vectors[word] = np.array(numbers, dtype=np.float32)
            except ValueError as error:
                raise InputError(f"{place}: {error}") from None
            if not np.isfinite(vectors[word]).all():
                raise InputError(f"{place}: the vector of {word!r} has a value that is not finite")
    return vectors


def _text_entries(path: str) -> Iterator[tuple[str, str, list[str]]]:
    lines: Iterator[Line] = ((number, line.replace("\t", " ").rstrip(" ")) for number, line in read_lines(path))
    number, first = next(lines, (1, ""))
    fields = first.split(" ")
    if len(fields) == 2 and all(map(str.isdecimal, fields)):
        size = int(fields[1])
    else:  # GloVe's files have no header
        size, lines = len(fields) - 1, chain([(number, first)], lines)
    if size < 1:
        raise InputError(f"{path}:{number}: expected a word and its numbers; a binary file's name must end in .bin")
    for number, line in lines:
        word, *numbers = line.rsplit(" ", size)
        if len(numbers) != size:
            raise InputError(f"{path}:{number}: {len(numbers)} numbers, where the first vector has {size}")
        yield f"{path}:{number}", word, numbers


def _binary_entries(path: str) -> Iterator[tuple[str, str, np.ndarray]]:
    with Path(path).open("rb") as file:
        header = file.readline(100).split()
        if len(header) != 2 or not all(field.isdigit() for field in header):
            raise InputError(f"{path}:1: not a binary word2vec file, which starts with its two sizes")
        count, size = map(int, header)
        if count * 4 * size > Path(path).stat().st_size:
            raise InputError(f"{path}: cut off: too short for its {count:,} vectors")
        for index in range(1, count + 1):
            start, chunk = file.tell(), file.read(_MAX_WORD_BYTES + 4 * size)
            word, space, rest = chunk.partition(b" ")
            if not space or len(rest) < 4 * size:
                raise InputError(f"{path}: cut off or damaged at vector {index:,} of {count:,}")
            file.seek(start + len(word) + 1 + 4 * size)
            # word2vec cuts long words at a byte limit, even inside a character.
            yield (
                f"{path}: vector {index}",
                word.lstrip(b"\n").decode(errors="replace"),
                np.frombuffer(rest, "<f4", size),
            )
