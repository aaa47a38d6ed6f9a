"""Text with no annotations."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path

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


def read_lines(path: Source, encoding: str | None = None) -> Iterator[Line]:
    """Each line that is not blank, without its line end, and its number."""
    with open_text(path, encoding) as text:
        for number, line in numbered_lines(text, source_name(path)):
            if line.strip():
                yield number, line.rstrip("\r\n")


def read_texts(paths: Iterable[Source], options: ReadOptions | None = None) -> Iterator[tuple[str, str]]:
    """Each document's id and text. The id is a file's path, or a row's `id` or else its file and line."""
    options = options or ReadOptions()
    rows = checked(read_text_rows(paths, options), options.skip_invalid)
    return ((_document_id(row), row.text) for row in rows if row.text is not None)


def read_text_rows(paths: Iterable[Source], options: ReadOptions) -> Iterator[Row]:
    """A row for each plain file, JSON object, table row or CoNLL sentence, bad ones included."""
    files = [file for path in paths for file in _files(path)]
    options = TextOptions(**{field.name: getattr(options, field.name) for field in fields(ReadOptions)})
    return (row for file in files for row in _documents(file, options))


def _document_id(row: Row) -> str:
    given = row.columns.get("id")
    return row.source if given in (None, "") else str(given)


def _files(path: Source) -> list[Source]:
    if path != "-" and not Path(path).exists():
        raise InputError(f"{path}: no such file or directory")
    if path == "-" or not Path(path).is_dir():
        return [path]
    files = visible_files(Path(path))
    texts: list[Source] = [file for file in files if file.suffix.lower() in TEXT_EXTENSIONS]
    if not texts:
        raise InputError(f"{path}: the folder has no text files ({', '.join(TEXT_EXTENSIONS)})")
    if others := sorted({file.suffix or file.name for file in set(files).difference(texts)}):
        logger.info("%s: passed over %d files that are not text (%s)", path, len(files) - len(texts), ", ".join(others))
    return texts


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
                whole = read_piece(text, name, 1, -1)
                yield Row(name, {"document": name, "text": whole}, text=whole)
    except InputError as error:  # one unreadable file among many is a bad row, which can be skipped
        place, _, cause = str(error).removeprefix(name).partition(": ")
        yield Row(name + place, {}, error=cause)


def _text_row(record: Record, options: ReadOptions) -> Row:
    try:
        return Row(record.source, record.fields, text=find_text(record, options))
    except ValueError as error:
        return Row(record.source, record.fields, error=str(error))
