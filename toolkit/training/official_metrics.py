"""The figures by which SemEval-2010 Task 8 and TACRED are reported. They count rows, not merged pairs."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ..data.labels import find_no_relation_label
from .relation_metric import precision_recall_f1

_SEMEVAL_RELATIONS = (
    "Cause-Effect Component-Whole Content-Container Entity-Destination Entity-Origin Instrument-Agency "
    "Member-Collection Message-Topic Product-Producer"
)
_TACRED_RELATIONS = {
    "org": "alternate_names city_of_headquarters country_of_headquarters dissolved founded founded_by member_of "
    "members number_of_employees/members parents political/religious_affiliation shareholders "
    "stateorprovince_of_headquarters subsidiaries top_members/employees website "
    "city_of_branch country_of_branch stateorprovince_of_branch",  # Re-TACRED's
    "per": "age alternate_names cause_of_death charges children cities_of_residence city_of_birth city_of_death "
    "countries_of_residence country_of_birth country_of_death date_of_birth date_of_death employee_of origin "
    "other_family parents religion schools_attended siblings spouse stateorprovince_of_birth "
    "stateorprovince_of_death stateorprovinces_of_residence title "
    "identity",  # Re-TACRED's
}
SEMEVAL_LABELS = {name + order: name for name in _SEMEVAL_RELATIONS.split() for order in ("(e1,e2)", "(e2,e1)")}
TACRED_LABELS = {f"{kind}:{name}" for kind, names in _TACRED_RELATIONS.items() for name in names.split()}


def semeval_f1(predictions: Sequence[str | None], references: Sequence[str]) -> float:
    """A wrong direction counts against both precision and recall, and a skipped answer, None, against recall."""
    rows = list(zip(predictions, references, strict=True))
    right = Counter(SEMEVAL_LABELS.get(gold) for label, gold in rows if label == gold)
    said = Counter(SEMEVAL_LABELS.get(label) for label in predictions if label)
    true = Counter(SEMEVAL_LABELS[gold] for gold in references if gold in SEMEVAL_LABELS)
    return sum(precision_recall_f1(right[name], said[name], true[name])["f1"] for name in true) / max(len(true), 1)


def tacred_f1(predictions: Sequence[str | None], references: Sequence[str]) -> float:
    real = _real_labels(filter(None, (*predictions, *references)))
    right = sum(label == gold and gold in real for label, gold in zip(predictions, references, strict=True))
    said, true = (sum(label in real for label in labels) for labels in (predictions, references))
    return precision_recall_f1(right, said, true)["f1"]


def _real_labels(labels: Iterable[str]) -> set[str]:
    """Copies of these sets rename the label for no relation, to `other` or `NA`."""
    return {label for label in set(labels) if not find_no_relation_label([label])}


class _Benchmark(NamedTuple):
    relations: set[str]
    f1: Callable[[Sequence[str | None], Sequence[str]], float]
    description: str


_BENCHMARKS = (
    _Benchmark(
        set(SEMEVAL_LABELS),
        semeval_f1,
        "SemEval-2010 Task 8's (9+1)-way macro F1: the mean F1 of its relations without Other, where an answer is "
        "right only in the right direction.",
    ),
    _Benchmark(TACRED_LABELS, tacred_f1, "TACRED's micro F1 over rows, without no_relation."),
)


def _benchmark_of(labels: Iterable[str]) -> _Benchmark | None:
    real = _real_labels(labels)
    return next((benchmark for benchmark in _BENCHMARKS if real and real <= benchmark.relations), None)


def official_metric_for(labels: Iterable[str]) -> str | None:
    """The sentence that names the official metric for these gold labels, or None if they have none."""
    benchmark = _benchmark_of(labels)
    return benchmark.description if benchmark else None


def official_scores(predictions: Sequence[str | None], references: Sequence[str]) -> dict[str, float | str]:
    """`official_f1` and `official_metric`, or nothing where the references are no benchmark's labels."""
    if benchmark := _benchmark_of(references):
        return {"official_f1": benchmark.f1(predictions, references), "official_metric": benchmark.description}
    return {}
