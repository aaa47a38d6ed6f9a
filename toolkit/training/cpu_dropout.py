"""Dropout for training on a CPU, where drawing torch's own masks takes a fifth of a small model's step."""

import numpy as np
import torch
from torch import Tensor, nn


class CpuDropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and 0 < self.p < 1):
            return super().forward(input)
        # Seeded from torch, whose state a resumed run restores. Each 64-bit draw decides four values.
        bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(input.numel() // 4 + 1)
        kept = torch.from_numpy((bits.view(np.uint16)[: input.numel()] >= int(self.p * 2**16)).view(np.uint8))
        return input * kept.view(input.shape).to(input.dtype) / (1 - self.p)


def use_cpu_dropout(model: nn.Module) -> None:
    for name, module in list(model.named_modules()):
        if type(module) is nn.Dropout:
            model.set_submodule(name, CpuDropout(module.p))
