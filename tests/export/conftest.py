from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from support import PAIRS, backbone_model, random_model

import lattice_re
from lattice_re.cli.main import main
from lattice_re.tokenization.lattice_vocabulary import Vocabulary


class Folders(NamedTuple):
    checkpoint: Path
    export: Path


def english_model():
    vocabulary = Vocabulary("", {}, {}, word_tokens=("acme", "bought", "the", "firm", "from", "bolt", "."))
    tokenizer = lattice_re.LatticeTokenizer(vocabulary=vocabulary, tree_source="data")
    settings = {"problem_type": "multi_label_classification", "label_threshold": 0.01}
    return random_model("aglstm", tokenizer, **settings)


@pytest.fixture(scope="session")
def exported(tmp_path_factory, tokenizer, encoder, word_list):
    """A checkpoint and its export, by name. Tracing takes seconds, so each model has several of the features."""
    inverses = {"NA": "NA", "收购": "持股", "持股": "收购"}
    makers = {
        "lan": lambda: random_model("lan", tokenizer, inverse_labels=inverses, temperature=1.5, no_relation_label=None),
        "english": english_model,
        "inline": lambda: backbone_model("aglstm", encoder, word_list, layers="1"),
        "appended": lambda: backbone_model("lan", encoder, word_list, layers="1", marker_placement="appended"),
        "tagger": lambda: backbone_model("tagger", encoder, word_list, layers="1"),
    }

    @cache
    def folders(name):
        root = tmp_path_factory.mktemp(name)
        makers[name]().save_pretrained(root / "checkpoint")
        assert main(["export", str(root / "checkpoint"), "--output", str(root / "new/export")]) == 0
        return Folders(root / "checkpoint", root / "new/export")

    return folders


@pytest.fixture(scope="session")
def rows():
    """Lengths that differ, shared texts, more pairs than one pass of a backbone takes, and a text that must be cut."""
    text = "青禾科技 TCLabc宣布收购远川物流"
    many = [{"text": text, "head": (a, a + 1), "tail": (b, b + 2)} for a in range(4) for b in range(5, 17)]
    return [*PAIRS, *many, PAIRS[0] | {"text": PAIRS[0]["text"] + "能源集团的股份" * 50}]
