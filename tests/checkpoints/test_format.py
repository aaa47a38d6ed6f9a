import json
import re
import shutil
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file
from support import KINDS, SAMPLE, run_python
from transformers import AutoModelForSequenceClassification, AutoModelForTokenClassification, AutoTokenizer

import lattice_re
from lattice_re.modeling.configuration_lattice import FORMAT_VERSION

RELEASED = Path(__file__).with_name("released")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_released_checkpoint_opens_whole(version, kind):
    """These folders are never made again. A change that fails here needs a migration."""
    folder = RELEASED / f"v{version}-{kind}"
    expected = json.loads((folder / "expected.json").read_bytes())
    auto = AutoModelForTokenClassification if kind == "tagger" else AutoModelForSequenceClassification
    model, report = auto.from_pretrained(folder, output_loading_info=True)
    assert not any(report.values())
    batch = AutoTokenizer.from_pretrained(folder)(**expected["inputs"], return_tensors="pt")
    output = model(**batch)
    for name, values in expected["outputs"].items():
        torch.testing.assert_close(output[name], torch.tensor(values), atol=1e-4, rtol=1e-4)


def edit_json(path, change):
    path.write_text(json.dumps(change(json.loads(path.read_bytes()))))


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def drop_tensor(folder, name):
    tensors = load_file(folder / "model.safetensors")
    save_file({key: value.clone() for key, value in tensors.items() if key != name}, folder / "model.safetensors")


DAMAGE = {
    "upgrade lattice-re": lambda x: edit_json(x / "config.json", lambda c: c | {"format_version": FORMAT_VERSION + 1}),
    "weights file is damaged or cut off": lambda x: cut(x / "model.safetensors"),
    "such as model.fusion.gate.weight": lambda x: drop_tensor(x, "model.fusion.gate.weight"),
    "such as relation_head.classifier.bias": lambda x: drop_tensor(x, "relation_head.classifier.bias"),
    "no file named model.safetensors": lambda x: (x / "model.safetensors").unlink(),
    "lattice_vocab.json is missing": lambda x: (x / "lattice_vocab.json").unlink(),
    "lexicon is damaged or cut off": lambda x: cut(x / "lattice_vocab.json"),
    "belongs to another model": lambda x: edit_json(x / "lattice_vocab.json", lambda v: v | {"words": v["words"][1:]}),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_damaged_checkpoint_gets_a_clear_error(saved, tmp_path, cli, message):
    folder = shutil.copytree(saved["lan"], tmp_path / "damaged")
    DAMAGE[message](folder)
    with pytest.raises((OSError, ValueError), match=message):
        AutoModelForSequenceClassification.from_pretrained(folder)
    line = cli("predict", folder, SAMPLE["test"]).error()
    assert message in line and str(folder) in line


def test_what_is_no_checkpoint_is_named(saved, tmp_path, cli):
    assert "no config.json" in cli("predict", tmp_path, SAMPLE["test"]).error()
    assert "no such checkpoint folder" in cli("predict", tmp_path / "typo", SAMPLE["test"]).error()
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    assert "not a lattice-re" in cli("predict", tmp_path, SAMPLE["test"]).error()
    wrong_way_round = cli("extract", "--entities", saved["lan"], "--relations", saved["tagger"], SAMPLE["test"])
    assert "is an entity tagger, not a relation classifier" in wrong_way_round.error()


def test_a_tokenizer_with_an_earlier_releases_code_still_serves(saved, tmp_path):
    """It has none of what words and trees added."""
    shutil.copytree(saved["lan"], tmp_path / "model")
    code = tmp_path / "model/tokenization_lattice.py"
    code.write_text(
        re.sub(r"\b(by_word|needs_given_trees|(?<=self\.)tree_source)\b", r"old_\1", code.read_text("utf-8")), "utf-8"
    )
    tokenizer = AutoTokenizer.from_pretrained(tmp_path / "model", trust_remote_code=True)
    assert not hasattr(tokenizer, "tree_source")
    model = lattice_re.create_model("lan", lattice_re.build_tokenizer(["新字"], base=tokenizer), ["NA", "收购"])
    row = {"text": "青禾收购远川", "head": {"start": 0, "end": 2}, "tail": {"start": 4, "end": 6}, "relation": "收购"}
    assert model(**lattice_re.RelationCollator(tokenizer, model.config.label2id)([row])).loss > 0
    script = """
from transformers import pipeline
pipe = pipeline("relation-classification", "model", trust_remote_code=True)
print(pipe({"text": "ab", "head": "a", "tail": "b"})["tail"])
"""
    assert "'start': 1" in run_python(script, cwd=tmp_path, bare=True)
