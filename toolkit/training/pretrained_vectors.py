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

    def folded(entry: str) -> str:
        return vocabulary.split(entry).tokens

    if word_source and not model.config.use_lattice:
        raise InputError("--word_vectors does not go with use_lattice=false")
    if char_source:
        vectors = read_vectors(char_source, set(vocabulary.characters), folded)
        fill_table(encoder.char_embeddings.characters, vocabulary.characters, vectors, char_source)
    if word_source:
        vectors = read_vectors(word_source, vocabulary.words.keys(), folded)
        fill_table(encoder.word_embeddings.words, list(vocabulary.words), vectors, word_source)


@torch.no_grad()
def fill_table(table: nn.Embedding, tokens: Sequence[str], vectors: Vectors, source: str) -> None:
    """Rows with no vector, and columns past the vectors' width, keep their random values."""
    found = {row: vectors[token] for row, token in enumerate(tokens, _RESERVED_ROWS) if token in vectors}
    if len(found) < 2:
        raise InputError(f"{source}: has vectors for {len(found)} of the {len(tokens):,} tokens that need one")
    logger.info("%s has vectors for %s of %s tokens", source, f"{len(found):,}", f"{len(tokens):,}")
    units = _units(list(found.values()))
    mean, axes, _ = principal_axes(units, table.embedding_dim)
    reduced: Tensor = (units - mean) @ axes
    table.weight[list(found), : reduced.shape[1]] = (
        reduced * _SCALE * table.weight.std() / reduced.std().clamp(min=1e-9)
    )


@torch.no_grad()
def fill_new_rows(model: Any, first_new: int, vectors: Vectors) -> None:
    """Give the words that a frozen table has gained their vectors, reduced as those of its old rows were."""
    table, tokens = model.get_input_embeddings().weight, model.tokenizer.vocabulary.tokens
    found = {row: vectors[token] for row, token in enumerate(tokens, _RESERVED_ROWS) if token in vectors}
    old, new = [row for row in found if row < first_new], [row for row in found if row >= first_new]
    table[first_new:] *= _SCALE
    if missing := len(table) - first_new - len(new):
        logger.warning(
            "%d new words get random vectors; --word_vectors with the checkpoint's source may know them", missing
        )
    if not new:
        return
    inputs = nn.functional.pad(_units([found[row] for row in old + new]), (0, 1), value=1).double()
    if len(old) < inputs.shape[1]:
        raise InputError("--word_vectors has too few of the checkpoint's words to be their source")
    reduction = torch.linalg.lstsq(inputs[: len(old)], table[old].double()).solution
    table[new] = (inputs[len(old) :] @ reduction).to(table)


def _units(vectors: list[Any]) -> Tensor:
    return nn.functional.normalize(torch.from_numpy(np.stack(vectors)).float())
