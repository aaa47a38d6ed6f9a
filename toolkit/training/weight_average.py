"""A running average of a model's weights, which validates and predicts better than any one step's."""

import copy
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_model, save_model
from torch.optim.swa_utils import get_ema_multi_avg_fn
from transformers import TrainerCallback

_FILE = "average.safetensors"
# Step t counts in proportion to about t³, so the average looks back over about the last fifth of a run of any length.
_POWER = 3


class WeightAverage(TrainerCallback):
    def __init__(self, model: Any) -> None:
        self.model = copy.deepcopy(model, {id(model.tokenizer): model.tokenizer}).requires_grad_(False)

    @torch.no_grad()
    def on_step_end(self, args: Any, state: Any, control: Any, model: Any = None, **kwargs: Any) -> None:
        share = (_POWER + 1) / (state.global_step + _POWER) if args.average_weights else 1.0
        pairs = [x for x in zip(self.model.parameters(), model.parameters(), strict=True) if x[1].requires_grad]
        averages, currents = map(list, zip(*pairs, strict=True))
        get_ema_multi_avg_fn(1 - share)(averages, currents, None)

    def save(self, checkpoint: str) -> None:
        save_model(self.model, str(Path(checkpoint, _FILE)))

    def load(self, checkpoint: str) -> None:
        load_model(self.model, Path(checkpoint, _FILE))
