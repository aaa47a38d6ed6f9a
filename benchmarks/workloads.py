"""The rows that are timed, all made from one relation file."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, islice, product
from typing import Any

Rows = list[dict[str, Any]]
WHOLE_FILE = "the file"
_ROWS, _SHORT, _LONG, _NAME = 200, 16, 240, 3
_COMMON_CHARACTERS = 400


def workloads(rows: Rows) -> dict[str, Rows]:
    """A row is an ordered pair, and each pair comes in both directions, as `extract` asks for them."""
    prose = "".join(dict.fromkeys(row["text"] for row in rows))
    usual = sum(len(row["text"]) for row in rows) // len(rows)
    shapes = {f"{_SHORT} characters": (_SHORT, 2), f"{_LONG} characters": (_LONG, 2)}
    shapes |= {f"{pairs} pairs a sentence": (usual, pairs) for pairs in (2, 20, 50)}
    return {WHOLE_FILE: rows} | {name: list(_cut_from(prose, *shape)) for name, shape in shapes.items()}


def _cut_from(prose: str, length: int, pairs: int) -> Iterator[dict[str, Any]]:
    entities = next(count for count in range(2, pairs + 2) if count * (count - 1) >= pairs)
    for text in (prose[index * length : (index + 1) * length] for index in range(_ROWS // pairs)):
        mentions = [{"start": x, "end": x + _NAME} for x in range(0, length, length // entities)[:entities]]
        for first, second in islice(combinations(mentions, 2), pairs // 2):
            yield from ({"text": text, "head": first, "tail": second}, {"text": text, "head": second, "tail": first})


def repeated(rows: Rows, count: int) -> Rows:
    """Each repeat gets another ending, or equal rows would share one pass. Rare characters all read as unknown."""
    common = Counter(char for row in rows for char in row["text"].lower() if char.isalpha())
    endings = product([char for char, _ in common.most_common(_COMMON_CHARACTERS)], repeat=2)
    return [*islice((row | {"text": row["text"] + b + a} for a, b in endings for row in rows), count)]


def sorted_batches(rows: Rows, size: int) -> list[Rows]:
    rows = sorted(rows, key=lambda row: (len(row["text"]), row["text"]))
    return [rows[start : start + size] for start in range(0, len(rows), size)]
