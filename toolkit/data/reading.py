"""Relation examples from any source, and what happens to bad rows."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

from ..errors import InputError
from .columns import describe_missing, find_columns, missing_roles
from .decoding import Source
from .delimited import delimited_records
from .example import Row
from .options import ReadOptions
from .pair_records import read_example
from .record import Record, free_name, with_columns
from .sources import read_records

logger = logging.getLogger(__name__)


def read_rows(source: Source, options: ReadOptions | None = None, *, labelled: bool = False) -> Iterator[Row]:
    """Every row of `source` in order, bad ones with `error` set. A fault of the whole file raises InputError."""
    options = options or ReadOptions()
    names: tuple[str, ...] | None = None
    for record in read_records(source, options, delimited_records):
        if names != (names := tuple(record.fields)):
            columns = find_columns(names, options, record.source)
            missing = missing_roles(columns, options)
        if missing and not record.error:
            record = record._replace(error=describe_missing(missing, names, options))
        yield _pair_row(record, columns, labelled)


def _pair_row(record: Record, columns: dict[str, str], labelled: bool) -> Row:
    fields, gold = record.fields, columns.get("relation", "relation")
    renamed = {} if gold == "relation" else {gold: "relation", "relation": free_name("relation", fields)}
    row = Row(record.source, {renamed.get(name, name): value for name, value in fields.items()}, error=record.error)
    if row.error:
        return row
    try:
        example = read_example({role: fields[name] for role, name in columns.items()})
    except ValueError as error:
        row.error = str(error)
        return row
    if not labelled or example.relation is not None:
        row.example = example
    elif "relation" in columns:
        row.error = "the relation is empty"
    else:
        row.error = describe_missing(["relation"], fields, ReadOptions())
    return row


def checked(rows: Iterable[Row], skip_invalid: bool) -> Iterator[Row]:
    """Stop at the first bad row or, with `skip_invalid`, list each one and pass it on."""
    rows = iter(rows)
    skipped = 0
    for row in rows:
        if row.error and not skip_invalid:
            raise InputError(f"{row.source}: {row.error} ({_count_bad(rows)}; --skip_invalid goes on without bad rows)")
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
