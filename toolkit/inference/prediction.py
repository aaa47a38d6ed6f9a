"""Predictions for the rows of a file, as a stream."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from ..data.example import Row
from ..data.options import ReadOptions
from ..data.raw_text import read_text_rows
from ..data.reading import checked, read_rows, with_results
from .row_checks import readable_by

_ROWS_AT_ONCE = 4096


def predict_file(pipe: Any, source: str | Path, options: ReadOptions) -> Iterator[dict[str, Any]]:
    """A classifier reads pairs. A tagger reads texts."""
    if pipe.task == "entity-recognition":
        return predict_rows(pipe, read_text_rows([source], options), options.skip_invalid)
    return predict_rows(pipe, read_rows(source, options), options.skip_invalid)


def predict_rows(pipe: Any, rows: Iterable[Row], skip_invalid: bool) -> Iterator[dict[str, Any]]:
    """One record a row, in order. With `skip_invalid`, a bad row keeps its place and gets an `error`."""
    predict = _tag if pipe.task == "entity-recognition" else _classify
    rows = checked(readable_by(pipe.tokenizer, rows), skip_invalid)
    with tqdm(unit=" rows", delay=2, disable=None) as bar:
        while chunk := list(islice(rows, _ROWS_AT_ONCE)):
            results = iter(predict(pipe, [row for row in chunk if not row.error]))
            for row in chunk:
                yield with_results(row, {"error": row.error} if row.error else next(results))
            bar.update(len(chunk))


def _classify(pipe: Any, rows: list[Row]) -> list[dict[str, Any]]:
    examples = (row.example for row in rows if row.example)
    results = pipe([{"text": x.text, "head": x.head[1:3], "tail": x.tail[1:3], "tree": x.tree} for x in examples])
    return [{key: result[key] for key in ("labels", "label", "score") if key in result} for result in results]


def _tag(pipe: Any, rows: list[Row]) -> list[dict[str, Any]]:
    return [{"entities": entities} for entities in pipe([row.text for row in rows])]
