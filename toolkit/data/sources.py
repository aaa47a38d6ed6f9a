"""Open any source, and tell its format by its content."""

from collections.abc import Callable, Iterator

from ..errors import InputError
from .decoding import Line, Source, decode, numbered_lines, open_bytes, read_piece, source_name
from .json_records import json_records, looks_like_json
from .options import ReadOptions
from .record import Record

# Reads a text file that is not JSON. What such a file holds depends on the task.
TextReader = Callable[[Iterator[Line], str, ReadOptions], Iterator[Record]]

OPENING_LENGTH = 4096


def read_records(source: Source, options: ReadOptions, read_text: TextReader) -> Iterator[Record]:
    name = source_name(source)
    empty = True
    for record in _records(source, name, options, read_text):
        empty = False
        yield record
    if empty:
        raise InputError(f"{name}:1: the file is empty: it has no rows")


def _records(source: Source, name: str, options: ReadOptions, read_text: TextReader) -> Iterator[Record]:
    with open_bytes(source) as stream:
        text = decode(stream, name, options.encoding)
        start = text.tell()
        opening = read_piece(text, name, 1, OPENING_LENGTH)
        text.seek(start)
        if looks_like_json(name, opening):
            yield from json_records(text, name, opening)
        else:
            yield from read_text(numbered_lines(text, name), name, options)
