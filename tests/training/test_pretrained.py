"""Runs that start from a backbone, from vectors or from a preset."""

import json
import struct

import numpy as np
import pytest
import torch
from support import PAIRS, SAMPLE, backbone_model, read_jsonl, save_encoder, write_jsonl
from transformers import AutoModel, GPT2Config

import lattice_re
from lattice_re.data.vector_files import read_vector_file
from lattice_re.training.argument_parsing import parse_arguments
from lattice_re.training.backbones import speed_up
from lattice_re.training.cpu_dropout import CpuDropout
from lattice_re.training.presets import choose_encoder

VECTORS = {
    word: np.random.default_rng(row).normal(size=3).round(3) for row, word in enumerate(["青", "禾", "收", "購"])
}


@pytest.fixture
def train(cli, quick, tmp_path):
    def run(*flags, name="run"):
        return cli("train", "--dataset_name", "sample", "--output_dir", tmp_path / name, *quick, *flags)

    return run


def encoder_weights(folder):
    return lattice_re.load_pipeline(folder).model.model.backbone.encoder.state_dict()


def moved(encoder, folder):
    before = AutoModel.from_pretrained(encoder).state_dict()
    return {name for name, tensor in encoder_weights(folder).items() if not tensor.equal(before[name])}


@pytest.mark.parametrize(
    "flags", [["--model_type", "lan"], ["--model_type", "aglstm", "--config_overrides", "marker_placement=appended"]]
)
def test_a_model_on_a_backbone_learns_and_scores_as_saved(train, cli, tmp_path, flags):
    encoder = save_encoder(tmp_path / "encoder", spread=0.02)
    rates = [
        "--backbone_learning_rate",
        "3e-3",
        "--learning_rate",
        "1e-2",
        "--num_train_epochs",
        "20",
        "--backbone_layers",
        "1",
    ]
    done = train("--backbone", encoder, "--config_overrides", "hidden_size=32", *rates, *flags)
    f1 = json.loads(done.out)["validation"]["f1"]
    assert f1 > 0.5
    assert json.loads(cli("evaluate", tmp_path / "run", SAMPLE["validation"]).out)["f1"] == f1
    assert str(encoder) not in (tmp_path / "run/README.md").read_text(encoding="utf-8")


def test_a_tagger_takes_a_backbone(cli, quick, encoder, tmp_path):
    rows = [{"text": row["text"], "entities": [row["head"]]} for row in read_jsonl(SAMPLE["train"].read_text("utf-8"))]
    files = ["--train_file", write_jsonl(tmp_path / "rows.jsonl", rows[::2]), "--output_dir", tmp_path / "run"]
    assert cli("train", "--task", "ner", "--backbone", encoder, *files, *quick).code == 0
    assert "encoder.layer.0.output.dense.weight" in moved(encoder, tmp_path / "run")


def test_the_backbone_has_a_learning_rate_of_its_own(train, encoder, tmp_path):
    train("--backbone", encoder, "--backbone_learning_rate", "0", name="still")
    train("--backbone", encoder, "--learning_rate", "0", name="moving")
    assert not moved(encoder, tmp_path / "still")
    assert "encoder.layer.0.output.dense.weight" in moved(encoder, tmp_path / "moving")
    assert "embeddings.word_embeddings.weight" not in moved(encoder, tmp_path / "moving")


def test_frozen_layers_stay_as_they_were(train, encoder, tmp_path):
    train("--backbone", encoder, "--frozen_layers", "2")
    assert {name.split(".")[2] for name in moved(encoder, tmp_path / "run")} == {"2"}


