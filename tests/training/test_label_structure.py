"""Inverse labels, several labels for a pair, and calibration."""

import json

import pytest
import torch
from support import LABELS, PAIRS, SAMPLE, random_model, read_jsonl, write_jsonl

import lattice_re
from lattice_re.data.example import Example, Mention, Row
from lattice_re.data.loading import to_dataset
from lattice_re.inference.loading import pipeline_of
from lattice_re.training.calibration import calibrate
from lattice_re.training.inverse_labels import find_inverse_labels
from lattice_re.training.relation_batches import Pair, PairCollator

MULTI_LABEL = "multi_label_classification"


def gold_of(*both_ways):
    gold = {}
    for text, (forward, backward) in enumerate(both_ways):
        gold[Pair(str(text), (0, 1), (1, 2))] = set(forward.split())
        if backward:
            gold[Pair(str(text), (1, 2), (0, 1))] = set(backward.split())
    return gold


def test_inverses_are_learnt_despite_a_stray_pair():
    gold = gold_of(
        *[("owns", "owned"), ("NA", "NA"), ("owns rival", "owned rival")] * 10, ("rival", "rival"), ("owns", "NA")
    )
    assert find_inverse_labels(gold, "NA") == {"owns": "owned", "owned": "owns", "NA": "NA", "rival": "rival"}


@pytest.mark.parametrize(
    "both_ways",
    [
        [("owns", "NA"), ("owns", "NA"), ("NA", "")] * 5,  # no relation is no label's inverse
        [("owns", "owned"), ("owns", "owned"), ("owns", "NA")] + [("NA", "NA")] * 100,
        [("owns", "NA"), ("NA", "NA")] * 5,  # as annotated documents give them
        [("owns", ""), ("NA", "")] * 5 + [("owns", "owns"), ("NA", "NA")],  # few pairs are listed both ways
        [("owns", "owned"), ("NA", "NA")] * 5 + [("rival", "")],  # one label never shows its inverse
        [("owns", "owned"), ("NA", "NA")] * 5 + [("owns", "NA")] * 2,
    ],
)
def test_no_inverses_are_invented(both_ways):
    assert find_inverse_labels(gold_of(*both_ways), "NA") is None


@pytest.mark.parametrize("kind", ["lan", "aglstm"])
def test_tied_logits_are_the_mean_of_both_readings(tokenizer, kind):
    inverses = {"NA": "NA", "收购": "持股", "持股": "收购"}
    pairs = [Pair(PAIRS[0]["text"], (0, 4), (9, 13)), Pair(PAIRS[0]["text"], (9, 13), (0, 4))]
    apart = pipeline_of(random_model(kind, tokenizer)).logits(pairs)
    tied = pipeline_of(random_model(kind, tokenizer, inverse_labels=inverses)).logits(pairs)
    torch.testing.assert_close(tied, (apart + apart.flip(0)[:, [0, 2, 1]]) / 2)


def test_a_run_ties_the_samples_labels(trained):
    pipe = lattice_re.load_pipeline(trained)
    forward, backward = pipe(PAIRS[:2])
    assert (forward["label"], backward["label"]) == ("收购", "被收购")
    assert forward["score"] == pytest.approx(backward["score"])


def test_a_pairs_target_is_its_real_labels(tokenizer):
    gold = gold_of(("NA 收购 持股", "NA"))
    gold = {pair._replace(text="青禾"): labels for pair, labels in gold.items()}
    collator = PairCollator(tokenizer, random_model("lan", tokenizer).config, list(gold), gold)
    assert collator([0, 1])["labels"].tolist() == [[0, 1, 1], [1, 0, 0]]


