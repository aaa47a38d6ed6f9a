"""Rows of cells to records: find the header, or see that there is none."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..errors import InputError
from .columns import candidates, describe_missing, find_columns, missing_roles
from .options import ReadOptions
from .record import Record, brief
from .semeval import without_markers

logger = logging.getLogger(__name__)

HEADERLESS_COLUMNS = ("head", "tail", "relation", "text")  # as in FinRE and SanWen


class Cells(NamedTuple):
    line: int
    values: list[str]
    error: str | None = None


def find_header(opening: Iterable[Cells], options: ReadOptions) -> Cells | None:
    return next((row for row in opening if not missing_roles(candidates(row.values, options), options)), None)


def headerless_fit(opening: Iterable[Cells], options: ReadOptions) -> int:
    """How many rows are a head, a tail, a label and a text that holds an entity. None are, under half a header."""
    count = 0
    for _, values, _ in opening:
        names = (name.strip() for name in values[:2])
        if _width(values) == len(HEADERLESS_COLUMNS) and any(name and name in values[3] for name in names):
            count += 1
        elif not count and len(candidates(values, options)) > 1:
            return 0
    return count


def no_header_error(name: str, opening: Sequence[Cells], options: ReadOptions) -> InputError:
    """Blames the row that comes closest to being a header."""
    rows = [row for row in opening if _width(row.values)]
    if not rows:
        return InputError(f"{name}:1: the file is empty")
    row = max(rows, key=lambda row: (len(candidates(row.values, options)), row.line == rows[0].line, len(row.values)))
    missing = missing_roles(candidates(row.values, options), options)
    other_form = "without a header, rows need 4 columns: head, tail, relation, text"
    return InputError(f"{name}:{row.line}: {describe_missing(missing, row.values, options)}; {other_form}")


def table_records(name: str, header: Cells | None, rows: Iterable[Cells], options: ReadOptions) -> Iterator[Record]:
    written = header.values if header else list(HEADERLESS_COLUMNS)
    if header:
        find_columns(written, options, f"{name}:{header.line}")  # two columns of one name are ambiguous too
    names, width = _distinct_names(written), _width(written)
    for line, values, error in rows:
        filled = _width(values)
        if not filled or (header and values == written):
            continue
        if header and line < header.line:
            logger.info("%s:%d: skipped above the header: %s", name, line, brief(" ".join(values).strip()))
            continue
        if not error and (len(values) < width or filled > len(names)):
            expected = ", ".join(written[:width])
            error = f"expected {width} columns ({expected}), found {min(len(values), max(filled, width))}"
        cells = zip(names, values, written, strict=False)
        record = Record(f"{name}:{line}", {key: value for key, value, title in cells if title or value}, error)
        yield without_markers(record) if not header and not error and "<e1>" in values[3] else record


def _width(values: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    width = len(values)
    while width and not values[width - 1].strip():
        width -= 1
    return width


def _distinct_names(written: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, title in enumerate(written, 1):
        names[title if title.strip() and title not in names else f"{title} (column {number})".strip()] = None
    return list(names)
