"""The baseline with head and tail markers, one pass a row. Only its time matters here, so it is not trained."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from bert_baseline import MarkedBert, train_step
from timing import seconds
from torch import Tensor, nn
from workloads import Rows, sorted_batches

from lattice_re.training.relation_batches import pair_of

Classifier = Callable[[Rows], Any]
_TRAINING_BATCH, _TRAINING_STEPS = 32, 12


def _batch_size(device: torch.device) -> int:
    return 16 if device.type == "cpu" else 512


def in_pytorch(device: torch.device, bf16: bool) -> Classifier:
    model = MarkedBert(labels=2, share_directions=False).eval().to(device, torch.bfloat16 if bf16 else torch.float32)
    model.bert.set_attn_implementation("sdpa")

    @torch.inference_mode()
    def classify(rows: Rows) -> None:
        for batch in sorted_batches(rows, _batch_size(device)):
            model([pair_of(row) for row in batch]).argmax(-1).tolist()

    return classify


class _Tensors(nn.Module):
    def __init__(self, model: MarkedBert) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        return self.model.both_ways(input_ids, attention_mask)


def in_onnx(example: Rows, folder: Path) -> Classifier:
    """Exported, quantized and run by the code that does so for this package's models."""
    from lattice_re.export.graph_writing import write_onnx
    from lattice_re.export.session import Session

    model, path = MarkedBert(labels=2, share_directions=False), folder / "bert.onnx"
    inputs = model.encode([pair_of(row) for row in example])
    write_onnx(_Tensors(model), inputs, {x: {0: "batch", 1: "length"} for x in inputs}, path, int8=True)
    session = Session(path)

    def classify(rows: Rows) -> None:
        for batch in sorted_batches(rows, _batch_size(torch.device("cpu"))):
            session(model.encode([pair_of(row) for row in batch])).argmax(-1).tolist()

    return classify


def epoch_seconds(rows: Rows, device: torch.device, bf16: bool) -> float:
    """From steps taken evenly from the sorted batches, so that lengths and padding are a whole epoch's."""
    model = MarkedBert(labels=2, share_directions=False).to(device)
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    batches = sorted_batches(rows, _TRAINING_BATCH)
    sample = [batches[(2 * step + 1) * len(batches) // (2 * _TRAINING_STEPS)] for step in range(_TRAINING_STEPS)]

    def train(batches: list[Rows]) -> None:
        for batch in batches:
            train_step(model, optimizer, [pair_of(row) for row in batch], torch.arange(len(batch)) % 2, bf16)

    return seconds(lambda: train(sample), lambda: train(sample[:1])) * len(batches) / len(sample)