def test_a_multi_label_model_gives_every_label_through_each_interface(cli, word_list, tmp_path):
    files = []
    for split, path in SAMPLE.items():
        rows = read_jsonl(path.read_text(encoding="utf-8"))
        rows += [row | {"relation": "交易"} for row in rows if row["relation"] in ("收购", "被收购")]
        files += [f"--{split}_file", write_jsonl(tmp_path / f"{split}.jsonl", rows)]
    flags = ["--config_overrides", f"hidden_size=64,problem_type={MULTI_LABEL}", "--num_train_epochs", "25"]
    done = cli("train", *files, "--output_dir", tmp_path / "run", "--lexicon", word_list, *flags)
    # One label a pair would reach at most 2·64 / (64 + 80).
    assert json.loads(done.out)["test"]["strict_f1"] > 0.92
    [row] = read_jsonl(cli("predict", tmp_path / "run", write_jsonl(tmp_path / "one.jsonl", PAIRS[:1])).out)
    assert set(row["labels"]) == {"收购", "交易"}
    assert (row["label"], row["score"]) == next(iter(row["labels"].items()))
    # Predictions are no gold labels.
    assert cli("evaluate", tmp_path / "run", write_jsonl(tmp_path / "said.jsonl", [row])).error()
    triples = lattice_re.Extractor(["青禾科技", "远川物流"], tmp_path / "run")(PAIRS[0]["text"])
    assert sorted(triple["label"] for triple in triples) == sorted(["收购", "被收购", "交易", "交易"])


@pytest.mark.parametrize("threshold", [0.0001, 0.9999])
def test_no_relation_is_what_remains_below_the_threshold(tokenizer, threshold):
    pipe = pipeline_of(random_model("lan", tokenizer, problem_type=MULTI_LABEL, label_threshold=threshold))
    real = pipe.logits([Pair(PAIRS[0]["text"], (0, 4), (9, 13))])[0, 1:].sigmoid()
    result = pipe(PAIRS[0])
    if threshold > 0.5:
        assert (result["label"], result["score"], result["labels"]) == ("NA", pytest.approx(1 - float(real.max())), {})
    else:
        assert result["labels"] == pytest.approx(dict(zip(LABELS[1:], real.tolist(), strict=True)))


@pytest.mark.parametrize(("overconfidence", "rows", "expected"), [(2, 4000, 2), (0.6, 4000, 0.6), (2, 40, 1)])
def test_calibration_finds_how_far_the_scores_are_off(tokenizer, overconfidence, rows, expected):
    pipe = pipeline_of(random_model("lan", tokenizer))
    true_logits = 2 * torch.randn(rows, len(LABELS))
    pipe.logits = lambda pairs: true_logits * overconfidence
    drawn = true_logits.softmax(1).multinomial(1)[:, 0].tolist()
    examples = (Example(f"ab{x}", Mention("a", 0, 1), Mention("b", 1, 2), LABELS[y]) for x, y in enumerate(drawn))
    calibrate(pipe, to_dataset(Row("", {}, example) for example in examples), shift_no_relation=False)
    assert pipe.model.config.temperature == pytest.approx(expected, rel=0.12)


def test_the_temperature_divides_the_logits_and_not_the_loss(tokenizer):
    batch = tokenizer(PAIRS[0]["text"], entity_spans=[(0, 4), (9, 13)], return_tensors="pt")
    plain, cooled = (
        random_model("lan", tokenizer, temperature=x)(**batch, labels=torch.tensor([1])) for x in (1.0, 2.0)
    )
    torch.testing.assert_close(cooled.logits, plain.logits / 2)
    assert cooled.loss == plain.loss


def test_new_names_are_scored_apart(cli, quick, tmp_path):
    train = read_jsonl(SAMPLE["train"].read_text(encoding="utf-8"))
    half_new = {"text": f"{train[0]['head']['text']}收购丁丁", "head": train[0]["head"]["text"], "tail": "丁丁"}
    rows = [row | {"relation": "收购"} for row in (half_new, {"text": "丙丙收购丁丁", "head": "丙丙", "tail": "丁丁"})]
    files = ["--train_file", SAMPLE["train"], "--validation_file", write_jsonl(tmp_path / "rows.jsonl", rows)]
    cli("train", *files, "--output_dir", tmp_path / "run", *quick)
    right = lattice_re.load_pipeline(tmp_path / "run")(rows[1])["label"] == "收购"
    metrics = json.loads((tmp_path / "run/metrics.json").read_bytes())
    assert metrics["validation"]["new_names"] == {"f1": float(right), "pairs": 1}


def test_a_multi_label_model_starts_by_expecting_one_label(tokenizer):
    model = lattice_re.create_model("lan", tokenizer, map(str, range(40)), problem_type=MULTI_LABEL)
    assert float(model.relation_head.classifier.bias.detach().sigmoid().sum()) == pytest.approx(1, abs=1e-4)
