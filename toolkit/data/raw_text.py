"""Text with no annotations."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import InputError
from .columns import find_text
from .decoding import Line, Source, numbered_lines, open_text, peek, read_piece, source_name
from .example import Row
from .folders import TEXT_EXTENSIONS, visible_files
from .json_records import json_records, looks_like_json
from .options import ReadOptions
from .reading import checked
from .record import Record

logger = logging.getLogger(__name__)


def read_lines(path: Source, encoding: str | None = None) -> Iterator[Line]:
    """Each line that is not blank, without its line end, and its number."""
    with open_text(path, encoding) as text:
        for number, line in numbered_lines(text, source_name(path)):
            if line.strip():
                yield number, line.rstrip("\r\n")


def read_texts(paths: Iterable[Source], options: ReadOptions | None = None) -> Iterator[tuple[str, str]]:
    """Each document's id and text. The id is a file's path, or a JSON object's `id` or else its file and line."""
    options = options or ReadOptions()
    files = [file for path in paths for file in _files(path)]
    rows = (row for file in files for row in _documents(file, options))
    return ((row.columns["id"], row.columns["text"]) for row in checked(rows, options.skip_invalid) if not row.error)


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
        with open_text(file, options.encoding) as text:
            if not looks_like_json(name, opening := peek(text, name)):
                yield Row(name, {"id": name, "text": read_piece(text, name, 1, -1)})
                return
            yield from (_json_document(record, options) for record in json_records(text, name, opening))
    except InputError as error:  # one unreadable file among many is a bad row, which can be skipped
        place, _, cause = str(error).removeprefix(name).partition(": ")
        yield Row(name + place, {}, error=cause)


def _json_document(record: Record, options: ReadOptions) -> Row:
    given = record.fields.get("id")
    try:
        return Row(
            record.source, {"id": record.source if given is None else str(given), "text": find_text(record, options)}
        )
    except ValueError as error:
        return Row(record.source, {}, error=str(error))
