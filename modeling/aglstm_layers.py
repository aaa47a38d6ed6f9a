"""AGLSTM's attention graphs and graph LSTM. States are `[batch, length, hidden]`, `mask` boolean `[batch, length]`."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_lattice import AglstmConfig
from .head_attention import attention_weights, join_heads, split_heads


def linear_recurrence(decay: Tensor, update: Tensor) -> Tensor:
    """`c[j] = decay[j] * c[j − 1] + update[j]` along the last dimension but one, in log2(length) steps."""
    step = 1
    while step < update.shape[-2]:
        update = torch.addcmul(update, decay, functional.pad(update, (0, 0, step, -step)))
        decay = decay * functional.pad(decay, (0, 0, step, -step))
        step *= 2
    return update


class TreeEdges(nn.Module):
    """For each graph, a learned bias on the edges to a token's head, to its dependents and within its word."""

    # Each bias starts from this, where an edge of the tree outweighs a sentence's other tokens together.
    _SCALE = 3.0

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.biases = nn.Parameter(torch.zeros(3, heads))

    def forward(self, tree_links: Tensor) -> Tensor:
        """`[batch, length, 3]` to `[batch, heads, length, length]`."""
        words, heads = tree_links[..., 0], tree_links[..., 1]
        in_words = (words[:, :, None] > 0) & (words[:, None, :] > 0)
        to_head, same_word = heads[:, :, None] == words[:, None, :], words[:, :, None] == words[:, None, :]
        edges = torch.stack([to_head, to_head.transpose(1, 2), same_word], dim=-1) & in_words[..., None]
        return (edges.to(self.biases.dtype) @ (self._SCALE * (1 + self.biases))).permute(0, 3, 1, 2)


class AttentionGraphs(nn.Module):
    def __init__(self, config: AglstmConfig) -> None:
        super().__init__()
        self.heads = config.num_attention_heads
        self.perceptron, self.query, self.key = (nn.Linear(config.hidden_size, config.hidden_size) for _ in range(3))
        self.tree_edges = None if config.tree_source is None else TreeEdges(self.heads)

    def forward(self, states: Tensor, mask: Tensor, tree_links: Tensor | None = None) -> Tensor:
        """`[batch, heads, length, length]`: the weight of the edge from the row to the column."""
        features = self.perceptron(states).tanh()
        query, key = split_heads(self.query(features), self.heads), split_heads(self.key(features), self.heads)
        bias = None if self.tree_edges is None else self.tree_edges(tree_links)
        # Padding has no edges out either, or it would reach the text through the incoming sums.
        return attention_weights(query, key, mask, query.shape[-1] ** -0.5, bias) * mask[:, None, :, None]


class GraphLstm(nn.Module):
    """Equations 1 to 8 for each graph, with a cell of `hidden / heads`, and the linear layer that joins them."""

    def __init__(self, config: AglstmConfig) -> None:
        super().__init__()
        self.heads = config.num_attention_heads
        self.activation = torch.tanh if config.candidate_activation == "tanh" else torch.sigmoid
        self.own = nn.Linear(config.hidden_size, 4 * config.hidden_size)
        self.incoming = nn.Linear(config.hidden_size, 4 * config.hidden_size, bias=False)
        self.outgoing = nn.Linear(config.hidden_size, 4 * config.hidden_size, bias=False)
        self.join = nn.Linear(config.hidden_size, config.hidden_size)
        self.recurrence = linear_recurrence  # an export puts ONNX's own loop here

    def forward(self, states: Tensor, graphs: Tensor) -> Tensor:
        own, incoming, outgoing = (
            split_heads(layer(states), self.heads) for layer in (self.own, self.incoming, self.outgoing)
        )
        # U(AH) = A(HU), and projecting first does it for all heads in one product.
        gates = own + graphs.transpose(-1, -2) @ incoming + graphs @ outgoing
        input_gate, output_gate, forget_gate, candidate = gates.chunk(4, dim=-1)
        cells = self.recurrence(forget_gate.sigmoid(), input_gate.sigmoid() * self.activation(candidate))
        return self.join(join_heads(output_gate.sigmoid() * cells.tanh()))
