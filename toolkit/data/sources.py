"""Open any source, and tell its format by its content."""

from collections.abc import Callable, Iterator
from typing import IO

from ..errors import InputError
from .decoding import Line, Source, decode, numbered_lines, open_bytes, peek, source_name
from .hub_datasets import fetch_split, is_hub_id
from .json_records import json_records, looks_like_json
from .options import ReadOptions
from .record import Record, with_class_names

# Reads a text file that is not JSON. What such a file holds depends on the task.
TextReader = Callable[[Iterator[Line], str, ReadOptions], Iterator[Record]]

UNREAD_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password; save it as plain XLSX or CSV",
    b"\x1f\x8b": "compressed with gzip; unpack it, or pipe it in with - as the file",
    b"%PDF": "a PDF file, which cannot be read",
}


def read_records(source: Source, options: ReadOptions, read_text: TextReader) -> Iterator[Record]:
    """The records of a file, of standard input or of a Hub data set. There is at least one."""
    name = source_name(source)
    if is_hub_id(source):
        records = _hub_records(name, options, read_text)
    else:
        records = _file_records(source, name, options, read_text)
    first = next(records, None)
    if first is None:
        raise InputError(f"{name}:1: the file is empty: it has no rows")
    yield first
    yield from records


def _hub_records(hub_id: str, options: ReadOptions, read_text: TextReader) -> Iterator[Record]:
    files, features = fetch_split(hub_id)
    for name, path in files.items():
        for record in _file_records(path, name, options, read_text):
            yield record._replace(fields=with_class_names(record.fields, features))


def _file_records(source: Source, name: str, options: ReadOptions, read_text: TextReader) -> Iterator[Record]:
    with open_bytes(source) as stream:
        signature = stream.read(4)
        stream.seek(0)
        for known, description in UNREAD_FORMATS.items():
            if signature.startswith(known):
                raise InputError(f"{name}: the file is {description}")
        # These two are imported late because their libraries take longer to load than a small file takes to read.
        if signature == b"PK\x03\x04":
            from .workbooks import workbook_records

            yield from workbook_records(stream, name, options)
        elif signature == b"PAR1":
            from .parquet import parquet_records

            yield from parquet_records(stream, name)
        else:
            yield from _text_records(decode(stream, name, options.encoding), name, options, read_text)


def _text_records(text: IO[str], name: str, options: ReadOptions, read_text: TextReader) -> Iterator[Record]:
    opening = peek(text, name)
    if looks_like_json(name, opening):
        return json_records(text, name, opening)
    return read_text(numbered_lines(text, name), name, options)
