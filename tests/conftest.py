from typing import NamedTuple

import pytest
from support import KINDS, PAIRS, SAMPLE, TINY_FLAG, WORDS, random_model, read_jsonl, save_encoder, write_jsonl

import lattice_re
from lattice_re.cli.main import main


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    def error(self):
        """The one line of a failed command."""
        assert self.code == 1
        assert "Traceback" not in self.err
        [line] = [line for line in self.err.splitlines() if line.startswith("error: ")]
        return line


@pytest.fixture
def cli(capsys):
    def run(*args):
        capsys.readouterr()
        return Outcome(main([str(arg) for arg in args]), *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def word_list(tmp_path_factory):
    path = tmp_path_factory.mktemp("lexicon") / "words.txt"
    path.write_text("".join(f"{word} {count}\n" for count, word in enumerate(WORDS, 1)), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def tokenizer(word_list):
    return lattice_re.build_tokenizer([pair["text"] for pair in PAIRS], word_list)


@pytest.fixture(scope="session")
def saved(tmp_path_factory, tokenizer):
    """An untrained checkpoint of each kind. Tests copy one before they change it."""
    root = tmp_path_factory.mktemp("saved")
    for kind in KINDS:
        random_model(kind, tokenizer).save_pretrained(root / kind)
    return {kind: root / kind for kind in KINDS}


@pytest.fixture(scope="session")
def quick(word_list):
    """Flags for a run of about a second."""
    small = ["--config_overrides", TINY_FLAG, "--lexicon", str(word_list), "--per_device_train_batch_size", "32"]
    return [*small, "--num_train_epochs", "1"]


@pytest.fixture(scope="session")
def trained(tmp_path_factory, word_list):
    """A classifier that has learnt the sample."""
    path = tmp_path_factory.mktemp("trained") / "run"
    flags = ["--config_overrides", "hidden_size=64", "--lexicon", str(word_list), "--num_train_epochs", "25"]
    assert (
        main(["train", "--dataset_name", "sample", "--output_dir", str(path), "--do_train", "--do_predict", *flags])
        == 0
    )
    return path


@pytest.fixture(scope="session")
def trained_tagger(tmp_path_factory, word_list):
    """A tagger that has learnt the sample's company names."""
    root = tmp_path_factory.mktemp("tagger")
    files = []
    for split, path in SAMPLE.items():
        rows = read_jsonl(path.read_text(encoding="utf-8"))[::2]
        spans = ({"text": row["text"], "entities": [row["head"], row["tail"]]} for row in rows)
        files += [f"--{split}_file", str(write_jsonl(root / f"{split}.jsonl", spans))]
    flags = ["--config_overrides", "hidden_size=64", "--lexicon", str(word_list), "--num_train_epochs", "12"]
    assert main(["train", "--task", "ner", "--output_dir", str(root / "run"), *files, *flags]) == 0
    return root / "run"


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return save_encoder(tmp_path_factory.mktemp("encoder"))
