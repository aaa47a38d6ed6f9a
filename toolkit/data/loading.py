"""Rows as a `datasets.Dataset`."""

from collections.abc import Iterable, Iterator
from itertools import batched
from typing import Any

import pyarrow as pa
from datasets import Dataset, Features, List, Value

from .decoding import Source
from .example import Row
from .options import ReadOptions
from .reading import checked, read_rows

MENTION = {"text": Value("string"), "start": Value("int64"), "end": Value("int64"), "type": Value("string")}
RELATION_FEATURES = Features(
    text=Value("string"),
    head=MENTION,
    tail=MENTION,
    relation=Value("string"),
    tree=List(List(Value("int32"))),
    source=Value("string"),
)
ENTITY_FEATURES = Features(text=Value("string"), entities=List(MENTION), source=Value("string"))
BATCH_SIZE = 10_000


def build_dataset(records: Iterable[dict[str, Any]], features: Features) -> Dataset:
    """Built in memory, so that no cache can serve the rows of a file that has since changed."""
    schema, batches = features.arrow_schema, batched(records, BATCH_SIZE, strict=False)
    return Dataset(pa.Table.from_batches((pa.RecordBatch.from_pylist(batch, schema) for batch in batches), schema))


def each_row(rows: Dataset) -> Iterator[dict[str, Any]]:
    """Several times faster than iterating the data set."""
    for batch in rows.with_format("arrow").iter(BATCH_SIZE):
        yield from batch.to_pylist()


def to_dataset(rows: Iterable[Row]) -> Dataset:
    """The good rows, with the columns text, head, tail, relation, tree and source."""
    records = (
        example._asdict() | {"head": example.head._asdict(), "tail": example.tail._asdict(), "source": row.source}
        for row in rows
        if (example := row.example) and not row.error
    )
    return build_dataset(records, RELATION_FEATURES)


def to_entity_dataset(rows: Iterable[Row]) -> Dataset:
    """The good rows, with the columns text, entities and source."""
    return build_dataset((row.columns | {"source": row.source} for row in rows if not row.error), ENTITY_FEATURES)


def load_relations(source: Source, **options: Any) -> Dataset:
    """The examples of a file, a brat folder or a Hub data set. `options` are the fields of `ReadOptions`."""
    read_options = ReadOptions(**options)
    return to_dataset(checked(read_rows(source, read_options), read_options.skip_invalid))
