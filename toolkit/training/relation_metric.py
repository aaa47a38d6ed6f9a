"""The relation metric as an `evaluate` module. `evaluate.load` takes this file's path, so it imports no sibling."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import Any

import datasets
import evaluate

DEFINITION = (
    "Rows with the same text, head and tail merge into one pair. A pair is said if its top label is a real relation, "
    "right if that label is also among its gold labels, and true if any gold label is a real relation. "
    "f1 = 2·right / (said + true). strict_f1 counts every (pair, real label) fact as true. macro_f1 is the mean F1 of "
    "the real labels that are gold or predicted. accuracy is the share of pairs whose top label is among the gold "
    "ones. For a multi-label model, strict_f1, macro_f1 and the table by label count every label that it says."
)


def precision_recall_f1(right: int, said: int, true: int) -> dict[str, float]:
    return {"f1": 2 * right / max(said + true, 1), "precision": right / max(said, 1), "recall": right / max(true, 1)}


def scores_by_label(right: Counter[str], said: Counter[str], true: Counter[str]) -> dict[str, dict[str, float]]:
    labels = sorted(said | true, key=lambda label: (-true[label], label))
    return {x: precision_recall_f1(right[x], said[x], true[x]) | {"support": true[x]} for x in labels}


class RelationMetric(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        label = datasets.Value("string")
        return evaluate.MetricInfo(
            description=DEFINITION,
            citation="",
            inputs_description="predictions, references: label names. pairs: one key a row; rows with one key merge. "
            "no_relation_label: the label that is no real relation. "
            "all_labels: for a multi-label model, every label that it says for each row.",
            features=datasets.Features({"predictions": label, "references": label}),
        )

    def _compute(
        self,
        predictions: Sequence[str],
        references: Sequence[str],
        pairs: Sequence[Hashable] | None = None,
        no_relation_label: str | None = None,
        all_labels: Sequence[Collection[str]] | None = None,
    ) -> dict[str, Any]:
        top: dict[Hashable, str] = {}
        gold: dict[Hashable, set[str]] = defaultdict(set)
        keys = range(len(predictions)) if pairs is None else pairs
        for pair, prediction, reference in zip(keys, predictions, references, strict=True):
            top.setdefault(pair, prediction)
            gold[pair].add(reference)
        real = {pair: labels - {no_relation_label} for pair, labels in gold.items()}
        said = Counter(label for label in top.values() if label != no_relation_label)
        right = Counter(label for pair, label in top.items() if label in real[pair])
        facts = Counter(label for labels in real.values() for label in labels)
        top_scores = precision_recall_f1(right.total(), said.total(), sum(map(bool, real.values())))
        if all_labels is not None:
            stated = {
                (pair, label) for pair, labels in dict(zip(keys, all_labels, strict=True)).items() for label in labels
            }
            said = Counter(label for _, label in stated if label != no_relation_label)
            right = Counter(label for pair, label in stated if label in real[pair])
        by_label = scores_by_label(right, said, facts)
        return top_scores | {
            "strict_f1": precision_recall_f1(right.total(), said.total(), facts.total())["f1"],
            "macro_f1": sum(scores["f1"] for scores in by_label.values()) / max(len(by_label), 1),
            "accuracy": sum(label in gold[pair] for pair, label in top.items()) / max(len(top), 1),
            "pairs": len(top),
            "by_label": by_label,
        }
