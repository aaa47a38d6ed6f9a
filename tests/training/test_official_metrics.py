import random
import re
from pathlib import Path

import pytest
from sklearn.metrics import f1_score

from lattice_re.data.example import Example, Mention, Row
from lattice_re.data.loading import to_dataset
from lattice_re.training.official_metrics import SEMEVAL_LABELS, TACRED_LABELS, official_metric_for, official_scores
from lattice_re.training.relation_scoring import RelationScorer

SAMPLES = Path(__file__).parents[3] / "shared/data/SemEval2010/scoring"
FORWARD, BACKWARD = "Cause-Effect(e1,e2)", "Cause-Effect(e2,e1)"


def noisy_answers(labels, seed):
    rng = random.Random(seed)
    gold = rng.choices(labels, k=400)
    return [label if rng.random() < 0.5 else rng.choice([*labels, None]) for label in gold], gold


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the public data sets are not in ../shared/data")
@pytest.mark.parametrize("number", [1, 2])
def test_semeval_reproduces_the_scorers_samples(number):
    key, answers = (
        dict(map(str.split, (SAMPLES / f"{name}{number}.txt").read_text().splitlines()))
        for name in ("answer_key", "proposed_answer")
    )
    printed = re.search(r"official score.* = ([\d.]+)%", (SAMPLES / f"result_scores{number}.txt").read_text())[1]
    assert (
        f"{100 * official_scores([answers.get(row) for row in key], list(key.values()))['official_f1']:.2f}" == printed
    )


@pytest.mark.parametrize("seed", range(3))
def test_semeval_is_the_mean_of_each_relations_micro_f1_over_its_two_directions(seed):
    answers, gold = noisy_answers([*SEMEVAL_LABELS, "Other"], seed)
    each = [
        f1_score(gold, list(map(str, answers)), labels=[f"{name}(e1,e2)", f"{name}(e2,e1)"], average="micro")
        for name in set(SEMEVAL_LABELS.values())
    ]
    assert official_scores(answers, gold)["official_f1"] == pytest.approx(sum(each) / 9)


@pytest.mark.parametrize(("seed", "none"), [(0, "no_relation"), (1, "no_relation"), (2, "NA")])
def test_tacred_is_micro_f1_without_no_relation(seed, none):
    real = sorted(TACRED_LABELS)
    answers, gold = noisy_answers(real + [none] * 40, seed)
    expected = f1_score(gold, list(map(str, answers)), labels=real, average="micro")
    assert official_scores(answers, gold)["official_f1"] == pytest.approx(expected)


def test_which_labels_have_an_official_metric():
    assert "SemEval" in official_metric_for([FORWARD, "other"])
    assert "TACRED" in official_metric_for(["per:title", "no_relation"])
    for labels in ([], ["Other"], ["Cause-Effect"], [FORWARD, "owns"], [FORWARD, "per:title"], ["per:friend"]):
        assert official_metric_for(labels) is None


def test_the_scorer_adds_it_and_merges_no_rows():
    def score(gold, predicted):
        rows = (Row("rows:1", {}, Example("a b", Mention("a", 0, 1), Mention("b", 2, 3), label)) for label in gold)
        return RelationScorer(to_dataset(rows), "Other")(predicted)

    scores = score([FORWARD, BACKWARD], [FORWARD, FORWARD])
    assert (scores["f1"], scores["official_f1"], scores["official_metric"]) == (1, 0.5, official_metric_for([FORWARD]))
    assert "official_f1" not in score(["owns"], ["owns"])
