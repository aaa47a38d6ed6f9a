"""LAN's three blocks. States are `[batch, length, hidden]` and `mask` is boolean `[batch, length]`."""

import torch
from torch import Tensor, nn

from .configuration_lattice import LanConfig
from .head_attention import attend, split_heads


class AddAndNorm(nn.Module):
    """At full strength, a branch that is still untrained drowns the characters, and training stalls or collapses."""

    def __init__(self, config: LanConfig) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(config.hidden_size)
        self.scale = config.residual_scale
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, states: Tensor, branch: Tensor) -> Tensor:
        return self.norm(states.add(self.dropout(branch), alpha=self.scale))


class CrossLatticeAttention(nn.Module):
    """Every character attends to the word sets of the whole sentence."""

    def __init__(self, config: LanConfig) -> None:
        super().__init__()
        self.heads = config.num_attention_heads
        self.query, self.key, self.value, self.output = (
            nn.Linear(config.hidden_size, config.hidden_size) for _ in range(4)
        )
        self.residual = AddAndNorm(config)

    def forward(self, chars: Tensor, words: Tensor, mask: Tensor, with_weights: bool) -> tuple[Tensor, Tensor | None]:
        query, key, value = (
            split_heads(x, self.heads) for x in (self.query(chars), self.key(words), self.value(words))
        )
        context, weights = attend(query, key, value, mask, query.shape[-1] ** -0.5, with_weights)
        return self.residual(chars, self.output(context)), weights


class GatedFusion(nn.Module):
    """One gate a character trades its own features against those of its words."""

    def __init__(self, config: LanConfig) -> None:
        super().__init__()
        self.chars = nn.Linear(config.hidden_size, config.hidden_size)
        self.words = nn.Linear(config.hidden_size, config.hidden_size)
        self.gate = nn.Linear(2 * config.hidden_size, 1, bias=False)

    def forward(self, chars: Tensor, words: Tensor) -> Tensor:
        gate = self.gate(torch.cat([self.chars(chars), self.words(words)], dim=-1).tanh()).sigmoid()
        return words + gate * (chars - words)


class RelativeSelfAttention(nn.Module):
    """TENER's attention: the unscaled score `(q + u)·k + (q + v)·R(t − j)`, with keys that are not projected."""

    def __init__(self, config: LanConfig) -> None:
        super().__init__()
        self.heads = config.num_attention_heads
        self.query = nn.Linear(config.hidden_size, config.hidden_size, bias=False)
        self.value = nn.Linear(config.hidden_size, config.hidden_size)
        self.output = nn.Linear(config.hidden_size, config.hidden_size)
        self.content_bias = nn.Parameter(torch.zeros(self.heads, 1, config.hidden_size // self.heads))  # u
        self.position_bias = nn.Parameter(torch.zeros(self.heads, 1, config.hidden_size // self.heads))  # v

    def forward(self, states: Tensor, mask: Tensor, with_weights: bool) -> tuple[Tensor, Tensor | None]:
        query, key, value = (split_heads(x, self.heads) for x in (self.query(states), states, self.value(states)))
        length, size = query.shape[-2:]
        rates = 10000 ** (-torch.arange(0, size, 2, device=states.device) / size)
        angles = torch.arange(length, device=states.device)[:, None] * rates
        sin, cos = angles.sin().to(key.dtype), angles.cos().to(key.dtype)
        # R(t − j) is [sin(t − j); cos(t − j)]. The angle-difference identities split it into columns for t and for j.
        on_sin, on_cos = (query + self.position_bias).chunk(2, dim=-1)
        query = torch.cat([query + self.content_bias, on_sin * sin + on_cos * cos, on_cos * sin - on_sin * cos], dim=-1)
        key = torch.cat([key, torch.cat([cos, sin], dim=-1).expand_as(key)], dim=-1)
        context, weights = attend(query, key, value, mask, 1.0, with_weights)
        return self.output(context), weights


class SelfLatticeLayer(nn.Module):
    def __init__(self, config: LanConfig) -> None:
        super().__init__()
        self.attention = RelativeSelfAttention(config)
        self.attention_residual = AddAndNorm(config)
        self.expand = nn.Linear(config.hidden_size, config.intermediate_size)
        self.contract = nn.Linear(config.intermediate_size, config.hidden_size)
        self.output_residual = AddAndNorm(config)

    def forward(self, states: Tensor, mask: Tensor, with_weights: bool) -> tuple[Tensor, Tensor | None]:
        context, weights = self.attention(states, mask, with_weights)
        states = self.attention_residual(states, context)
        return self.output_residual(states, self.contract(self.expand(states).relu())), weights
