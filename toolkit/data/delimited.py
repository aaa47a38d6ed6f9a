"""CSV and TSV with a header, and the headerless rows of FinRE and SanWen."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from .decoding import Line
from .formulas import unguard
from .limits import MAX_LINE_LENGTH, MAX_LINES_IN_ROW, MAX_ROWS_ABOVE_HEADER
from .options import ReadOptions
from .record import Record
from .tables import Cells, find_header, headerless_fit, no_header_error, table_records

DELIMITERS = "\t,;|"
QUOTED_BY_SPREADSHEET = re.compile(r'"[^"]*(""[^"]*)+"')


def delimited_records(lines: Iterator[Line], name: str, options: ReadOptions) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    opening = list(islice(lines, MAX_ROWS_ABOVE_HEADER + 1))
    lines = chain(opening, lines)
    readings = {delimiter: list(_quoted_rows(opening, delimiter, padded=True)) for delimiter in DELIMITERS}
    for delimiter, rows in readings.items():
        if header := find_header(rows, options):
            # Spaces after a delimiter are padding only if the header has them too. Otherwise offsets count them.
            padded = f"{delimiter} " in opening[header.line - 1][1]
            body = (row for row in _quoted_rows(lines, delimiter, padded) if row.line != header.line)
            return table_records(name, header, body, options)
    fits = {delimiter: headerless_fit(rows, options) for delimiter, rows in readings.items()}
    best = max(fits, key=fits.__getitem__)
    if headerless_fit(_unquoted_rows(opening), options) >= max(fits[best], 1):
        return table_records(name, None, _unquoted_rows(lines), options)
    if fits[best]:
        return table_records(name, None, _quoted_rows(lines, best, padded=False), options)
    raise no_header_error(name, list(chain.from_iterable(readings.values())), options)


def _split(line: str, delimiter: str) -> list[str]:
    return line.rstrip("\r\n").split(delimiter)


def _unquoted_rows(lines: Iterable[Line]) -> Iterator[Cells]:
    """Quotes are text here, unless they show that a spreadsheet has saved the file."""
    for number, line in lines:
        cells = _split(line, "\t")
        if '""' in line:
            cells = [cell[1:-1].replace('""', '"') if QUOTED_BY_SPREADSHEET.fullmatch(cell) else cell for cell in cells]
        yield Cells(number, cells)


def _quoted_rows(lines: Iterable[Line], delimiter: str, padded: bool) -> Iterator[Cells]:
    """Rows by the rules of CSV. A line that breaks them is taken as written, and swallows no other line."""
    unread = iter(lines)
    returned: deque[Line] = deque()
    taken: list[Line] = []

    def take() -> str | None:
        line = returned.popleft() if returned else next(unread, None)
        if line is None:
            return None
        taken.append(line)
        return line[1]

    while True:
        taken.clear()
        row_lines = islice(iter(take, None), MAX_LINES_IN_ROW)
        try:
            cells = next(csv.reader(row_lines, delimiter=delimiter, skipinitialspace=padded, strict=True), None)
        except csv.Error:
            cells = None
        if not taken:
            return
        (number, first), others = taken[0], taken[1:]
        # An opening quote in one row of unquoted TSV can meet a closing quote some rows on.
        joins_whole_rows = others and cells and all(line.count("\t") == len(cells) - 1 > 0 for _, line in taken)
        if cells is not None and not joins_whole_rows:
            yield Cells(number, [unguard(cell) for cell in cells])
            continue
        returned.extendleft(reversed(others))
        unclosed = delimiter != "\t" and first.count('"') % 2
        yield Cells(number, _split(first, delimiter), "a quote is not closed" if unclosed else None)
