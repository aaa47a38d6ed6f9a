"""Pretrained vectors from a word2vec or GloVe file, a spaCy model or an encoder."""

from collections.abc import Callable, Set
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from ..data.vector_files import read_vector_file
from ..errors import InputError
from .backbones import load_pretrained

Vectors = dict[str, Any]


def read_vectors(source: str, wanted: Set[str], token_of: Callable[[str], str], commonest: int = 0) -> Vectors:
    """The vectors that `source` has for the `wanted` tokens, and for its own `commonest` first entries."""
    if Path(source).is_file():
        return read_vector_file(source, wanted, token_of, commonest)
    if (folder := _spacy_vocabulary(source)) is not None:
        return _of_spacy(source, folder, wanted, token_of, commonest)
    if "_core_" in source and not Path(source).exists():
        raise InputError(f"{source}: this spaCy model is not installed; `python -m spacy download` installs it")
    encoder = load_pretrained(source)
    backend = encoder.word_pieces.backend
    pieces = (backend.decode([index]).strip() for index in range(min(commonest, backend.get_vocab_size())))
    tokens = dict.fromkeys([*sorted(wanted), *map(token_of, filter(str.isalpha, pieces))])
    return {token: vector for token in tokens if (vector := encoder.vector_of(token)) is not None}


def _of_spacy(source: str, folder: Path, wanted: Set[str], token_of: Callable[[str], str], commonest: int) -> Vectors:
    if find_spec("spacy") is None:
        raise InputError(f"{source}: reading a spaCy model needs spaCy: run pip install '.[spacy]' in the checkout")
    from spacy.strings import StringStore
    from spacy.vectors import Vectors

    # The vectors alone, because a Chinese pipeline would also want its segmenter installed.
    table, tokens = Vectors().from_disk(folder, exclude=["strings"]), sorted(wanted)
    if commonest:
        strings = StringStore().from_disk(folder / "strings.json")
        tokens += (token_of(strings[key]) for key in islice(table.key2row, commonest) if key in strings)
    vectors = {}
    for token in tokens:
        # Tokens are in lower case, and a name may be listed only with its capitals.
        if rows := [row for form in (token, token.title(), token.upper()) if (row := table.find(key=form)) >= 0]:
            vectors[token] = table.data[rows[0]]
    return vectors


def _spacy_vocabulary(source: str) -> Path | None:
    """The `vocab` folder of a spaCy model, given as its folder or as the name of its installed package."""
    folder = Path(source)
    if not folder.is_dir() and source.isidentifier() and (package := find_spec(source)) and package.origin:
        folder = Path(package.origin).parent
    files = (file for pattern in ("vocab/key2row", "*/vocab/key2row") for file in sorted(folder.glob(pattern)))
    return next((file.parent for file in files), None)
