"""Start a model's embeddings from pretrained vectors."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import InputError
from .principal_axes import principal_axes
from .vector_sources import Vectors, read_vectors

logger = logging.getLogger(__name__)

_RESERVED_ROWS = 2  # padding, and the unknown token or the empty set's word
# Longer than random rows, so that the optimizer's steps, which have one size for all, wear them away more slowly.
_SCALE = 4


def start_from_vectors(model: Any, char_source: str | None, word_source: str | None) -> None:
    """For a model that reads characters and their lattice."""
    vocabulary, encoder = model.tokenizer.vocabulary, model.model
    if word_source and not model.config.use_lattice:
        raise InputError("--word_vectors does not go with use_lattice=false")
    if char_source:
        vectors = read_vectors(char_source, set(vocabulary.characters), vocabulary.folding)
        fill_table(encoder.char_embeddings.characters, vocabulary.characters, vectors, char_source)
    if word_source:
        vectors = read_vectors(word_source, vocabulary.words.keys(), vocabulary.folding)
        fill_table(encoder.word_embeddings.words, list(vocabulary.words), vectors, word_source)


@torch.no_grad()
def fill_table(table: nn.Embedding, tokens: Sequence[str], vectors: Vectors, source: str) -> None:
    """Rows with no vector, and columns past the vectors' width, keep their random values."""
    found = {row: vectors[token] for row, token in enumerate(tokens, _RESERVED_ROWS) if token in vectors}
    if len(found) < 2:
        raise InputError(f"{source}: has vectors for {len(found)} of the {len(tokens):,} tokens that need one")
    logger.info("%s has vectors for %s of %s tokens", source, f"{len(found):,}", f"{len(tokens):,}")
    units = nn.functional.normalize(torch.from_numpy(np.stack(list(found.values()))).float())
    mean, axes, _ = principal_axes(units, table.embedding_dim)
    reduced: Tensor = (units - mean) @ axes
    table.weight[list(found), : reduced.shape[1]] = (
        reduced * _SCALE * table.weight.std() / reduced.std().clamp(min=1e-9)
    )