def test_a_checkpoint_lends_its_backbone_and_goes_on_with_new_labels(train, cli, encoder, tmp_path):
    train("--backbone", encoder, name="large")
    train("--backbone", tmp_path / "large", "--backbone_layers", "1,3", "--backbone_learning_rate", "0", name="base")
    large, base = encoder_weights(tmp_path / "large"), encoder_weights(tmp_path / "base")
    assert base["encoder.layer.1.output.dense.weight"].equal(large["encoder.layer.2.output.dense.weight"])

    rows = write_jsonl(tmp_path / "rows.jsonl", [x | {"relation": y} for x, y in zip(PAIRS, "甲乙甲乙", strict=True)])
    files = ["--train_file", rows, "--validation_file", rows, "--output_dir", tmp_path / "tuned"]
    assert cli("train", "--model_name_or_path", tmp_path / "base", *files, "--max_steps", "1").code == 0
    assert lattice_re.load_pipeline(tmp_path / "tuned")(PAIRS[0])["label"] in "甲乙"


def test_a_run_does_not_replace_its_backbone(train, encoder, tmp_path):
    train("--backbone", encoder)
    assert "replace this input" in train("--backbone", tmp_path / "run", "--overwrite_output_dir").error()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--backbone", "./nowhere/at/all"], "no such file or folder"),
        (["--word_vectors", "vectors.txt"], "no such file or folder"),
        (["--word_vectors", "xx_core_web_md"], "spaCy model is not installed"),
        (["--backbone_learning_rate", "1e-5"], "needs a backbone"),
        (["--backbone", "ENCODER", "--backbone_layers", "4"], "from 1 to 3"),
        (["--backbone", "ENCODER", "--backbone_layers", "1,1"], "twice"),
        (["--backbone", "ENCODER", "--max_seq_length", "600"], "at most 506 tokens"),
        (["--backbone", "ENCODER", "--char_vectors", "ENCODER"], "does not go with"),
        (["--backbone", "DECODER"], "no text encoder"),
        (["--backbone", "SMALL"], "has no backbone"),
        (["--backbone_layers", "2"], "needs --backbone"),
        (["--frozen_layers", "2"], "needs a backbone"),
        (["--preset", "small", "--backbone", "ENCODER"], "small has no backbone"),
        (["--preset", "large", "--model_name_or_path", "SMALL"], "makes a new model"),
    ],
)
def test_flags_that_cannot_work_are_refused(train, encoder, saved, tmp_path, flags, message):
    GPT2Config().save_pretrained(tmp_path / "decoder")
    named = {"ENCODER": encoder, "DECODER": tmp_path / "decoder", "SMALL": saved["lan"]}
    assert message in train(*(named.get(flag, flag) for flag in flags)).error()


def test_flags_override_a_preset():
    def model_flags(*flags):
        return parse_arguments(["--output_dir", "out", *flags]).model

    assert model_flags("--backbone", "other", "--preset", "large").backbone == "other"
    base = model_flags("--preset", "base", "--teacher", "large")
    assert (base.backbone, base.backbone_layers) == ("large", "even")
    assert model_flags("--preset", "small").backbone is None


@pytest.mark.parametrize(
    ("preset", "tokens", "language", "chosen"),
    [
        ("large", "characters", "zh", ("google-bert/bert-base-chinese", None, None)),
        ("base", "words", "en", ("FacebookAI/roberta-base", None, None)),
        ("large", "words", None, ("google-bert/bert-base-multilingual-cased", None, None)),
        ("large", "characters", "en", ("google-bert/bert-base-uncased", None, None)),
        ("small", "characters", "zh", (None, "google-bert/bert-base-chinese", None)),
        ("small", "words", "en", (None, None, "google-bert/bert-base-uncased")),
    ],
)
def test_a_preset_takes_an_encoder_for_the_language(preset, tokens, language, chosen):
    arguments = parse_arguments(["--output_dir", "out", "--preset", preset, "--tokens", tokens])
    choose_encoder(arguments, language)
    assert (arguments.model.backbone, arguments.model.char_vectors, arguments.model.word_vectors) == chosen


def text_form(header="4 3\n", end="\n"):
    return (header + "".join(f"{word} {' '.join(map(str, row))}{end}" for word, row in VECTORS.items())).encode()


