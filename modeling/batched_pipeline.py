"""A pipeline that works on whole batches, sorted by length, and gives its results in the input's order."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from itertools import islice
from typing import Any

import torch
from transformers import Pipeline

# Inputs read ahead and sorted together: enough to leave little padding, and little enough for a stream.
_READ_AHEAD = 4096
# On a CPU, a batch is fastest while its states fit the cache.
_CPU_BATCH_TOKENS = 4096
_ACCELERATOR_BATCH_TOKENS = 65536
_LARGEST_KEPT_BLOCK = 31 << 20


class BatchedPipeline(Pipeline):
    """`preprocess`, `_forward` and `postprocess` each take a batch. `run_chunk` takes the caller's inputs.

    `bf16` runs a backbone in bfloat16. By default it is on for a GPU that has the type. It can be set later too.
    """

    call_options: tuple[str, ...] = ()
    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False

    def __init__(self, *args: Any, bf16: bool | None = None, **options: Any) -> None:
        super().__init__(*args, **options)
        # An exported model has no PyTorch modules.
        self.backbone: Any = getattr(getattr(self.model, "model", None), "backbone", None)
        self.bf16 = self._bf16_by_default() if bf16 is None else bf16
        # glibc keeps freed memory in proportion to the largest block yet freed. Without this one, which is never
        # touched, it returns a batch's tensors to the system and faults them in again: 5% of a small model's time.
        torch.empty(_LARGEST_KEPT_BLOCK, dtype=torch.uint8, device="cpu")

    def _bf16_by_default(self) -> bool:
        if self.backbone is None:
            return False
        if "use_bfloat16" in vars(self.backbone):  # the model's owner has chosen, as training does
            return self.backbone.use_bfloat16
        with self.device_placement():
            return self.device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)

    def forward(self, model_inputs: Any, **options: Any) -> Any:
        with nullcontext() if self.backbone is None else _precision(self.backbone, self.bf16):
            return super().forward(model_inputs, **options)

    def __call__(self, inputs: Any, batch_size: int | None = None, **options: Any) -> Any:
        """One input gives one result, a list or a column gives a list, and an iterator gives an iterator."""
        if unknown := options.keys() - {*self.call_options, "num_workers"}:
            raise TypeError(f"unknown option {min(unknown)!r}")
        options = self._postprocess_params | self._sanitize_parameters(**options)[2]
        batch_size = batch_size or self._batch_size
        if isinstance(inputs, str | Mapping):
            return self.run_chunk([inputs], 0, batch_size, options)[0]
        results = self._stream(iter(inputs), batch_size, options)
        return list(results) if hasattr(inputs, "__len__") else results

    def _stream(self, inputs: Iterator[Any], batch_size: int | None, options: dict[str, Any]) -> Iterator[Any]:
        position = 0
        while chunk := list(islice(inputs, _READ_AHEAD)):
            yield from self.run_chunk(chunk, position, batch_size, options)
            position += len(chunk)

    def run_chunk(self, inputs: list[Any], position: int, batch_size: int | None, options: dict[str, Any]) -> list[Any]:
        """One result for each input. `position` counts the inputs before these, for error messages."""
        raise NotImplementedError

    def run_sorted(self, items: Sequence[Any], keys: Sequence[tuple], batch_size: int | None, **options: Any) -> list:
        """One result for each item. A key starts with the item's length; the rest orders items of one length."""
        results: list[Any] = [None] * len(items)
        for batch in self.sorted_batches(keys, batch_size):
            rows = [items[index] for index in batch]
            outputs = self.postprocess(self.forward(self.preprocess(rows)), rows, **options)
            for index, output in zip(batch, outputs, strict=True):
                results[index] = output
        return results

    def sorted_batches(self, keys: Sequence[tuple], batch_size: int | None) -> Iterator[list[int]]:
        budget = self.cpu_batch_tokens() if self.device.type == "cpu" else _ACCELERATOR_BATCH_TOKENS
        longest = self.tokenizer.model_max_length
        batch: list[int] = []
        for index in sorted(range(len(keys)), key=keys.__getitem__):
            if batch and len(batch) >= (batch_size or budget // min(keys[index][0], longest)):
                yield batch
                batch = []
            batch.append(index)
        if batch:
            yield batch

    def cpu_batch_tokens(self) -> int:
        return _CPU_BATCH_TOKENS

    def get_inference_context(self) -> Any:
        return torch.inference_mode


@contextmanager
def _precision(backbone: Any, bf16: bool) -> Iterator[None]:
    """Leaves the switch as it was, since a trainer or another pipeline may share the model."""
    chosen = vars(backbone).get("use_bfloat16")
    backbone.use_bfloat16 = bf16
    try:
        yield
    finally:
        if chosen is None:
            vars(backbone).pop("use_bfloat16", None)
        else:
            backbone.use_bfloat16 = chosen
