"""Set each prediction against the gold labels, counting as the metrics do."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..training.relation_batches import Pair, pair_of
from .marked_text import Mark


class Mistake(NamedTuple):
    source: str
    text: str
    marks: list[Mark]
    gold: list[str]
    predicted: str | None = None
    score: float | None = None


@dataclass
class Outcomes:
    """`said` has each prediction's score and whether it is right. `true` is the denominator of recall.

    `confusion` counts `(gold, predicted)`, where None stands for no span.
    """

    said: list[tuple[float, bool]] = field(default_factory=list)
    true: int = 0
    confusion: Counter[tuple[str | None, str | None]] = field(default_factory=Counter)
    wrong: list[Mistake] = field(default_factory=list)
    missed: list[Mistake] = field(default_factory=list)


def relation_outcomes(rows: Iterable[Mapping[str, Any]], results: Iterable[Any], no_relation: str | None) -> Outcomes:
    first: dict[Pair, tuple[str, str, float]] = {}
    gold: dict[Pair, set[str]] = defaultdict(set)
    for row, result in zip(rows, results, strict=True):
        pair = pair_of(row)
        first.setdefault(pair, (row["source"], result["label"], result["score"]))
        gold[pair].add(row["relation"])
    outcomes = Outcomes()
    for pair, (source, label, score) in first.items():
        real, right = gold[pair] - {no_relation}, label in gold[pair]
        outcomes.true += bool(real)
        if label != no_relation:
            outcomes.said.append((score, right))
        outcomes.confusion[label if right else min(real or gold[pair]), label] += 1
        if not right:
            marks = [Mark(*pair.head, "first", "head"), Mark(*pair.tail, "second", "tail")]
            outcomes.wrong.append(Mistake(source, pair.text, marks, sorted(gold[pair]), label, score))
    return outcomes


def tagging_outcomes(rows: Iterable[Mapping[str, Any]], results: Iterable[Any]) -> Outcomes:
    outcomes = Outcomes()
    for row, found in zip(rows, results, strict=True):
        gold = {(x["start"], x["end"], x["type"]) for x in row["entities"]}
        outcomes.true += len(gold)
        unmatched = set(gold)
        for entity in found:
            span = start, end, kind = entity["start"], entity["end"], entity["type"]
            outcomes.said.append((entity["score"], span in gold))
            touching = [] if span in gold else sorted(x for x in gold if x[0] < end and start < x[1])
            match = span if span in gold else next((x for x in touching if x[:2] == span[:2]), None)
            unmatched.discard(match)
            outcomes.confusion[match[2] if match else None, kind] += 1
            if span not in gold:
                marks = [Mark(start, end, "first", f"predicted {kind}"), *map(_gold_mark, touching)]
                types = [x[2] for x in touching]
                outcomes.wrong.append(Mistake(row["source"], row["text"], marks, types, kind, entity["score"]))
        for span in sorted(unmatched):
            outcomes.confusion[span[2], None] += 1
            outcomes.missed.append(Mistake(row["source"], row["text"], [_gold_mark(span)], [span[2]]))
    return outcomes


def _gold_mark(span: tuple[int, int, str]) -> Mark:
    return Mark(span[0], span[1], "second", f"gold {span[2]}")
