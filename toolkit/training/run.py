"""One run, from flags to a finished folder. The scripts and `lattice-re train` all come here."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from transformers import set_seed

from ..data.writing import write_records
from ..errors import InputError
from ..hub.card import write_card
from ..hub.pushing import create_repository, push_checkpoint
from ..inference.loading import load_model
from ..inference.prediction import predict_rows
from ..report.training_plot import plot_training
from .argument_parsing import parse_arguments
from .arguments import Arguments
from .fitting import fit, run_pipeline
from .preparation import prepare
from .run_folder import CARD_FILE, CURVE_FILE, METRICS_FILE, PREDICTIONS_FILE, RunFolder
from .splits import find_sources
from .task import Task
from .tasks import TASKS, task_of

logger = logging.getLogger(__name__)


def train(argv: Sequence[str]) -> dict[str, Any]:
    """Do what the flags in `argv` say, and return the metrics."""
    arguments = parse_arguments(argv)
    run = arguments.run
    sources = find_sources(arguments)
    folder = RunFolder(run.output_dir, run.overwrite_output_dir, run.do_train)
    with run.main_process_first():
        folder.check([*sources.values(), *_other_inputs(arguments)], may_resume=run.resume_from_checkpoint is not None)
    task, base = _task_and_checkpoint(arguments)
    _check_flags_fit(task, arguments)
    set_seed(run.seed)
    prepared = prepare(task, sources, arguments, base)
    model, splits = prepared.model, prepared.splits

    # Trainer must not push, since it would upload the whole folder, nor hold the token, since it saves its arguments.
    token, push, run.hub_token, run.push_to_hub = run.hub_token, run.push_to_hub, None, False
    if push and run.should_save:
        name = run.hub_model_id or folder.path.resolve().name
        repository = create_repository(name, private=run.hub_private_repo is not False, token=token)

    metrics: dict[str, Any] = {}
    if run.do_train:
        metrics["train"], history = fit(task, prepared, arguments, folder)
    if not run.should_save:
        return {}
    pipe = run_pipeline(model, arguments)
    for split, rows in splits.items():
        if split != "train" and len(labelled := task.labelled(rows)):
            if len(labelled) < len(rows):
                logger.warning("%d %s rows have no label, and are not scored", len(rows) - len(labelled), split)
            metrics[split] = task.score(pipe, labelled, splits.get("train"))
    with folder.landing() as staging:
        if run.do_predict:
            predictions = predict_rows(pipe, prepared.test_rows, arguments.data.skip_invalid)
            write_records(predictions, staging / PREDICTIONS_FILE, [])
        (staging / METRICS_FILE).write_text(json.dumps(metrics, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")
        if run.do_train:
            model.save_pretrained(staging)
            plot_training(history, staging / CURVE_FILE)
            write_card(staging / CARD_FILE, prepared, task, arguments, metrics)
    if run.do_train and "save_total_limit" not in arguments.given:
        folder.remove_checkpoints()
    logger.info("saved in %s", folder.path)
    if push:
        push_checkpoint(folder.path, repository, token=token, revision=run.hub_revision)
    return metrics


def _other_inputs(arguments: Arguments) -> list[str | None]:
    model, teaching = arguments.model, arguments.teaching
    pretrained = (model.backbone, model.char_vectors, model.word_vectors, teaching.teacher)
    # Only a run that goes on from a checkpoint may replace it.
    configs = [str(Path(name, "config.json")) for name in pretrained if name]
    return [model.model_name_or_path, *pretrained, *configs, teaching.unlabelled_file, teaching.unlabelled_text]


def _check_flags_fit(task: Task, arguments: Arguments) -> None:
    for name in task.foreign_flags:
        if name in arguments.given:
            raise InputError(f"--{name} does not apply to --task {task.flag}")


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
