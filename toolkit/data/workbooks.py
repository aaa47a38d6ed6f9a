"""XLSX workbooks, with each cell as the text that it shows."""

import datetime
import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import IO, Any

from openpyxl import load_workbook

from ..errors import InputError
from .limits import MAX_ROWS_ABOVE_HEADER, MAX_SHEET_ROWS
from .options import ReadOptions
from .record import Record, as_text
from .tables import Cells, find_header, headerless_fit, no_header_error, table_records

logger = logging.getLogger(__name__)

ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_")  # how Excel writes a carriage return, for one
LEADING_ZEROS = re.compile("0+")


def workbook_records(stream: IO[bytes], name: str, options: ReadOptions) -> Iterator[Record]:
    with _blaming(name), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and other parts that are not read here
        workbook = load_workbook(stream, read_only=True, data_only=True)
    with closing(workbook):
        sheets = [sheet for sheet in workbook.worksheets if options.sheet in (None, sheet.title)]
        if not sheets:
            raise InputError(f"{name}: no sheet {options.sheet!r}; it has {', '.join(map(repr, workbook.sheetnames))}")
        tables, refusals = {}, []
        for sheet in sheets:
            place = f"{name}[{sheet.title}]" if len(workbook.worksheets) > 1 else name
            rows = _rows(sheet, name)
            opening = list(islice(rows, MAX_ROWS_ABOVE_HEADER + 1))
            header = find_header(opening, options)
            if header or headerless_fit(opening, options):
                tables[place] = table_records(place, header, _below(header, chain(opening, rows)), options)
            elif any(any(row.values) for row in opening):
                refusals.append(no_header_error(place, opening, options))
        if refusals and not tables:
            raise refusals[0]
        for refusal in refusals:
            logger.warning("skipped a sheet: %s", refusal)
        if len(tables) > 1:
            logger.warning("reading %s as one table (--sheet chooses one)", ", ".join(tables))
        yield from chain.from_iterable(tables.values())


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a damaged archive fails in many ways, in several libraries
        raise InputError(f"{name}: not a readable XLSX workbook: {error}") from None


def _rows(sheet: Any, name: str) -> Iterator[Cells]:
    sheet.reset_dimensions()  # some programs state a size that leaves rows out
    with _blaming(name):
        for number, cells in enumerate(sheet.iter_rows(), 1):
            if number > MAX_SHEET_ROWS:
                raise ValueError(f"a sheet has more than {MAX_SHEET_ROWS:,} rows")
            yield Cells(number, [_shown(cell) for cell in cells])


def _below(header: Cells | None, rows: Iterator[Cells]) -> Iterator[Cells]:
    """A sheet does not store the empty cells at the end of a row, so put them back."""
    width = len(header.values) if header else 0
    return (row._replace(values=row.values + [""] * (width - len(row.values))) for row in rows)


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, int | float) and LEADING_ZEROS.fullmatch(cell.number_format):
        return as_text(value, "a cell").zfill(len(cell.number_format))  # the stock code 1 shown as 000001
    return as_text(value, "a cell")
