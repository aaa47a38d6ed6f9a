"""Start a model's character or word embeddings from pretrained vectors."""

import logging
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..data.vector_files import read_vector_file
from ..errors import InputError
from .backbones import load_pretrained
from .principal_axes import principal_axes

logger = logging.getLogger(__name__)

_RESERVED_ROWS = 2  # padding, and the unknown character or the empty set's word
# Longer than random rows, so that the optimizer's steps, which have one size for all, wear them away more slowly.
_SCALE = 4


def start_from_vectors(model: Any, char_source: str | None, word_source: str | None) -> None:
    vocabulary, encoder = model.tokenizer.vocabulary, model.model
    if word_source and not model.config.use_lattice:
        raise InputError("--word_vectors does not go with use_lattice=false")
    if char_source:
        _fill(encoder.char_embeddings.characters, list(vocabulary.characters), char_source, vocabulary.folding)
    if word_source:
        _fill(encoder.word_embeddings.words, list(vocabulary.words), word_source, vocabulary.folding)


@torch.no_grad()
def _fill(table: nn.Embedding, tokens: Sequence[str], source: str, folding: dict[int, int]) -> None:
    """Rows with no vector, and columns past the vectors' width, keep their random values."""
    lookup = _open(source, tokens, folding)
    found = {row: vector for row, token in enumerate(tokens, _RESERVED_ROWS) if (vector := lookup(token)) is not None}
    if len(found) < 2:
        raise InputError(f"{source}: has vectors for {len(found)} of the {len(tokens):,} tokens that need one")
    logger.info("%s has vectors for %s of %s tokens", source, f"{len(found):,}", f"{len(tokens):,}")
    vectors = nn.functional.normalize(torch.from_numpy(np.stack(list(found.values()))).float())
    mean, axes, _ = principal_axes(vectors, table.embedding_dim)
    reduced: Tensor = (vectors - mean) @ axes
    table.weight[list(found), : reduced.shape[1]] = (
        reduced * _SCALE * table.weight.std() / reduced.std().clamp(min=1e-9)
    )


def _open(source: str, tokens: Sequence[str], folding: dict[int, int]) -> Callable[[str], Any]:
    if Path(source).is_file():
        return read_vector_file(source, set(tokens), folding).get
    if (folder := _spacy_vocabulary(source)) is None:
        if "_core_" in source and not Path(source).exists():
            raise InputError(f"{source}: this spaCy model is not installed; `python -m spacy download` installs it")
        return load_pretrained(source).vector_of
    if find_spec("spacy") is None:
        raise InputError(f"{source}: reading a spaCy model needs spaCy: run pip install '.[spacy]' in the checkout")
    from spacy.vectors import Vectors

    # The vectors alone, because a Chinese pipeline would also want its segmenter installed.
    vectors = Vectors().from_disk(folder, exclude=["strings"])
    return lambda token: vectors.data[row] if (row := vectors.find(key=token)) >= 0 else None


def _spacy_vocabulary(source: str) -> Path | None:
    """The `vocab` folder of a spaCy model, given as its folder or as the name of its installed package."""
    folder = Path(source)
    if not folder.is_dir() and source.isidentifier() and (package := find_spec(source)) and package.origin:
        folder = Path(package.origin).parent
    files = (file for pattern in ("vocab/key2row", "*/vocab/key2row") for file in sorted(folder.glob(pattern)))
    return next((file.parent for file in files), None)
