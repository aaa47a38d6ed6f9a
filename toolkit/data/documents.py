"""Whole annotated documents from brat, doccano and DuIE."""

from collections.abc import Iterator

from ..errors import InputError
from .brat import is_brat, read_brat
from .decoding import Line, Source
from .document import Document, Relation
from .json_documents import parse_document
from .options import ReadOptions
from .record import Record
from .sources import read_records

__all__ = ["Document", "Relation", "read_documents"]


def read_documents(source: Source, options: ReadOptions | None = None) -> Iterator[Document]:
    """Bad annotations are in each document's `bad`. A record that is no document has no text, and the reason there."""
    options = options or ReadOptions()
    if is_brat(source):
        return read_brat(source, options)
    return (parse_document(record, options) for record in read_records(source, options, _refuse))


def _refuse(lines: Iterator[Line], name: str, options: ReadOptions) -> Iterator[Record]:
    raise InputError(f"{name}:1: expected annotated documents: a brat folder, or JSON from doccano or DuIE")
