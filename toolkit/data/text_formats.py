"""Tell apart the text formats for relations that are not JSON."""

from collections.abc import Iterator
from itertools import chain, islice

from .conllu import conllu_records, is_conllu
from .decoding import Line
from .delimited import delimited_records
from .limits import MAX_ROWS_ABOVE_HEADER
from .options import ReadOptions
from .record import Record
from .semeval import is_semeval, semeval_records


def relation_text_records(lines: Iterator[Line], name: str, options: ReadOptions) -> Iterator[Record]:
    opening = list(islice(lines, MAX_ROWS_ABOVE_HEADER + 1))
    lines = chain(opening, lines)
    if is_conllu(opening):
        return conllu_records(lines, name, options)
    if is_semeval(opening):
        return semeval_records(lines, name)
    return delimited_records(lines, name, options)
