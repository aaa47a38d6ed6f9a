"""The training itself: start or resume, and keep the best model."""

import hashlib
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, NamedTuple

from ..data.loading import each_row
from ..errors import InputError
from ..inference.loading import load_model, pipeline_of
from ..modeling.configuration_lattice import REGULARISERS
from .arguments import Arguments
from .backbones import freeze, speed_up
from .models import settable_fields
from .preparation import Prepared
from .run_folder import RunFolder
from .task import Task
from .teacher_outputs import weights_digest
from .trainer import LatticeTrainer


class Defaults(NamedTuple):
    epochs: int
    fewest_epochs: int  # where a teacher's extra pairs make each one longer
    batch_size: int
    learning_rate: float


FROM_SCRATCH, WITH_BACKBONE = Defaults(12, 4, 64, 3e-3), Defaults(4, 2, 32, 5e-4)
MIN_DEFAULT_STEPS, MAX_EPOCHS_FACTOR = 300, 5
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
    "teacher_cache",
)


def fit(
    task: Task, prepared: Prepared, arguments: Arguments, folder: RunFolder
) -> tuple[dict[str, Any], list[dict[str, float]]]:
    """Train the model in place, and return figures about the training and its log."""
    run, model, splits = arguments.run, prepared.model, prepared.splits
    defaults = WITH_BACKBONE if model.model.backbone else FROM_SCRATCH
    run.per_device_train_batch_size = run.per_device_train_batch_size or min(task.batch_size, defaults.batch_size)
    run.learning_rate = defaults.learning_rate if run.learning_rate is None else run.learning_rate
    for name in ("frozen_layers", "backbone_learning_rate", "layer_decay"):
        if name in arguments.given and not model.model.backbone:
            raise InputError(f"--{name} needs a backbone")
    if run.metric_for_best_model and "metric_for_best_model" not in arguments.given:
        run.metric_for_best_model = task.best_metric(model.config)
    if run.metric_for_best_model not in (None, *task.metrics, task.best_metric(model.config)):
        raise InputError(f"--metric_for_best_model takes one of {', '.join(task.metrics)}")
    if run.adversarial and run.n_gpu > 1:
        raise InputError("--adversarial needs a process for each GPU: use torchrun, or set CUDA_VISIBLE_DEVICES")
    freeze(model, run.frozen_layers)
    speed_up(model, arguments)
    seed = run.seed if run.data_seed is None else run.data_seed
    parts = task.training_parts(prepared, arguments, seed)
    if not run.num_train_epochs:
        enough = math.ceil(MIN_DEFAULT_STEPS * run.train_batch_size / len(parts.sampler))
        usual = min(defaults.epochs, round(defaults.epochs * len(splits["train"]) / len(parts.sampler)))
        run.num_train_epochs = min(max(usual, defaults.fewest_epochs, enough), MAX_EPOCHS_FACTOR * defaults.epochs)
    run.save_total_limit = run.save_total_limit or 2
    if run.resume_from_checkpoint is not None:
        _check_same_model(run.resume_from_checkpoint, model)
    with run.main_process_first():
        resume_from = folder.start(_fingerprint(arguments, prepared), run.resume_from_checkpoint)
    # Standard output is for results alone.
    with redirect_stdout(sys.stderr), _missing_packages():
        trainer = LatticeTrainer(
            model=model,
            args=run,
            eval_dataset=splits["validation"],
            parts=parts,
            validate=lambda model: task.score(_pipeline(model, arguments), splits["validation"]),
        )
        outcome = trainer.train(resume_from_checkpoint=resume_from)
    if not all(parameter.isfinite().all() for parameter in model.parameters()):
        raise InputError("the training diverged, and no model was saved; lower --learning_rate")
    task.after_training(run_pipeline(model, arguments), splits["validation"], parts.sampler)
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
    """For the scores that a run reports. Unless it asks for bfloat16, they are those of the model as it loads."""
    if backbone := model.model.backbone:
        backbone.use_bfloat16 = arguments.run.bf16_full_eval
    return _pipeline(model, arguments)


def _pipeline(model: Any, arguments: Arguments) -> Any:
    run = arguments.run
    return pipeline_of(model.eval(), run.device, batch_size=run.per_device_eval_batch_size or None)


def _fingerprint(arguments: Arguments, prepared: Prepared) -> str:
    model, splits = prepared.model, prepared.splits
    settings = {name: value for name, value in arguments.given.items() if not name.startswith(_NOT_IN_FINGERPRINT)}
    digest = hashlib.sha256(ascii([settings, model.tokenizer.vocabulary]).encode())
    for split in ("train", "validation"):
        for row in each_row(splits[split].remove_columns("source")):
            digest.update(ascii(row).encode())
    if teaching := prepared.teaching:
        digest.update(weights_digest(teaching.teacher) + ascii(teaching.unlabelled).encode())
    return digest.hexdigest()


def _check_same_model(checkpoint: str, model: Any) -> None:
    """Trainer loads weights by position, whatever label or word a row stood for."""
    saved = load_model(checkpoint)
    fields = [
        name
        for name in (
            "model_type",
            "id2label",
            "encoder_config",
            "inverse_labels",
            *settable_fields(model.config.model_type),
        )
        if name not in REGULARISERS
    ]
    same_config = all(getattr(saved.config, name, None) == getattr(model.config, name) for name in fields)
    if not (same_config and model.tokenizer.is_saved_in(checkpoint)):
        raise InputError(
            f"{checkpoint} has other labels, words or layers than this run; go on from it with --model_name_or_path"
        )
