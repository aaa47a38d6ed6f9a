"""One run, from flags to a finished folder. The scripts and `lattice-re train` all come here."""

import hashlib
import json
import logging
import math
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from itertools import islice
from typing import Any

from datasets import Dataset
from transformers import set_seed

from ..data.writing import write_records
from ..errors import InputError
from ..hub.card import write_card
from ..hub.pushing import create_repository, push_checkpoint
from ..inference.loading import load_model, pipeline_of
from ..inference.prediction import predict_rows
from ..report.training_plot import plot_training
from .arguments import Arguments, parse_arguments
from .preparation import prepare
from .relation_scoring import each_row
from .run_folder import CARD_FILE, CURVE_FILE, METRICS_FILE, PREDICTIONS_FILE, RunFolder
from .splits import find_sources
from .task import Task
from .tasks import TASKS, task_of
from .trainer import LatticeTrainer

logger = logging.getLogger(__name__)

DEFAULT_EPOCHS, MAX_DEFAULT_EPOCHS, MIN_DEFAULT_STEPS = 12, 60, 300
# They change nothing in the training, so a run resumes whatever they are.
_NOT_IN_FINGERPRINT = ("do_", "hub_", "push_to_hub", "overwrite_", "output_dir", "resume_from", "disable_tqdm", "log_")


def train(argv: Sequence[str]) -> dict[str, Any]:
    """Do what the flags in `argv` say, and return the metrics."""
    arguments = parse_arguments(argv)
    run = arguments.run
    sources = find_sources(arguments)
    folder = RunFolder(run.output_dir, run.overwrite_output_dir, run.do_train)
    with run.main_process_first():
        folder.check(list(sources.values()), may_resume=run.resume_from_checkpoint is not None)
    task, base = _task_and_checkpoint(arguments)
    if run.metric_for_best_model not in (None, *task.metrics):
        raise InputError(f"--metric_for_best_model takes one of {', '.join(task.metrics)}")
    set_seed(run.seed)
    model, splits = prepare(task, sources, arguments, base)

    # Trainer must not push, since it would upload the whole folder, nor hold the token, since it saves its arguments.
    token, push, run.hub_token, run.push_to_hub = run.hub_token, run.push_to_hub, None, False
    if push and run.should_save:
        name = run.hub_model_id or folder.path.resolve().name
        repository = create_repository(name, private=run.hub_private_repo is not False, token=token)

    metrics: dict[str, Any] = {}
    if run.do_train:
        metrics["train"], history = _fit(task, model, splits, arguments, folder)
    if not run.should_save:
        return metrics
    pipe = _pipeline(model, arguments)
    for split, rows in splits.items():
        if split != "train" and task.is_labelled(rows):
            metrics[split] = task.score(pipe, rows)
    with folder.landing() as staging:
        if run.do_predict:
            test_rows = islice(task.read(sources["test"], arguments.data, False), arguments.data.max_predict_samples)
            write_records(predict_rows(pipe, test_rows, arguments.data.skip_invalid), staging / PREDICTIONS_FILE, [])
        (staging / METRICS_FILE).write_text(json.dumps(metrics, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
        if run.do_train:
            model.save_pretrained(staging)
            plot_training(history, staging / CURVE_FILE)
            write_card(staging / CARD_FILE, model, task, arguments, metrics, splits)
    if run.do_train and "save_total_limit" not in arguments.given:
        folder.remove_checkpoints()
    logger.info("saved in %s", folder.path)
    if push:
        push_checkpoint(folder.path, repository, token=token, revision=run.hub_revision)
    return metrics


def _task_and_checkpoint(arguments: Arguments) -> tuple[Task, Any]:
    name, task = arguments.model.model_name_or_path, TASKS[arguments.model.task or "re"]
    if not arguments.run.do_train and arguments.run.push_to_hub:
        raise InputError("--push_to_hub needs --do_train; `lattice-re push` publishes a finished checkpoint")
    if name is None:
        if not arguments.run.do_train:
            raise InputError("without --do_train there is no model: pass --model_name_or_path")
        return task, None
    base = load_model(name, task.pipeline if arguments.model.task else None)
    return task_of(base), base


def _fit(
    task: Task, model: Any, splits: dict[str, Dataset], arguments: Arguments, folder: RunFolder
) -> tuple[dict[str, Any], list[dict[str, float]]]:
    """Train `model` in place, and return figures about the training and its log."""
    run = arguments.run
    run.per_device_train_batch_size = run.per_device_train_batch_size or task.batch_size
    seed = run.seed if run.data_seed is None else run.data_seed
    rows, collator, sampler = task.training_parts(splits["train"], model, arguments.data, run.train_batch_size, seed)
    if not run.num_train_epochs:
        enough = math.ceil(MIN_DEFAULT_STEPS * run.train_batch_size / len(sampler))
        run.num_train_epochs = min(max(DEFAULT_EPOCHS, enough), MAX_DEFAULT_EPOCHS)
    run.save_total_limit = run.save_total_limit or 2
    with run.main_process_first():
        resume_from = folder.start(_fingerprint(arguments, model, splits), run.resume_from_checkpoint)
    # Standard output is for results alone.
    with redirect_stdout(sys.stderr):
        trainer = LatticeTrainer(
            model=model,
            args=run,
            data_collator=collator,
            train_dataset=rows,
            eval_dataset=splits["validation"],
            sampler=sampler,
            validate=lambda model: task.score(_pipeline(model, arguments), splits["validation"]),
        )
        outcome = trainer.train(resume_from_checkpoint=resume_from)
    task.after_training(_pipeline(model, arguments), splits["validation"], sampler)
    figures = {"rows": len(splits["train"]), "epochs": trainer.state.epoch, "seconds": outcome.metrics["train_runtime"]}
    return figures, trainer.state.log_history


def _pipeline(model: Any, arguments: Arguments) -> Any:
    run = arguments.run
    return pipeline_of(model.eval(), run.device, batch_size=run.per_device_eval_batch_size or None)


def _fingerprint(arguments: Arguments, model: Any, splits: dict[str, Dataset]) -> str:
    settings = {name: value for name, value in arguments.given.items() if not name.startswith(_NOT_IN_FINGERPRINT)}
    digest = hashlib.sha256(ascii([settings, model.tokenizer.vocabulary]).encode())
    for split in ("train", "validation"):
        for row in each_row(splits[split].remove_columns("source")):
            digest.update(ascii(row).encode())
    return digest.hexdigest()
