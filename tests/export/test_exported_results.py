"""An exported folder against its checkpoint in PyTorch, through each interface."""

import json
import shutil

import onnx
import pytest
import torch
from support import PAIRS, SAMPLE, encode, read_jsonl, write_jsonl
from transformers import AutoModelForMaskedLM, BertConfig

import lattice_re
from lattice_re.export.graph_writing import write_onnx
from lattice_re.export.session import Session
from lattice_re.report.pair_inspection import inspect_pair
from lattice_re.training.relation_batches import Pair


def approximately(value):
    if isinstance(value, dict):
        return {key: approximately(item) for key, item in value.items()}
    if isinstance(value, list):
        return [approximately(item) for item in value]
    return pytest.approx(value, abs=1e-4) if isinstance(value, float) else value


def operators(path):
    return {node.op_type for node in onnx.load(path).graph.node}


@pytest.mark.parametrize("name", ["lan", "inline", "appended"])
def test_a_classifier_gives_pytorchs_scores(exported, rows, name):
    original, export = map(lattice_re.load_pipeline, exported(name))
    assert type(export) is type(original)
    expected = approximately(original(rows, top_k=None))
    assert export(rows, top_k=None) == expected
    assert export(rows, top_k=None, batch_size=1) == expected


def test_words_trees_and_several_labels(exported):
    text = "Acme bought the firm from Bolt."
    spans = [(0, 4), (5, 11), (12, 15), (16, 20), (21, 25), (26, 30), (30, 31)]
    trees = [
        [[*span, head] for span, head in zip(spans, heads, strict=True)] for heads in ([2, 0, 4, 2, 6, 2, 2], range(7))
    ]
    rows = [{"text": text, "head": "Acme", "tail": "Bolt", "tree": tree} for tree in trees]
    rows.append({"text": "Bolt fell", "head": "fell", "tail": "Bolt", "tree": [[0, 4, 2], [5, 9, 0]]})
    original, export = map(lattice_re.load_pipeline, exported("english"))
    results = export(rows)
    assert results == approximately(original(rows))
    assert results[0]["labels"] != approximately(results[1]["labels"])


def test_a_tagger_gives_pytorchs_entities(exported, rows):
    texts = [*{row["text"]: None for row in rows}, "青", ""]
    original, export = map(lattice_re.load_pipeline, exported("tagger"))
    expected = original(texts)
    assert any(expected)
    assert export(texts) == approximately(expected)


def test_the_commands_run_an_export(exported, cli, tmp_path):
    pairs = write_jsonl(tmp_path / "pairs.jsonl", [pair | {"relation": "收购"} for pair in PAIRS])
    text = tmp_path / "text.txt"
    text.write_text(PAIRS[0]["text"] + PAIRS[2]["text"], encoding="utf-8")
    outputs = []
    for classifier, tagger in zip(exported("lan"), exported("tagger"), strict=True):
        outcomes = [
            cli("predict", classifier, pairs),
            cli("predict", tagger, text),
            cli("evaluate", classifier, pairs, "--report", tmp_path / "report.html"),
            cli("extract", "--entities", tagger, "--relations", classifier, text),
        ]
        for outcome in outcomes:
            assert outcome.code == 0 and outcome.out, outcome.err
        outputs.append([read_jsonl(outcome.out) for outcome in outcomes])
    assert outputs[1] == approximately(outputs[0])


def test_the_demo_shows_all_but_the_attention(exported):
    pair = Pair(PAIRS[0]["text"], (0, 4), (9, 13))
    original, export = (inspect_pair(lattice_re.load_pipeline(folder), pair) for folder in exported("lan"))
    assert original.attentions and not export.attentions
    assert export.word_lanes == original.word_lanes
    assert dict(export.labels) == approximately(dict(original.labels))


def test_both_directions_of_a_pair_share_a_pass(exported, tokenizer, tmp_path):
    graph = onnx.load(exported("lan").export / "model.onnx")
    [lstm] = [node for node in graph.graph.node if node.op_type == "LSTM"]
    graph.graph.output[0].CopyFrom(onnx.ValueInfoProto(name=lstm.input[0]))
    onnx.save(graph, tmp_path / "up_to_lstm.onnx")
    assert Session(tmp_path / "up_to_lstm.onnx")(encode(tokenizer)).shape[1] == len(PAIRS) - 1


def test_the_runtime_takes_torchs_threads(exported, monkeypatch):
    folder = exported("lan").export
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    assert lattice_re.load_pipeline(folder).model.session.runtime.get_session_options().intra_op_num_threads == 3


def test_int8_replaces_an_earlier_export_and_keeps_a_ready_models_labels(exported, cli, tmp_path):
    folder = shutil.copytree(exported("tagger").export, tmp_path / "export")
    (folder / "notes.txt").write_text("mine")
    assert cli("export", "lan-small-finre", "--output", folder, "--int8").code == 0
    assert (folder / "notes.txt").read_text() == "mine"
    assert not (folder / "crf.safetensors").exists() and not (folder / "backbone_tokenizer.json").exists()
    assert json.loads((folder / "lattice_export.json").read_text())["int8"]
    assert {"MatMulInteger", "DynamicQuantizeLSTM"} <= operators(folder / "model.onnx")
    assert b"modeling_lattice.py" not in (folder / "model.onnx").read_bytes()
    original, export = (read_jsonl(cli("predict", name, SAMPLE["test"]).out) for name in ("lan-small-finre", folder))
    assert sum(a["label"] == b["label"] for a, b in zip(original, export, strict=True)) >= 0.95 * len(original) > 0
    assert [row["score"] for row in export] == pytest.approx([row["score"] for row in original], abs=0.05)


def test_a_plain_bert_is_quantized_the_same_way(tmp_path):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    bert = AutoModelForMaskedLM.from_config(BertConfig(vocab_size=30, **sizes))
    example, other = ({"input_ids": torch.randint(30, shape)} for shape in ((2, 5), (3, 11)))
    write_onnx(bert, example, {"input_ids": {0: "batch", 1: "length"}}, tmp_path / "bert.onnx", int8=True)
    assert "MatMulInteger" in operators(tmp_path / "bert.onnx")
    torch.testing.assert_close(Session(tmp_path / "bert.onnx")(other), bert(**other).logits, atol=0.02, rtol=0)
