"""Masked multi-head attention."""

import torch
from torch import Tensor
from torch.nn import functional


def split_heads(states: Tensor, heads: int) -> Tensor:
    """`[batch, length, heads * size]` to `[batch, heads, length, size]`."""
    return states.unflatten(-1, (heads, -1)).transpose(1, 2)


def join_heads(states: Tensor) -> Tensor:
    return states.transpose(1, 2).flatten(2)


def attention_weights(query: Tensor, key: Tensor, mask: Tensor, scale: float, bias: Tensor | None = None) -> Tensor:
    """`[batch, heads, length, length]`. Each row sums to 1 over the keys that `mask` `[batch, length]` keeps."""
    scores = (query * scale) @ key.transpose(-1, -2)
    if bias is not None:
        scores = scores + bias
    return (scores + mask[:, None, None, :].to(scores.dtype).log()).softmax(-1)


def attend(
    query: Tensor, key: Tensor, value: Tensor, mask: Tensor, scale: float, with_weights: bool
) -> tuple[Tensor, Tensor | None]:
    """The joined heads, and the weights on request. Without them the fused kernel runs."""
    # On a CPU, the fused kernel's backward pass is several times slower than the plain products. An export would spell
    # the kernel out, with more steps than these.
    if with_weights or (query.requires_grad and query.is_cpu) or torch.compiler.is_exporting():
        weights = attention_weights(query, key, mask, scale)
        return join_heads(weights @ value), weights
    size = value.shape[-1]
    # The CPU's fused kernel needs values as wide as the keys.
    value = functional.pad(value, (0, key.shape[-1] - size))
    context = functional.scaled_dot_product_attention(query, key, value, mask[:, None, None, :], scale=scale)
    return join_heads(context[..., :size]), None
