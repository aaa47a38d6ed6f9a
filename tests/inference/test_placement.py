import pytest
import torch
from support import PAIRS, backbone_model, read_jsonl, write_jsonl
from transformers import pipeline

from lattice_re.inference.loading import load_model, pipeline_of
from lattice_re.inference.placement import own_device
from lattice_re.modeling.lattice_backbone import Backbone


@pytest.fixture(scope="module")
def checkpoint(encoder, word_list, tmp_path_factory):
    path = tmp_path_factory.mktemp("backbone")
    backbone_model("lan", encoder, word_list).save_pretrained(path)
    return path


@pytest.fixture
def in_bf16(monkeypatch):
    """Whether each pass through a backbone was in bfloat16."""
    seen, forward = [], Backbone.forward
    monkeypatch.setattr(Backbone, "forward", lambda self, *x: seen.append(self.use_bfloat16) or forward(self, *x))
    return seen


def test_bf16_changes_scores_a_little_and_the_model_not_at_all(checkpoint):
    model = load_model(checkpoint)
    plain = pipeline_of(model, "cpu").logits(pairs := [(PAIRS[0]["text"], (0, 4), (9, 13), None)])
    rough = pipeline("relation-classification", model, tokenizer=model.tokenizer, device="cpu", bf16=True).logits(pairs)
    assert not torch.equal(rough, plain) and torch.allclose(rough.softmax(1), plain.softmax(1), atol=0.1)
    assert torch.equal(pipeline_of(model, "cpu").logits(pairs), plain)


@pytest.mark.parametrize(
    ("has_bf16", "chosen", "expected"), [(True, None, True), (False, None, False), (True, False, False)]
)
def test_a_gpu_with_bf16_uses_it_unless_the_model_says_otherwise(checkpoint, monkeypatch, has_bf16, chosen, expected):
    pipe = pipeline_of(load_model(checkpoint), "cpu")
    if chosen is not None:
        pipe.backbone.use_bfloat16 = chosen
    pipe(PAIRS[0])
    pipe.device = torch.device("cuda")
    monkeypatch.setattr(torch.cuda, "device", lambda device: torch.no_grad())
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: has_bf16)
    assert pipe._bf16_by_default() == expected


def test_a_switch_that_training_set_is_followed(checkpoint, in_bf16):
    model = load_model(checkpoint)
    model.model.backbone.use_bfloat16 = True
    pipeline_of(model, "cpu")(PAIRS[0])
    pipeline_of(model, "cpu", bf16=False)(PAIRS[0])
    assert in_bf16 == [True, False] and model.model.backbone.use_bfloat16


@pytest.mark.parametrize(("flags", "expected"), [([], False), (["--bf16"], True), (["--no-bf16"], False)])
def test_the_flag_reaches_each_command(cli, checkpoint, in_bf16, tmp_path, flags, expected):
    rows = write_jsonl(tmp_path / "rows.jsonl", [PAIRS[0] | {"relation": "收购"}])
    (names := tmp_path / "names.txt").write_text("青禾科技\n远川物流\n", encoding="utf-8")
    for command in (["predict"], ["evaluate"], ["extract", "--entities", names, "--relations"]):
        assert cli(*command, checkpoint, rows, "--device", "cpu", *flags).code == 0
    assert in_bf16 == [expected] * 3


def test_bf16_without_a_backbone_says_so_and_changes_nothing(cli, saved, tmp_path):
    command = ["predict", saved["lan"], write_jsonl(tmp_path / "rows.jsonl", PAIRS)]
    outcome = cli(*command, "--bf16")
    assert "has none" in outcome.err and read_jsonl(outcome.out) == read_jsonl(cli(*command).out)


def test_each_process_takes_its_own_gpu(monkeypatch):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda check_available: torch.device("cuda"))
    monkeypatch.setattr(torch.accelerator, "device_count", lambda: 2)
    assert own_device(None) is None
    monkeypatch.setenv("LOCAL_RANK", "3")
    assert [own_device(x) for x in (None, "cuda", "cuda:0", "cpu")] == ["cuda:1", "cuda:1", "cuda:0", "cpu"]
