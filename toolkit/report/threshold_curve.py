"""Precision and recall as the least accepted score falls."""

from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from ..training.relation_metric import precision_recall_f1


class Point(NamedTuple):
    threshold: float
    f1: float
    precision: float
    recall: float


def threshold_curve(said: Iterable[tuple[float, bool]], true: int) -> list[Point]:
    """One point for each distinct score, highest first. The last keeps every prediction, so it equals the metrics."""
    points, kept, right = [], 0, 0
    for score, tied in groupby(sorted(said, reverse=True), itemgetter(0)):
        verdicts = [is_right for _, is_right in tied]
        kept, right = kept + len(verdicts), right + sum(verdicts)
        points.append(Point(score, **precision_recall_f1(right, kept, true)))
    return points


def point_at(curve: list[Point], threshold: float) -> Point:
    kept = next((point for point in reversed(curve) if point.threshold >= threshold), Point(0, 0, 0, 0))
    return kept._replace(threshold=threshold)
