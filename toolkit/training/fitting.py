"""The training itself: start or resume, and keep the best model."""

import hashlib
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from datasets import Dataset

from ..data.loading import each_row
from ..errors import InputError
from ..inference.loading import load_model, pipeline_of
from ..modeling.configuration_lattice import REGULARISERS
from .arguments import Arguments
from .models import settable_fields
from .run_folder import RunFolder
from .task import Task
from .trainer import LatticeTrainer

DEFAULT_EPOCHS, MAX_DEFAULT_EPOCHS, MIN_DEFAULT_STEPS = 12, 60, 300
# They change nothing in the training, so a run resumes whatever they are.
_NOT_IN_FINGERPRINT = (
    "do_",
    "hub_",
    "push_to_hub",
    "overwrite_",
    "output_dir",
    "resume_from",
    "disable_tqdm",
    "log_",
    "data_credit",
)


def fit(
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
    if run.resume_from_checkpoint is not None:
        _check_same_model(run.resume_from_checkpoint, model)
    with run.main_process_first():
        resume_from = folder.start(_fingerprint(arguments, model, splits), run.resume_from_checkpoint)
    # Standard output is for results alone.
    with redirect_stdout(sys.stderr), _missing_packages():
        trainer = LatticeTrainer(
            model=model,
            args=run,
            data_collator=collator,
            train_dataset=rows,
            eval_dataset=splits["validation"],
            sampler=sampler,
            validate=lambda model: task.score(run_pipeline(model, arguments), splits["validation"]),
        )
        outcome = trainer.train(resume_from_checkpoint=resume_from)
    if not all(parameter.isfinite().all() for parameter in model.parameters()):
        raise InputError("the training diverged, and no model was saved; lower --learning_rate")
    task.after_training(run_pipeline(model, arguments), splits["validation"], sampler)
    figures = {"rows": len(splits["train"]), "epochs": trainer.state.epoch, "seconds": outcome.metrics["train_runtime"]}
    return figures, trainer.state.log_history


@contextmanager
def _missing_packages() -> Iterator[None]:
    """Flags such as --optim and --report_to name packages that Trainer looks for only when it starts."""
    try:
        yield
    except (ImportError, RuntimeError) as error:
        if not isinstance(error, ImportError) and "install" not in str(error):
            raise
        raise InputError(str(error)) from None


def run_pipeline(model: Any, arguments: Arguments) -> Any:
    run = arguments.run
    return pipeline_of(model.eval(), run.device, batch_size=run.per_device_eval_batch_size or None)


def _fingerprint(arguments: Arguments, model: Any, splits: dict[str, Dataset]) -> str:
    settings = {name: value for name, value in arguments.given.items() if not name.startswith(_NOT_IN_FINGERPRINT)}
    digest = hashlib.sha256(ascii([settings, model.tokenizer.vocabulary]).encode())
    for split in ("train", "validation"):
        for row in each_row(splits[split].remove_columns("source")):
            digest.update(ascii(row).encode())
    return digest.hexdigest()


def _check_same_model(checkpoint: str, model: Any) -> None:
    """Trainer loads weights by position, whatever label or word a row stood for."""
    saved = load_model(checkpoint)
    fields = [
        name
        for name in ("model_type", "id2label", *settable_fields(model.config.model_type))
        if name not in REGULARISERS
    ]
    same_config = all(getattr(saved.config, name, None) == getattr(model.config, name) for name in fields)
    if not (same_config and model.tokenizer.is_saved_in(checkpoint)):
        raise InputError(
            f"{checkpoint} has other labels, words or layers than this run; go on from it with --model_name_or_path"
        )
