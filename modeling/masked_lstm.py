"""A Bi-LSTM that padding cannot reach."""

import torch
from torch import Tensor, nn


def reverse_text(states: Tensor, mask: Tensor) -> Tensor:
    """Reverse each row of `[batch, length, size]` within its own text. Padding stays on the right."""
    batch, length = mask.shape
    index = torch.arange(length, device=mask.device)
    source = torch.where(mask, mask.sum(1, keepdim=True) - 1 - index, index)
    source = source + length * torch.arange(batch, device=mask.device)[:, None]
    return states.flatten(0, 1).index_select(0, source.flatten()).view_as(states)


class BiLstm(nn.Module):
    """Two one-way LSTMs, because packed sequences miss the CPU's fused kernel."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(size, size // 2, batch_first=True)
        self.leftward = nn.LSTM(size, size // 2, batch_first=True)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        leftward = reverse_text(self.leftward(reverse_text(states, mask))[0], mask)
        return torch.cat([self.rightward(states)[0], leftward], dim=-1)
