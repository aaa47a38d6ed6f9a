"""Learn which labels are each other's inverse, from the pairs that the training data lists in both directions."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Set
from itertools import permutations

from .relation_batches import Pair

# Real data has a few pairs that were labelled differently in each direction.
_MIN_AGREEMENT = 0.95
_FORWARD, _BACKWARD = "(e1,e2)", "(e2,e1)"
Gold = Mapping[Pair, Set[str]]


def find_inverse_labels(gold: Gold, none: str | None) -> dict[str, str] | None:
    """Each label's inverse, which may be itself. None unless every label has one and most pairs show it."""
    both_ways = _both_ways(gold)
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for forward, backward in both_ways:
        for label in forward:
            votes[label].update(dict.fromkeys(sorted(backward), 1 / len(backward)))
    inverses = {label: votes[label].most_common(1)[0][0] for label in sorted(votes)}
    complete = all(inverses.get(inverses.get(label, "")) == label for labels in gold.values() for label in labels)
    return inverses if complete and 2 * len(both_ways) > len(gold) and agrees_with(inverses, gold, none) else None


def spelt_out_inverses(labels: Set[str], none: str | None) -> dict[str, str] | None:
    """The inverses of labels that all name their direction, as SemEval's `Cause-Effect(e2,e1)` does."""
    names = {label[: -len(_FORWARD)] for label in labels - {none} if label.endswith((_FORWARD, _BACKWARD))}
    inverses = {name + a: name + b for name in sorted(names) for a, b in permutations((_FORWARD, _BACKWARD))}
    inverses |= {none: none} if none else {}
    return inverses if labels <= inverses.keys() else None


def agrees_with(inverses: Mapping[str, str], gold: Gold, none: str | None) -> bool:
    """Unrelated pairs may be nearly all, so they are no evidence. Any two things can be unrelated both ways."""
    related = [(forward, backward) for forward, backward in _both_ways(gold) if forward | backward != {none}]
    agreed = sum({inverses.get(label) for label in forward} == backward for forward, backward in related)
    return agreed >= _MIN_AGREEMENT * len(related) and (none is None or inverses.get(none) == none)


def _both_ways(gold: Gold) -> list[tuple[Set[str], Set[str]]]:
    reversed_pairs = ((labels, pair.reversed()) for pair, labels in gold.items())
    return [(labels, gold[pair]) for labels, pair in reversed_pairs if pair in gold]
