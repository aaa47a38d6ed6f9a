"""Stand-ins for the layers whose PyTorch form would be fixed to one length in ONNX, or slow there."""

from functools import partial
from typing import Any

import torch
from onnxscript import FLOAT, graph, opset18, script
from torch import Tensor, nn

from ..modeling.aglstm_layers import GraphLstm, linear_recurrence
from ..modeling.lattice_backbone import Backbone
from ..modeling.lattice_embeddings import WordSetEmbeddings
from ..modeling.masked_lstm import BiLstm

# Typed as Any, because onnxscript's annotations reject a correct Scan.
op: Any = opset18
Floats: Any = FLOAT[...]  # type: ignore[misc]


class OnnxBiLstm(nn.Module):
    """ONNX's LSTM takes each row's length, so one node runs both ways and skips the padding."""

    def __init__(self, lstm: BiLstm) -> None:
        super().__init__()

        def both_ways(name: str) -> Tensor:
            gates = torch.stack([getattr(x, name) for x in (lstm.rightward, lstm.leftward)]).unflatten(1, (4, -1))
            # PyTorch orders the gates input, forget, cell, output; ONNX input, output, forget, cell.
            return gates[:, [0, 3, 1, 2]].flatten(1, 2).detach()

        self.size = lstm.rightward.hidden_size
        self.input_weights = nn.Buffer(both_ways("weight_ih_l0"))
        self.state_weights = nn.Buffer(both_ways("weight_hh_l0"))
        self.biases = nn.Buffer(torch.cat([both_ways("bias_ih_l0"), both_ways("bias_hh_l0")], dim=1))

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        batch, length = mask.shape
        output = torch.onnx.ops.symbolic(
            "LSTM",
            (states.transpose(0, 1), self.input_weights, self.state_weights, self.biases, mask.sum(1).int()),
            {"direction": "bidirectional", "hidden_size": self.size},
            dtype=states.dtype,
            shape=(length, 2, batch, self.size),
        )
        return output.permute(2, 0, 1, 3).flatten(2)


def _pool_every_slot(words: nn.Embedding, ids: Tensor, weights: Tensor) -> Tensor:
    """`embedding_bag` would become a loop with a turn for each set. An empty slot has the weight 0."""
    return (weights[..., None] * words(ids)).sum(-2).flatten(2)


@torch.library.custom_op("lattice_re::recurrence", mutates_args=())
def _recurrence(decay: Tensor, update: Tensor) -> Tensor:
    """One operator, so that tracing does not unroll the loop for the example's length."""
    return linear_recurrence(decay, update).clone()


_recurrence.register_fake(lambda decay, update: torch.empty_like(update))


@script()
def _scan(decay: Floats, update: Floats) -> Floats:
    """`linear_recurrence` of two `[batch, heads, length, size]`, for any length."""

    @graph()
    def step(cell: Floats, step_decay: Floats, step_update: Floats):  # type: ignore[no-untyped-def]
        next_cell = op.Add(op.Mul(step_decay, cell), step_update)
        return next_cell, op.Identity(next_cell)

    decays = op.Transpose(decay, perm=[2, 0, 1, 3])
    updates = op.Transpose(update, perm=[2, 0, 1, 3])
    _, cells = op.Scan(op.ConstantOfShape(op.Shape(updates, start=1)), decays, updates, body=step, num_scan_inputs=2)
    return op.Transpose(cells, perm=[1, 2, 0, 3])


TRANSLATIONS: dict[Any, Any] = {torch.ops.lattice_re.recurrence.default: _scan}


def put_stand_ins(model: nn.Module) -> None:
    """After this, `model` serves only for tracing."""
    module: Any
    for module in list(model.modules()):
        if isinstance(getattr(module, "lstm", None), BiLstm):
            module.lstm = OnnxBiLstm(module.lstm)
        if isinstance(module, Backbone):
            # The fused form branches on the length, which appended markers make depend on the data.
            module.encoder.set_attn_implementation("eager")
        if isinstance(module, GraphLstm):
            module.recurrence = _recurrence
        if isinstance(module, WordSetEmbeddings):
            module.pool = partial(_pool_every_slot, module.words)  # type: ignore[method-assign]
