"""Records as CSV and XLSX that a spreadsheet shows as they are."""

import csv
import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..errors import InputError
from .formulas import guard
from .limits import MAX_CELL_LENGTH, MAX_SHEET_ROWS
from .record import free_name

# XML cannot hold these, so the format writes them as _xHHHH_, and escapes text that looks like that.
NEEDS_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
LARGEST_EXACT_NUMBER = 10**15


def write_csv(records: Iterable[dict[str, Any]], path: Path, delimiter: str) -> None:
    # Without the byte order mark, Excel takes the file for the system's legacy encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        rows = ([guard(value) if isinstance(value, str) else value for value in row] for row in _table(records))
        csv.writer(stream, delimiter=delimiter).writerows(rows)


def write_xlsx(records: Iterable[dict[str, Any]], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def cell(value: Any) -> Any:
        if value is None or (isinstance(value, int | float) and abs(value) < LARGEST_EXACT_NUMBER):
            return value
        escaped = NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))
        if len(escaped) > MAX_CELL_LENGTH:
            raise InputError(f"a cell of XLSX holds at most {MAX_CELL_LENGTH:,} characters; write .jsonl or .csv")
        text = WriteOnlyCell(sheet, escaped)
        text.data_type = "s"  # never a formula
        return text

    try:
        for row in _table(_fitting_a_sheet(records)):
            sheet.append([cell(value) for value in row])
    finally:
        workbook.save(path)  # also closes the sheet's own temporary file


def _fitting_a_sheet(records: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for count, record in enumerate(records, 1):
        if count >= MAX_SHEET_ROWS:
            raise InputError(f"a sheet of XLSX holds at most {MAX_SHEET_ROWS:,} rows; write .jsonl or .csv")
        yield record


def _table(records: Iterable[dict[str, Any]]) -> Iterator[list[Any]]:
    """The header and then the rows. The last record may bring a new column, so rows wait on disk."""
    names: dict[str, None] = {}
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as waiting:
        for record in records:
            flat = _flatten(record)
            names.update(dict.fromkeys(flat))
            waiting.write(json.dumps([flat.get(name) for name in names], ensure_ascii=False, default=str) + "\n")
        waiting.seek(0)
        if names:
            yield list(names)
        for line in waiting:
            row = json.loads(line)
            yield row + [None] * (len(names) - len(row))


def _flatten(record: dict[str, Any]) -> dict[str, Any]:
    """{"head": {"text": …, "start": …}} becomes the columns head and head_start. Anything deeper becomes JSON."""
    flat: dict[str, Any] = {}
    for name, value in record.items():
        parts = value if isinstance(value, dict) and value else {"text": value}
        for key, part in parts.items():
            column = name if key == "text" else free_name(f"{name}_{key}", record)
            nested = isinstance(part, dict | list | tuple)
            flat[column] = json.dumps(part, ensure_ascii=False, default=str) if nested else part
    return flat
