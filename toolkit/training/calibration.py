"""Adjust a trained classifier on the validation rows: when it says a relation, and how sure it claims to be."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from datasets import Dataset
from torch import Tensor
from torch.nn import functional

from .relation_batches import gold_labels
from .relation_metric import precision_recall_f1

logger = logging.getLogger(__name__)

# Each list starts with the value that changes least, which wins a tie.
_BIASES = sorted(np.arange(-2, 6.01, 0.25).tolist(), key=abs)
_THRESHOLDS = sorted(np.arange(0.1, 0.91, 0.05).round(2).tolist(), key=lambda value: abs(value - 0.5))
_TEMPERATURES = sorted(np.geomspace(0.25, 4, 81).round(3).tolist(), key=lambda value: abs(np.log(value)))
# With fewer relations than this, the best temperature is mostly chance.
MIN_RELATIONS = 50


def calibrate(pipe: Any, rows: Dataset, shift_no_relation: bool) -> None:
    """Set the model's temperature and, if it is multi-label, its threshold. `shift_no_relation` also moves a bias."""
    model, config = pipe.model, pipe.model.config
    gold = gold_labels(rows)
    logits = pipe.logits(list(gold)) * config.temperature
    names = [config.id2label[index] for index in range(config.num_labels)]
    real = torch.tensor([name != config.no_relation_label for name in names])
    right = torch.tensor([[name in labels for name in names] for labels in gold.values()]) & real
    if config.is_multi_label:
        logits, right = logits[:, real], right[:, real]
        config.temperature = _best_temperature(lambda value: (logits / value).sigmoid().flatten(), right.flatten())
        best = (logits / config.temperature).sigmoid().max(1)
        config.label_threshold = max(_THRESHOLDS, key=lambda value: _f1(best.values >= value, best.indices, right))
        logger.info("on validation: temperature %g, label threshold %g", config.temperature, config.label_threshold)
        return
    if shift_no_relation:
        tops = {bias: (logits + bias * ~real).argmax(1) for bias in _BIASES}
        bias = max(_BIASES, key=lambda bias: _f1(real[tops[bias]], tops[bias], right))
        logits = logits + bias * ~real
        with torch.no_grad():
            model.relation_head.classifier.bias[config.label2id[config.no_relation_label]] += bias
        logger.info("added %.2f to the no-relation logit, the best value on validation", bias)
    # Users put a threshold on the relations that the model says, so those scores must be honest.
    top = logits.argmax(1)
    logits, is_right = logits[real[top]], right[torch.arange(len(top)), top][real[top]]
    config.temperature = _best_temperature(lambda value: (logits / value).softmax(1).amax(1), is_right)
    logger.info("on validation: temperature %g", config.temperature)


def _f1(said: Tensor, top: Tensor, right: Tensor) -> float:
    hits = said & right[torch.arange(len(top)), top]
    return precision_recall_f1(int(hits.sum()), int(said.sum()), int(right.any(1).sum()))["f1"]


def _best_temperature(scores_at: Callable[[float], Tensor], is_right: Tensor) -> float:
    if is_right.sum() < MIN_RELATIONS:
        return 1.0
    # Platt's targets stop short of 0 and 1, so that a validation set with no mistake does not promise certainty.
    hits, misses = int(is_right.sum()), int((~is_right).sum())
    targets = torch.where(is_right, (hits + 1) / (hits + 2), 1 / (misses + 2))
    return min(_TEMPERATURES, key=lambda value: float(functional.binary_cross_entropy(scores_at(value), targets)))
