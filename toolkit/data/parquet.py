"""Parquet files, with the names of class labels where `datasets` wrote them."""

import json
from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from .record import Record, with_class_names

BATCH_SIZE = 4096


def parquet_records(stream: IO[bytes], name: str) -> Iterator[Record]:
    try:
        file = pq.ParquetFile(stream)
        features = _features(file.schema_arrow)
        rows = (row for batch in file.iter_batches(BATCH_SIZE, use_threads=False) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            yield Record(f"{name}:{number}", with_class_names(row, features))
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{name}: not a readable Parquet file: {error}") from None


def _features(schema: pa.Schema) -> dict[str, Any]:
    metadata = json.loads((schema.metadata or {}).get(b"huggingface", "{}"))
    return dict(metadata.get("info", {}).get("features") or {})
