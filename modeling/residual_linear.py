"""The path from a backbone to the logits."""

from torch import nn


class ResidualLinear(nn.Linear):
    """It has thousands of inputs and learns at the backbone's low rate, so it starts from smaller weights."""

    initial_std = 0.01

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, bias=False)
