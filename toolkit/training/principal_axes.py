"""The directions in which a set of vectors varies most."""

import torch
from torch import Tensor


def principal_axes(vectors: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """The mean, at most `count` axes as columns, and the standard deviation along each."""
    mean = vectors.mean(0)
    centred = (vectors - mean).double()
    variances, axes = torch.linalg.eigh(centred.T @ centred / len(vectors))
    count = min(count, len(vectors) - 1)
    return mean, axes.flip(1)[:, :count].float(), variances.flip(0)[:count].clamp(min=0).sqrt().float()
