"""These run only where there is a CUDA GPU."""

import json

import pytest
import torch
from support import KINDS, PAIRS, SAMPLE, backbone_model, encode, random_model

import lattice_re

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("markers", [None, "inline", "appended"])
def test_a_gpu_gives_the_cpus_logits(kind, markers, tokenizer, encoder, word_list, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    model = random_model(kind, tokenizer)
    if markers:
        model = backbone_model(kind, encoder, word_list, marker_placement=markers)
    inputs = encode(model.tokenizer, with_entities=kind != "tagger")
    expected = model(**inputs).logits
    assert torch.allclose(model.cuda()(**inputs.to("cuda")).logits.cpu(), expected, atol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_a_pipeline_takes_the_gpu_by_itself(kind, saved):
    pipe, plain = (lattice_re.load_pipeline(saved[kind], device=device) for device in (None, "cpu"))
    assert pipe.device.type == "cuda"
    if kind == "tagger":
        found, expected = ([x["text"] for x in run(PAIRS[0]["text"])] for run in (pipe, plain))
    else:
        found, expected = ([x["label"] for x in run(PAIRS)] for run in (pipe, plain))
    assert found == expected


def test_a_student_trains_in_bfloat16_and_scores_alike_on_a_cpu(cli, trained, encoder, tmp_path):
    flags = ["--teacher", trained, "--backbone", encoder, "--adversarial", "0.02", "--do_train", "--do_predict"]
    outcome = cli("train", "--dataset_name", "sample", "--output_dir", tmp_path, "--num_train_epochs", "2", *flags)
    on_cpu = json.loads(cli("evaluate", tmp_path, SAMPLE["test"], "--device", "cpu").out)
    assert json.loads(outcome.out)["test"]["f1"] == pytest.approx(on_cpu["f1"], abs=0.03)
