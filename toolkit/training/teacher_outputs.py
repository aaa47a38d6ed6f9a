"""Run a teacher over pairs once, and keep its logits and a compact form of its hidden states."""

import hashlib
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from ..data.writing import atomic_output
from ..errors import InputError
from ..modeling.relation_pipeline import sort_keys
from .principal_axes import principal_axes
from .relation_batches import Pair

STATE_SIZE, _PAIRS_FOR_AXES = 128, 200
Tensors = dict[str, Tensor]


def token_states(output: Any) -> Tensor:
    return output.hidden_states[-1] if output.backbone_states is None else output.backbone_states


def weights_digest(model: Any) -> bytes:
    digest = hashlib.sha256()
    for tensor in model.state_dict().values():
        digest.update(tensor.cpu().flatten().view(torch.uint8).numpy())
    return digest.digest()


class TeacherOutputs:
    """`projection` turns the teacher's states into their main components, each with a variance of 1.

    It is fitted on `sample`. Without one, only the logits are kept.
    """

    def __init__(self, pipe: Any, sample: Sequence[Pair] | None, cache: str | None) -> None:
        self.pipe, self.cache, self.digest = pipe, cache, hashlib.sha256()
        if cache is not None:
            settings = [pipe.model.config.to_json_string(), pipe.tokenizer.model_max_length, pipe.tokenizer.vocabulary]
            self.digest.update(ascii(settings).encode() + weights_digest(pipe.model))
        self.projection: Tensors = {}
        if sample is not None:
            sample = random.Random(0).sample(sample, min(len(sample), _PAIRS_FOR_AXES))
            self.projection = self._cached(sample, self._fit_projection)
            self.digest.update(self.projection["axes"].numpy().data)

    def project(self, states: Tensor) -> Tensor:
        return (states.float() - self.projection["mean"].to(states.device)) @ self.projection["axes"].to(states.device)

    def __call__(self, pairs: Sequence[Pair]) -> Tensors:
        """`logits` `[pairs, labels]`, `states` `[tokens, size]`, and `spans` `[pairs, 2]` of each pair's states."""
        return self._cached(pairs, self._run if self.projection else self._logits)

    def _cached(self, pairs: Sequence[Pair], compute: Callable[[Sequence[Pair]], Tensors]) -> Tensors:
        if self.cache is None:
            return compute(pairs)
        digest = self.digest.copy()
        digest.update(ascii([compute.__name__, pairs]).encode())
        path = Path(self.cache, f"{digest.hexdigest()[:32]}.safetensors")
        if not path.is_file():
            with atomic_output(path, []) as partial:
                save_file(compute(pairs), partial)
        try:
            return load_file(path)
        except SafetensorError:
            raise InputError(f"{path}: damaged; delete it, and the teacher runs again") from None

    def _fit_projection(self, pairs: Sequence[Pair]) -> Tensors:
        states = torch.cat([states for _, _, states in self._each_output(pairs, Tensor.float)])
        mean, axes, spreads = principal_axes(states, STATE_SIZE)
        # Layer normalisation leaves an axis with no variance, which must not be blown up.
        return {"mean": mean, "axes": (axes / spreads.clamp(min=0.02 * spreads[0] + 1e-9)).contiguous()}

    def _run(self, pairs: Sequence[Pair]) -> Tensors:
        logits = torch.empty(len(pairs), self.pipe.model.config.num_labels)
        spans, kept, end = [(0, 0)] * len(pairs), [torch.empty(0)], 0
        for index, logits[index], states in self._each_output(pairs, lambda states: self.project(states).half()):
            if not states.equal(kept[-1]):  # the two directions of a pair have the same
                kept.append(states.clone())
                end += len(states)
            spans[index] = (end - len(states), end)
        return {"logits": logits, "states": torch.cat(kept[1:]), "spans": torch.tensor(spans)}

    def _logits(self, pairs: Sequence[Pair]) -> Tensors:
        return {"logits": self.pipe.logits(pairs)}

    @torch.no_grad()
    def _each_output(self, pairs: Sequence[Pair], reduce: Callable[[Tensor], Tensor]) -> Any:
        for batch in self.pipe.sorted_batches(sort_keys(pairs), None):
            inputs = self.pipe.preprocess([pairs[index] for index in batch])
            lengths = inputs.attention_mask.sum(1).tolist()
            output = self.pipe.model(**inputs.to(self.pipe.device), output_hidden_states=True, return_dict=True)
            states = (row[:n] for row, n in zip(reduce(token_states(output)).cpu(), lengths, strict=True))
            yield from zip(batch, output.logits.float().cpu(), states, strict=True)
