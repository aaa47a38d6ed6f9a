"""Pretrained vectors from a word2vec or GloVe file, a spaCy model or an encoder."""

from collections.abc import Iterable, Iterator, Mapping, Set
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from ..data.vector_files import read_vector_file
from ..errors import InputError
from ..tokenization.text_folding import fold
from .backbones import load_pretrained

Vectors = dict[str, Any]


def read_vectors(source: str, wanted: Set[str], folding: Mapping[int, int], commonest: int = 0) -> Vectors:
    """The vectors that `source` has for the `wanted` folded tokens, and for its own `commonest` first entries."""
    if Path(source).is_file():
        return read_vector_file(source, wanted, folding, commonest)
    if (folder := _spacy_vocabulary(source)) is not None:
        return _of_spacy(source, folder, wanted, folding, commonest)
    if "_core_" in source and not Path(source).exists():
        raise InputError(f"{source}: this spaCy model is not installed; `python -m spacy download` installs it")
    encoder = load_pretrained(source)
    backend = encoder.word_pieces.backend
    pieces = (backend.decode([index]).strip() for index in range(min(commonest, backend.get_vocab_size())))
    tokens = dict.fromkeys([*sorted(wanted), *_folded(filter(str.isalpha, pieces), folding)])
    return {token: vector for token in tokens if (vector := encoder.vector_of(token)) is not None}


def _of_spacy(source: str, folder: Path, wanted: Set[str], folding: Mapping[int, int], commonest: int) -> Vectors:
    if find_spec("spacy") is None:
        raise InputError(f"{source}: reading a spaCy model needs spaCy: run pip install '.[spacy]' in the checkout")
    from spacy.strings import StringStore
    from spacy.vectors import Vectors

    # The vectors alone, because a Chinese pipeline would also want its segmenter installed.
    table, tokens = Vectors().from_disk(folder, exclude=["strings"]), sorted(wanted)
    if commonest:
        strings = StringStore().from_disk(folder / "strings.json")
        tokens += _folded((strings[key] for key in islice(table.key2row, commonest) if key in strings), folding)
    vectors = {}
    for token in tokens:
        # Tokens are in lower case, and a name may be listed only with its capitals.
        if rows := [row for form in (token, token.title(), token.upper()) if (row := table.find(key=form)) >= 0]:
            vectors[token] = table.data[rows[0]]
    return vectors


def _folded(words: Iterable[str], folding: Mapping[int, int]) -> Iterator[str]:
    return (fold(word, folding).tokens for word in words)


def _spacy_vocabulary(source: str) -> Path | None:
    """The `vocab` folder of a spaCy model, given as its folder or as the name of its installed package."""
    folder = Path(source)
    if not folder.is_dir() and source.isidentifier() and (package := find_spec(source)) and package.origin:
        folder = Path(package.origin).parent
    files = (file for pattern in ("vocab/key2row", "*/vocab/key2row") for file in sorted(folder.glob(pattern)))
    return next((file.parent for file in files), None)