def binary_form(end=b"\n"):
    return b"4 3\n" + b"".join(word.encode() + b" " + struct.pack("<3f", *row) + end for word, row in VECTORS.items())


FORMS = {
    "word2vec.txt": text_form(),
    "spaces.vec": text_form(end=" \r\n"),
    "glove.txt": text_form(header="\ufeff"),
    "gb18030.txt": text_form().decode().encode("gb18030"),
    "word2vec.bin": binary_form(),
    "packed.bin": binary_form(b""),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_a_vector_file_reads_alike(tmp_path, tokenizer, name):
    (tmp_path / name).write_bytes(FORMS[name])
    vectors = read_vector_file(str(tmp_path / name), {"青", "购", "无"}, lambda x: tokenizer.vocabulary.split(x).tokens)
    assert list(vectors) == ["青", "购"]
    np.testing.assert_allclose([vectors["青"], vectors["购"]], [VECTORS["青"], VECTORS["購"]], rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "青 1 2\n禾 1\n".encode(), "a.txt:2: 1 numbers"),
        ("a.txt", "青 1 2\n禾 1 x\n".encode(), "a.txt:2"),
        ("a.txt", "青 1 2\n禾 1 nan\n".encode(), "not finite"),
        ("a.txt", b"", "a.txt:1"),
        ("a.txt", b"cat 1 2\ndog 2 1\n", "has vectors for 0"),
        ("a.bin", binary_form()[:-6], "cut off"),
        ("a.bin", b"\x00\x01", "not a binary word2vec file"),
    ],
)
def test_a_bad_vector_file_is_named(train, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    assert message in train("--char_vectors", tmp_path / name).error()


def distances(rows):
    apart = torch.pdist(rows)
    return apart / apart[0]


@pytest.mark.parametrize("source", ["file", "spacy"])
def test_embeddings_start_with_the_geometry_of_the_vectors(train, tmp_path, source):
    known, path = list(VECTORS)[:3], tmp_path / "vectors"
    if source == "file":
        path.write_bytes(text_form())
    else:
        nlp = pytest.importorskip("spacy").blank("xx")
        for word, row in VECTORS.items():
            nlp.vocab.set_vector(word, row.astype("float32"))
        nlp.to_disk(path)
    assert train("--char_vectors", path, "--learning_rate", "0").code == 0
    model = lattice_re.load_pipeline(tmp_path / "run").model
    rows = model.get_input_embeddings().weight[model.tokenizer.convert_tokens_to_ids(known), :3]
    expected = torch.nn.functional.normalize(torch.tensor(np.array([VECTORS[word] for word in known])).float())
    if source == "file":
        torch.testing.assert_close(distances(rows), distances(expected), atol=1e-4, rtol=1e-4)
    else:
        torch.testing.assert_close(distances(rows[:, :2]), distances(expected), atol=1e-4, rtol=1e-4)


def test_an_encoder_gives_character_and_word_vectors(train, encoder):
    done = train("--char_vectors", encoder, "--word_vectors", encoder)
    assert done.code == 0
    assert done.err.count("has vectors for") == 2


def test_cpu_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropout, ones = CpuDropout(0.3), torch.ones(7, 14_287)
    first, second = dropout(ones), dropout(ones)
    assert (first == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert first.mean() == pytest.approx(1, abs=0.01)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.09, abs=0.01)
    assert dropout.eval()(ones).equal(ones)


@pytest.mark.parametrize(("flags", "expected"), [(["--bf16"], True), (["--bf16", "false"], False), ([], False)])
def test_the_bf16_flag_reaches_a_backbone_that_is_not_the_trainers(encoder, word_list, flags, expected):
    teacher = backbone_model("lan", encoder, word_list)
    speed_up(teacher, parse_arguments(["--output_dir", "out", "--use_cpu", *flags]))
    assert teacher.model.backbone.use_bfloat16 == expected
