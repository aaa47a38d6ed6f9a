"""Text with no annotations."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import IO

from ..errors import InputError
from .columns import find_text
from .conll import conll_records
from .decoding import Line, Source, numbered_lines, open_text, peek, read_piece, source_name
from .delimited import delimited_records
from .example import Row
from .folders import TEXT_EXTENSIONS, visible_files
from .json_records import json_records, looks_like_json
from .options import ReadOptions, TextOptions
from .reading import checked
from .record import Record
from .sources import TextReader, read_records

logger = logging.getLogger(__name__)

# Any text could be prose, so here the extension tells the format.
READERS: dict[str, TextReader] = {
    **dict.fromkeys((".csv", ".tsv", ".xlsx", ".parquet"), delimited_records),
    **dict.fromkeys((".conll", ".conllu", ".bio", ".bioes", ".bmes", ".iob"), conll_records),
}
_PIECE_LENGTH = 1 << 16


@dataclass
class _LongText(Row):
    pieces: Iterator[str] = field(kw_only=True)


def read_lines(path: Source, encoding: str | None = None) -> Iterator[Line]:
    """Each line that is not blank, without its line end, and its number."""
    with open_text(path, encoding) as text:
        for number, line in numbered_lines(text, source_name(path)):
            if line.strip():
                yield number, line.rstrip("\r\n")


def read_texts(paths: Iterable[Source], options: ReadOptions | None = None) -> Iterator[tuple[str, str]]:
    """Each document's id and text. The id is a file's path, or a row's `id` or else its file and line."""
    documents = read_texts_in_pieces(paths, options or ReadOptions())
    return ((name, text if isinstance(text, str) else "".join(text)) for name, text in documents)


def read_texts_in_pieces(paths: Iterable[Source], options: ReadOptions) -> Iterator[tuple[str, str | Iterator[str]]]:
    """As `read_texts`, but a long plain file comes in pieces, which must be read before the next document."""
    rows = checked(_rows(paths, options), options.skip_invalid)
    texts = ((row, row.pieces if isinstance(row, _LongText) else row.text) for row in rows)
    return ((_document_id(row), text) for row, text in texts if text is not None)


def read_text_rows(paths: Iterable[Source], options: ReadOptions) -> Iterator[Row]:
    """A row for each plain file, JSON object, table row or CoNLL sentence, bad ones included."""
    rows = _rows(paths, options)
    return (_whole_file(row.source, "".join(row.pieces)) if isinstance(row, _LongText) else row for row in rows)


def _rows(paths: Iterable[Source], options: ReadOptions) -> Iterator[Row]:
    listings = [_files(path) for path in paths]
    options = TextOptions(**{option.name: getattr(options, option.name) for option in fields(ReadOptions)})
    return (row for files in listings for file in files for row in _documents(file, options))


def _document_id(row: Row) -> str:
    given = row.columns.get("id")
    return row.source if given in (None, "") else str(given)


def _files(path: Source) -> Iterable[Source]:
    if path != "-" and not Path(path).exists():
        raise InputError(f"{path}: no such file or directory")
    if path == "-" or not Path(path).is_dir():
        return [path]
    # Walked once to check and once to read, so that no list of a corpus's files is kept.
    others, has_text = Counter[str](), False
    for file in visible_files(Path(path)):
        if _is_text(file):
            has_text = True
        else:
            others[file.suffix or file.name] += 1
    if not has_text:
        raise InputError(f"{path}: the folder has no text files ({', '.join(TEXT_EXTENSIONS)})")
    if others:
        logger.info("%s: passed over %d files that are not text (%s)", path, others.total(), ", ".join(sorted(others)))
    return filter(_is_text, visible_files(Path(path)))


def _is_text(file: Path) -> bool:
    return file.suffix.lower() in TEXT_EXTENSIONS


def _documents(file: Source, options: ReadOptions) -> Iterator[Row]:
    name = source_name(file)
    try:
        if reader := READERS.get(Path(file).suffix.lower()):
            yield from (_text_row(record, options) for record in read_records(file, options, reader))
            return
        with open_text(file, options.encoding) as text:
            if looks_like_json(name, opening := peek(text, name)):
                yield from (_text_row(record, options) for record in json_records(text, name, opening))
            else:
                yield _plain_file(text, name)
    except InputError as error:  # one unreadable file among many is a bad row, which can be skipped
        place, _, cause = str(error).removeprefix(name).partition(": ")
        yield Row(name + place, {}, error=cause)


def _plain_file(text: IO[str], name: str) -> Row:
    start, pieces = text.tell(), _pieces(text, name)
    first = next(pieces, "")
    # Read to its end first, so that a damaged file is one bad row, and not half a document.
    if not sum(1 for _ in pieces):
        return _whole_file(name, first)
    text.seek(start)
    return _LongText(name, {}, pieces=_pieces(text, name))


def _pieces(text: IO[str], name: str) -> Iterator[str]:
    line = 1
    while piece := read_piece(text, name, line, _PIECE_LENGTH):
        line += piece.count("\n")
        yield piece


def _whole_file(name: str, text: str) -> Row:
    return Row(name, {"document": name, "text": text}, text=text)


def _text_row(record: Record, options: ReadOptions) -> Row:
    try:
        return Row(record.source, record.fields, text=find_text(record, options))
    except ValueError as error:
        return Row(record.source, record.fields, error=str(error))
