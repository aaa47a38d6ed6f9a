"""Relation examples from any source, and what happens to bad rows."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import InputError
from .brat import is_brat, read_brat
from .columns import describe_missing, find_columns, missing_roles
from .decoding import Source, source_name
from .document import Document, log_counts
from .document_pairs import document_rows
from .example import Row
from .json_documents import is_document, parse_document
from .options import ReadOptions
from .pair_records import read_example
from .record import Record, free_name, with_columns
from .sources import read_records
from .tacred import from_tacred, is_tacred
from .text_formats import relation_text_records
from .tree_files import with_trees_beside
from .trees import tree_columns

logger = logging.getLogger(__name__)


def read_rows(source: Source, options: ReadOptions | None = None, *, labelled: bool = False) -> Iterator[Row]:
    """Every row of `source` in order, bad ones with `error` set. A fault of the whole file raises InputError."""
    options = options or ReadOptions()
    return with_trees_beside(_rows(source, options, labelled), source, options)


def _rows(source: Source, options: ReadOptions, labelled: bool) -> Iterator[Row]:
    counts: Counter[str] = Counter()
    empty = True
    for item in read_brat(source, options) if is_brat(source) else _rows_and_documents(source, options, labelled):
        for row in document_rows(item, options, counts) if isinstance(item, Document) else (item,):
            if labelled and row.example and row.example.relation is None:
                row.example, row.error = None, _why_unlabelled(row)
            empty = False
            yield row
    log_counts(source, counts)
    if empty:
        raise InputError(f"{source_name(source)}:1: no document has a relation, or two entities in one sentence")


def _rows_and_documents(source: Source, options: ReadOptions, labelled: bool) -> Iterator[Row | Document]:
    names: tuple[str, ...] | None = None
    for record in read_records(source, options, relation_text_records):
        if names != (names := tuple(record.fields)):
            columns = find_columns(names, options, record.source)
            missing = missing_roles(columns, options)
            columns |= tree_columns(name for name in names if name not in columns.values())
            tacred = is_tacred(columns) and not options.text_column
            if labelled and not options.relation_column and _is_unlabelled_output(names, columns):
                raise InputError(
                    f"{record.source}: label and score look like predictions, and there is no relation column; "
                    "if label is the gold label, pass --relation_column label"
                )
        if missing and is_document(record):
            yield parse_document(record, options)
        elif missing and not record.error:
            yield _pair_row(record._replace(error=describe_missing(missing, names, options)), columns, tacred)
        else:
            yield _pair_row(record, columns, tacred)


def _is_unlabelled_output(names: tuple[str, ...], columns: dict[str, str]) -> bool:
    return names[-2:] == ("label", "score") and columns.get("relation") == "label"


def _pair_row(record: Record, columns: dict[str, str], tacred: bool) -> Row:
    fields, gold = record.fields, columns.get("relation", "relation")
    renamed = {} if gold == "relation" else {gold: "relation", "relation": free_name("relation", fields)}
    row = Row(record.source, {renamed.get(name, name): value for name, value in fields.items()}, error=record.error)
    if not row.error:
        try:
            values = {role: fields[name] for role, name in columns.items()}
            row.example = read_example(from_tacred(values) if tacred else values)
        except ValueError as error:
            row.error = str(error)
    return row


def _why_unlabelled(row: Row) -> str:
    if "relation" in row.columns:
        return "the relation is empty"
    return describe_missing(["relation"], row.columns, ReadOptions())


def checked(rows: Iterable[Row], skip_invalid: bool) -> Iterator[Row]:
    """Stop at the first bad row or, with `skip_invalid`, list each one and pass it on."""
    rows = iter(rows)
    skipped = 0
    for row in rows:
        if row.error and not skip_invalid:
            raise InputError(f"{row.source}: {row.error} ({_count_bad(rows)}; --skip_invalid leaves bad rows out)")
        if row.error:
            skipped += 1
            logger.warning("skipped %s: %s", row.source, row.error)
        yield row
    if skipped:
        logger.warning("skipped %s bad row%s in all", f"{skipped:,}", "s" * (skipped != 1))


def _count_bad(rows: Iterator[Row]) -> str:
    count, bound = 0, ""
    try:
        for row in rows:
            count += bool(row.error)
    except InputError:  # the first fault is the one to report
        count, bound = count + 1, "at least "
    return f"{bound}{count:,} more bad row{'s' * (count != 1)}"


def with_results(row: Row, results: dict[str, Any]) -> dict[str, Any]:
    """The user's row and then `results`. An input column of the same name is kept as `input_<name>`."""
    return with_columns(row.columns, results)
