"""Train a student on a teacher's soft labels and hidden states."""

import logging
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from tqdm.auto import tqdm

from ..errors import InputError
from ..inference.loading import pipeline_of
from ..modeling.relation_loss import gold_losses
from .arguments import Arguments
from .augmentation import altered_copies
from .backbones import speed_up
from .relation_batches import Pair
from .teacher_outputs import TeacherOutputs, token_states
from .teaching import DRAW_SEED, Teaching

logger = logging.getLogger(__name__)

# Softer labels show more of how the teacher ranks the wrong ones.
_TEMPERATURE = 2.0
Collator = Callable[[Sequence[int]], dict[str, Tensor]]


class Distillation:
    """`pairs` are the labelled ones, and then those that only the teacher labels."""

    def __init__(self, teaching: Teaching, labelled: list[Pair], student: Any, arguments: Arguments) -> None:
        teacher, flags, run = teaching.teacher, arguments.teaching, arguments.run
        _check_trees(teacher, student, flags.augment or len(teaching.unlabelled))
        self.config, self.state_weight = student.config, flags.match_states
        self.same_width = teacher.config.backbone_size == student.config.backbone_size != 0
        if self.state_weight and teacher.tokenizer.by_word != student.tokenizer.by_word:
            logger.warning("the teacher has other tokens than the student, so its hidden states are not matched")
            self.state_weight = 0
        columns = _label_columns(teacher.config, student.config)
        longest = student.tokenizer.model_max_length

        sources = [pair for pair in labelled if not teaching.held_out.repeats(pair.text)]
        copies = [
            altered_copies(sources, f"{DRAW_SEED} {turn}", student.tokenizer.by_word) for turn in range(flags.augment)
        ]
        groups = [labelled, *([x for x in group if _fits(x, longest)] for group in (teaching.unlabelled, *copies))]
        self.pairs = [pair for group in groups for pair in group]
        counts = (f"{count:,}" for count in (len(labelled), len(groups[1]), sum(map(len, groups[2:]))))
        logger.info("the teacher labels %s training pairs, %s unlabelled and %s altered ones", *counts)
        teacher.tokenizer.model_max_length = longest  # both must read the same window of a long text
        speed_up(teacher, arguments)
        pipe = pipeline_of(teacher.to(run.device), run.device)
        with run.main_process_first() if flags.teacher_cache else nullcontext():
            outputs = TeacherOutputs(pipe, labelled if self.state_weight else None, flags.teacher_cache)
            results = [outputs(group) for group in tqdm([*filter(None, groups)], "teacher", delay=2, disable=None)]
        teacher.cpu()
        self.logits, self.states = torch.cat([result["logits"] for result in results])[:, columns], None
        if self.state_weight:
            self.project = outputs.project
            self.states = [(result["states"], *span) for result in results for span in result["spans"].tolist()]

    def unrelated(self) -> list[bool]:
        """For each pair, whether the teacher sees no relation."""
        none = self.config.label2id.get(self.config.no_relation_label, -1)
        return (self.logits.argmax(1) == none).tolist()

    def collator(self, plain: Collator) -> Collator:
        # Not a method, since a loader's workers would then each get a copy of the teacher.
        return partial(_collate, plain, self.logits, self.states)

    def loss(self, model: Any, batch: dict[str, Tensor]) -> Tensor:
        gold, taught, taught_states = (
            batch.pop("labels"),
            batch.pop("teacher_logits"),
            batch.pop("teacher_states", None),
        )
        output = model(**batch, output_hidden_states=taught_states is not None, return_dict=True)
        logits = output.logits.float()
        soft, soft_taught = logits / _TEMPERATURE, taught / _TEMPERATURE
        if self.config.is_multi_label:
            losses = functional.binary_cross_entropy_with_logits(soft, soft_taught.sigmoid(), reduction="none").sum(1)
        else:
            losses = functional.kl_div(soft.log_softmax(1), soft_taught.softmax(1), reduction="none").sum(1)
        loss = (_TEMPERATURE**2 * losses + gold_losses(logits, gold, self.config.is_multi_label) * gold.any(1)).mean()
        if taught_states is None:
            return loss
        states = self.project(token_states(output)) if self.same_width else output.hidden_states[-1]
        size, mask = min(states.shape[-1], taught_states.shape[-1]), batch["attention_mask"]
        errors = (states[..., :size].float() - taught_states[..., :size]).square().mean(-1)
        return loss + self.state_weight * (errors * mask).sum() / mask.sum()


def _collate(plain: Collator, logits: Tensor, states: list | None, positions: Sequence[int]) -> dict[str, Tensor]:
    batch = plain(positions) | {"teacher_logits": logits[positions]}
    if states is not None:
        rows = [kept[start:end] for kept, start, end in map(states.__getitem__, positions)]
        batch["teacher_states"] = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
    return batch


def _check_trees(teacher: Any, student: Any, extra_pairs: int) -> None:
    if teacher.tokenizer.tree_source not in (None, student.tokenizer.tree_source):
        raise InputError("a teacher that reads dependency trees needs a student with the same --trees")
    if student.tokenizer.needs_given_trees and extra_pairs:
        raise InputError(
            "altered and unlabelled pairs have no trees: name a spaCy model in --trees, or pass --augment 0"
        )


def _fits(pair: Pair, longest: int) -> bool:
    return sum(end - start for start, end in (pair.head, pair.tail)) <= longest


def _label_columns(teacher: Any, student: Any) -> list[int]:
    """For each of the student's labels, its place among the teacher's. No relation may have two names."""
    if teacher.is_multi_label != student.is_multi_label:
        raise InputError(f"the teacher's problem_type is {teacher.problem_type}, and the student's must be the same")
    renamed = {student.no_relation_label: teacher.no_relation_label or student.no_relation_label}
    labels = [renamed.get(name, name) for name in map(student.id2label.get, range(student.num_labels))]
    if different := sorted(set(labels) ^ teacher.label2id.keys()):
        raise InputError(f"the teacher and the training data must have the same labels; only one has {different[0]!r}")
    return [teacher.label2id[label] for label in labels]
