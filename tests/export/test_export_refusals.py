"""What an export may not replace, what a failed one leaves, and who cannot use one."""

import shutil
import sys

import onnx
import pytest
from onnx import numpy_helper
from support import PAIRS, SAMPLE, write_jsonl

from lattice_re.export import exporting


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def copied(exported, tmp_path):
    return shutil.copytree(exported("lan").export, tmp_path / "export")


@pytest.mark.parametrize("output", ["checkpoint", "link", "other", "other/model.onnx", "other/model.onnx/in", "export"])
def test_only_an_export_is_replaced(exported, copied, cli, tmp_path, output):
    checkpoint = shutil.copytree(exported("lan").checkpoint, tmp_path / "checkpoint")
    (tmp_path / "link").symlink_to(checkpoint)
    (tmp_path / "other").mkdir()
    (tmp_path / "other/model.onnx").write_text("another tool's")
    shutil.copy(checkpoint / "model.safetensors", copied)  # as a training run into that folder does
    before = contents(tmp_path)
    assert str(tmp_path / output) in cli("export", checkpoint, "--output", tmp_path / output).error()
    assert contents(tmp_path) == before


def test_an_empty_folder_is_filled(exported, cli, tmp_path, monkeypatch):
    checkpoint, export = exported("lan")
    monkeypatch.setattr(exporting, "write_onnx", lambda *args: shutil.copy(export / "model.onnx", args[-1]))
    assert cli("export", checkpoint, "--output", tmp_path)[:2] == (0, "")
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in export.iterdir()}


def with_other_weights(graph):
    largest = max(graph.initializer, key=lambda tensor: len(tensor.raw_data))
    largest.raw_data = (numpy_helper.to_array(largest) * 1.1).tobytes()


def with_weights_that_are_no_numbers(graph):
    largest = max(graph.initializer, key=lambda tensor: len(tensor.raw_data))
    largest.raw_data = b"\xff" * len(largest.raw_data)


@pytest.mark.parametrize("output", ["export", "new/folder"])
@pytest.mark.parametrize("fault", [with_other_weights, with_weights_that_are_no_numbers])
def test_a_wrong_graph_leaves_nothing_behind(exported, copied, cli, tmp_path, monkeypatch, fault, output):
    model = onnx.load(copied / "model.onnx")
    fault(model.graph)
    monkeypatch.setattr(exporting, "write_onnx", lambda module, example, axes, path: onnx.save(model, path))
    before = contents(tmp_path)
    assert "differ from PyTorch's" in cli("export", exported("lan").checkpoint, "-o", tmp_path / output).error()
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("name", "axis"), [("input_ids", 0), ("input_ids", 1), ("word_set_ids", 3), ("piece_ids", 1)])
def test_the_check_finds_an_axis_fixed_at_its_traced_size(exported, cli, tmp_path, monkeypatch, name, axis):
    checkpoint, export = exported("inline")

    def write_fixed(module, example, axes, path):
        model = onnx.load(export / "model.onnx")
        [node] = [node for node in model.graph.input if node.name == name]
        node.type.tensor_type.shape.dim[axis].dim_value = example[name].shape[axis]
        onnx.save(model, path)

    monkeypatch.setattr(exporting, "write_onnx", write_fixed)
    assert "invalid dimensions" in cli("export", checkpoint, "-o", tmp_path / "export").error()
    assert not contents(tmp_path)


def test_what_needs_a_checkpoint_says_so(copied, cli, tmp_path):
    train = ["train", "--train_file", SAMPLE["test"], "--output_dir", tmp_path / "run", "--do_train"]
    for command in (
        [*train, "--model_name_or_path", copied],
        [*train, "--teacher", copied],
        [*train, "--backbone", copied],
        ["export", copied, "--output", copied, "--int8"],
    ):
        assert "this is an ONNX export" in cli(*command).error()
    assert "runs on the CPU" in cli("predict", copied, SAMPLE["test"], "--device", "cuda").error()
    assert "not an entity tagger" in cli("extract", "--entities", copied, "--relations", copied, SAMPLE["test"]).error()


def test_push_says_so_before_it_makes_a_repository(copied, cli, monkeypatch):
    monkeypatch.setattr("lattice_re.hub.pushing.HfApi", None)
    assert "this is an ONNX export" in cli("push", copied, "someone/model").error()


@pytest.mark.parametrize("file", ["model.onnx", "crf.safetensors", "lattice_export.json", "lattice_vocab.json"])
def test_a_damaged_file_is_named(exported, cli, tmp_path, file):
    folder = shutil.copytree(exported("tagger").export, tmp_path / "export")
    whole = (folder / file).read_bytes()
    (folder / file).write_bytes(whole[: len(whole) // 2])
    error = cli("predict", folder, write_jsonl(tmp_path / "texts.jsonl", PAIRS)).error()
    assert file in error and "damaged" in error


def test_a_missing_graph_and_a_newer_export(copied, cli):
    (copied / "model.onnx").unlink()
    assert "model.onnx is missing" in cli("predict", copied, SAMPLE["test"]).error()
    (copied / "lattice_export.json").write_text('{"export_version": 99}')
    assert "upgrade" in cli("predict", copied, SAMPLE["test"]).error()


def test_no_output_replaces_the_graph(copied, cli, tmp_path):
    (tmp_path / "out.jsonl").symlink_to(copied / "model.onnx")
    assert "would replace an input" in cli("predict", copied, SAMPLE["test"], "-o", tmp_path / "out.jsonl").error()


def test_a_missing_library_names_the_extra(copied, cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxscript", None)
    assert (
        "needs onnxscript: run pip install '.[onnx]'" in cli("export", "lan-small-finre", "-o", tmp_path / "x").error()
    )
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "needs onnxruntime: run pip install '.[onnx]'" in cli("predict", copied, SAMPLE["test"]).error()
