"""A tokenizer that came with a checkpoint's own code, which may be an earlier release's."""

import tempfile
from typing import Any

from ..tokenization.tokenization_lattice import LatticeTokenizer


def as_installed(tokenizer: Any) -> LatticeTokenizer:
    """The same tokenizer, as this release's class."""
    if isinstance(tokenizer, LatticeTokenizer):
        return tokenizer
    with tempfile.TemporaryDirectory() as folder:
        tokenizer.save_pretrained(folder)
        return LatticeTokenizer.from_pretrained(folder)
