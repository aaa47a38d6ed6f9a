"""The page that `evaluate --report` writes."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from heapq import nlargest
from operator import attrgetter
from typing import Any

from datasets import Dataset

from ..data.loading import each_row
from ..training.task import Task
from .marked_text import marked_pieces
from .outcomes import Outcomes, relation_outcomes, tagging_outcomes
from .templates import STYLE, render
from .threshold_curve import point_at, threshold_curve

MISTAKES_SHOWN = 50
_CONTEXT = 80
_THRESHOLDS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


def evaluation_page(
    task: Task, config: Any, rows: Dataset, results: Iterable[Any], metrics: dict[str, Any], model: str, file: str
) -> str:
    """`results` are the pipeline's for `rows`, and `metrics` are the task's for those results."""
    tagging = task.pipeline == "entity-recognition"
    if tagging:
        outcomes = tagging_outcomes(each_row(rows), results)
    else:
        outcomes = relation_outcomes(each_row(rows), results, config.no_relation_label)
    curve = threshold_curve(outcomes.said, outcomes.true)
    return render(
        "evaluation",
        style=STYLE,
        model=model,
        file=file,
        tagging=tagging,
        metrics=metrics,
        definition=task.metric_definition,
        outcomes=outcomes,
        # Points closer than this cannot be told apart, and a large file has very many.
        line=list(dict.fromkeys((round(point.recall, 3), round(point.precision, 3)) for point in curve)),
        best=max(curve, key=attrgetter("f1"), default=None),
        thresholds=[point_at(curve, threshold) for threshold in _THRESHOLDS],
        wrong=nlargest(MISTAKES_SHOWN, outcomes.wrong, key=attrgetter("score")),
        missed=outcomes.missed[:MISTAKES_SHOWN],
        pieces=partial(marked_pieces, context=_CONTEXT),
        **_matrix_axes(outcomes, metrics["by_label"]),
    )


def _matrix_axes(outcomes: Outcomes, real_labels: Iterable[str]) -> dict[str, Any]:
    """The labels in the order of their table, then the one for no relation or no span."""
    totals: Counter[str | None] = Counter()
    for (gold, _), count in outcomes.confusion.items():
        totals[gold] += count
    labels = dict.fromkeys([*real_labels, *(label for cell in outcomes.confusion for label in cell)])
    return {"labels": list(labels), "row_totals": totals}
