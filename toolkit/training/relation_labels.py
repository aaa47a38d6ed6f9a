"""Which labels a classifier gets, and how a file's labels map to them."""

import logging
from typing import Any

from datasets import Dataset

from ..data.labels import find_no_relation_label
from ..data.loading import each_row
from ..errors import InputError
from .inverse_labels import agrees_with, find_inverse_labels, spelt_out_inverses
from .relation_batches import gold_labels

logger = logging.getLogger(__name__)


def relation_label_config(rows: Dataset, named: str | None, base: Any, tie_inverses: bool) -> dict[str, Any]:
    """`named` is the user's no-relation label, and `base` the config of the checkpoint that the run goes on from."""
    labels = set(rows["relation"][:])
    inherited = base is not None and named is None and base.no_relation_label in labels
    none = base.no_relation_label if inherited else find_no_relation_label(labels, named)
    types = {(row["head"]["type"], row["tail"]["type"]) for row in each_row(rows) if row["relation"] != none}
    ordered, none_in_file = sorted(labels), none
    if base is not None:
        # Another name for no relation is no new label.
        if none and none not in base.label2id and base.no_relation_label not in (None, *labels):
            labels, none = labels - {none} | {base.no_relation_label}, base.no_relation_label
        if labels <= base.label2id.keys():
            ordered, none = list(base.id2label.values()), none or base.no_relation_label
            types |= set(map(tuple, base.related_types or [(None, None)]))
        else:
            ordered = sorted(labels)
    if len(ordered) < 2:
        raise InputError(f"the training data has only the label {ordered[0]!r}; a classifier needs at least two")
    in_order = all(row["head"]["start"] <= row["tail"]["start"] for row in each_row(rows))
    text_order_only = in_order and (base is None or base.text_order_only)
    inverses = None
    if tie_inverses and text_order_only and (inverses := spelt_out_inverses(set(ordered), none)):
        ordered += sorted(inverses.keys() - set(ordered))
    elif tie_inverses:
        inverses = _inverse_labels(rows, none_in_file, none, ordered, base)
    if text_order_only and inverses is None:
        logger.warning("the head always comes first in the training text, so the model cannot judge other pairs")
    logger.info("no-relation label: %s", none or "none found, so every label counts as a relation")
    typed = all(head is not None and tail is not None for head, tail in types)
    return {
        "labels": ordered,
        "no_relation_label": none,
        "related_types": sorted(map(list, types)) if typed else None,
        "inverse_labels": inverses,
        "text_order_only": text_order_only,
    }


def _inverse_labels(rows: Dataset, none_in_file: Any, none: Any, labels: list[str], base: Any) -> dict[str, str] | None:
    gold = {
        pair: {none if name == none_in_file else name for name in names} for pair, names in gold_labels(rows).items()
    }
    if base is not None and set(labels) == base.label2id.keys():
        inverses = base.inverse_labels if base.inverse_labels and agrees_with(base.inverse_labels, gold, none) else None
    else:
        inverses = find_inverse_labels(gold, none)
    if inverses is not None:
        listed = ", ".join(f"{label} and {inverse}" for label, inverse in inverses.items() if label < inverse)
        logger.info("both directions of a pair are scored together; inverse labels: %s", listed or "each is its own")
    return inverses


class ModelLabels:
    """One file's labels as the model's. The file may have its own name for no relation, but only one."""

    def __init__(self, config: Any, named: str | None) -> None:
        self.labels, self.none, self.named = config.label2id, config.no_relation_label, named
        self.name_in_file: str | None = None
        if named in self.labels and named != self.none:
            raise InputError(f"--no_relation_label {named!r}: to this model that label is a real relation")

    def __call__(self, label: str) -> str:
        if label in self.labels and label != self.none:
            return label
        if not self.none or not (label in (self.none, self.named) or find_no_relation_label([label])):
            raise ValueError(f"unknown label {label!r}: the model's labels are {', '.join(self.labels)}")
        if self.name_in_file is None:
            self.name_in_file = label
            if label != self.none:
                logger.info("reading the label %s as the model's no-relation label, %s", label, self.none)
        if label != self.name_in_file:
            raise ValueError(f"labels {self.name_in_file!r} and {label!r} could each mean no relation; use one name")
        return self.none
