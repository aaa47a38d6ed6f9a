"""Predictions for the rows of a file, as a stream."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from ..data.example import Row
from ..data.options import ReadOptions
from ..data.raw_text import read_text_rows
from ..data.reading import checked, read_rows, with_results
from .jobs import Job, Runner, chunked, with_outcomes
from .row_checks import readable_by

_ROWS_AT_ONCE = 4096


def predict_file(
    pipe: Any, source: str | Path, options: ReadOptions, run: Runner | None = None
) -> Iterator[dict[str, Any]]:
    """A classifier reads pairs. A tagger reads texts."""
    rows = read_text_rows([source], options) if pipe.task == "entity-recognition" else read_rows(source, options)
    return predict_rows(pipe, rows, options.skip_invalid, run)


def predict_rows(
    pipe: Any, rows: Iterable[Row], skip_invalid: bool, run: Runner | None = None
) -> Iterator[dict[str, Any]]:
    """One record a row, in order. With `skip_invalid`, a bad row keeps its place and gets an `error`."""
    chunks = chunked(checked(readable_by(pipe.tokenizer, rows), skip_invalid), _ROWS_AT_ONCE, _characters)
    job_of = _texts if pipe.task == "entity-recognition" else _pairs
    with tqdm(unit=" rows", delay=2, disable=None) as bar:
        for chunk, outcome in with_outcomes(chunks, job_of, run or partial(map, partial(predict_job, pipe))):
            results = iter(outcome)
            for row in chunk:
                yield with_results(row, {"error": row.error} if row.error else next(results))
            bar.update(len(chunk))


def predict_job(pipe: Any, job: Job) -> list[dict[str, Any]]:
    """The columns to add to each good row of a chunk."""
    if pipe.task == "entity-recognition":
        return [{"entities": entities} for entities in pipe(job)]
    results = pipe.classify([(text, tuple(head), tuple(tail), tree) for text, head, tail, tree in job])
    return [{"labels": result["labels"]} | result if "labels" in result else result for result in results]


def _characters(row: Row) -> int:
    return len(row.example.text if row.example else row.text or "")


def _texts(rows: list[Row]) -> Job:
    return [row.text for row in rows if not row.error]


def _pairs(rows: list[Row]) -> Job:
    return [(x.text, x.head[1:3], x.tail[1:3], x.tree) for row in rows if not row.error and (x := row.example)]
