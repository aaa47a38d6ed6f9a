"""A `Trainer` that takes its order from a sampler, and validates and keeps the average of the weights."""

import logging
import multiprocessing
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from torch.utils.data import Sampler
from tqdm.auto import tqdm
from transformers import PrinterCallback, ProgressCallback, Trainer

from .adversarial import step_twice
from .backbones import layers_above
from .cpu_dropout import use_cpu_dropout
from .task import TrainingParts
from .weight_average import WeightAverage

logger = logging.getLogger(__name__)


class _Progress(ProgressCallback):
    """The loss goes beside the bar, and each validation gets one line."""

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **kwargs: Any) -> None:
        if self.training_bar is not None and "loss" in logs:
            self.training_bar.set_postfix(loss=f"{logs['loss']:.3f}", refresh=False)


class LatticeTrainer(Trainer):
    def __init__(self, *, parts: TrainingParts, validate: Callable[[Any], dict[str, Any]], **kwargs: Any) -> None:
        super().__init__(train_dataset=parts.items, data_collator=parts.collator, **kwargs)
        self.parts, self.validate = parts, validate
        self.average = WeightAverage(self.model)
        if self.args.device.type == "cpu":
            use_cpu_dropout(self.model)
            if backbone := self.model.model.backbone:
                backbone.encoder.set_attn_implementation("eager")  # the fused one's backward pass is slower there
        if self.args.dataloader_num_workers:
            # Each epoch has new workers, which would each spend seconds on importing torch.
            multiprocessing.set_forkserver_preload([__name__])
        self.add_callback(self.average)
        self.remove_callback(PrinterCallback)
        if self.pop_callback(ProgressCallback):
            self.add_callback(_Progress)

    def _get_train_sampler(self, train_dataset: Any = None) -> Sampler:
        return self.parts.sampler

    def create_optimizer(self, model: Any = None) -> Any:
        if self.optimizer is not None:
            return self.optimizer
        optimizer = super().create_optimizer(model)
        above = layers_above(self.model)
        for group in list(optimizer.param_groups):
            by_rate: dict[float, list[Any]] = {}
            for parameter in filter(above.__contains__, group["params"]):
                rate = self.args.backbone_learning_rate * self.args.layer_decay ** above[parameter]
                by_rate.setdefault(rate, []).append(parameter)
            group["params"] = [parameter for parameter in group["params"] if parameter not in above]
            for rate, parameters in by_rate.items():
                optimizer.add_param_group(group | {"params": parameters, "lr": rate})
        return optimizer

    def training_step(self, model: Any, inputs: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        step = partial(super().training_step, model, inputs, *args, **kwargs)
        strength = self.args.adversarial
        return step_twice(step, self.model.get_input_embeddings(), strength) if strength else step()

    def compute_loss(self, model: Any, inputs: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if self.parts.loss is not None:
            return self.parts.loss(model, dict(inputs))
        return super().compute_loss(model, inputs, *args, **kwargs)

    def _determine_best_metric(self, metrics: dict[str, float], trial: Any) -> bool:
        # A small validation set is soon mastered, and of two equal scores the later model has learnt more.
        if self.state.best_metric == metrics.get(f"eval_{self.args.metric_for_best_model}"):
            self.state.best_metric = None
        return super()._determine_best_metric(metrics, trial)

    def _load_best_model(self) -> None:
        # The saved state has the folder's old path if it was moved before the run resumed.
        moved = Path(self.args.output_dir, Path(self.state.best_model_checkpoint).name)
        if moved.is_dir():
            self.state.best_model_checkpoint = str(moved)
        elif not Path(self.state.best_model_checkpoint).is_dir():
            logger.warning("the best checkpoint, %s, is gone, so the last model is kept", moved.name)
            return
        self.average.load(self.state.best_model_checkpoint)

    def _save(self, output_dir: str, *args: Any, **kwargs: Any) -> None:
        super()._save(output_dir, *args, **kwargs)
        if self.args.should_save:
            self.average.save(output_dir)

    def _load_from_checkpoint(self, checkpoint: str, *args: Any, **kwargs: Any) -> None:
        super()._load_from_checkpoint(checkpoint, *args, **kwargs)
        self.average.load(checkpoint)

    def train(self, **kwargs: Any) -> Any:
        outcome = super().train(**kwargs)
        # Scores must come from the model as it is saved, not from one under the training's mixed precision.
        # Accelerate's own unwrapping would strip the decorators of `forward` too.
        for name in vars(self.model).keys() & {"forward", "_original_forward"}:
            delattr(self.model, name)
        self.model.load_state_dict(self.average.model.state_dict())
        return outcome

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        scores = self.validate(self.average.model)
        metrics = {f"eval_{name}": value for name, value in scores.items() if isinstance(value, float)}
        name = self.args.metric_for_best_model or "f1"
        # A validation split with no relation has no official score.
        score = metrics.setdefault(f"eval_{name}", 0.0)
        if self.is_world_process_zero():
            with tqdm.external_write_mode():
                logger.info("epoch %.3g: validation %s %.4f", self.state.epoch or 0, name, score)
        self.log(metrics)
        self.control: Any = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics
