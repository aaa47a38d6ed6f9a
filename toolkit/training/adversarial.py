"""Adversarial training (Miyato et al., 2017): each batch is learnt again with its embeddings pushed the worst way."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


def step_twice(step: Callable[[], Tensor], table: nn.Module, strength: float) -> Tensor:
    """`step` runs one forward and backward pass. The push on a row is `strength` times as long as its embeddings."""
    seen: list[tuple[Tensor, Tensor]] = []

    def probe(module: nn.Module, inputs: tuple[Tensor], vectors: Tensor) -> Tensor:
        seen.append((vectors.detach(), torch.zeros_like(vectors, requires_grad=True)))
        return vectors + seen[0][1]

    with table.register_forward_hook(probe):
        loss = step()
    [(vectors, probed)] = seen
    assert probed.grad is not None
    # Padding has no gradient. Under fp16 a step may overflow, and Trainer then skips it.
    gradient = probed.grad.nan_to_num(0, 0, 0)
    directions = nn.functional.normalize(gradient.flatten(1)).view_as(gradient)
    length = torch.linalg.vector_norm(vectors * gradient.any(-1, keepdim=True), dim=(1, 2), keepdim=True)
    push = strength * length * directions
    with table.register_forward_hook(lambda module, inputs, vectors: vectors + push):
        step()
    return loss
