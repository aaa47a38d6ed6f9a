import random

import pytest
from sklearn.metrics import accuracy_score, precision_recall_fscore_support
from support import run_python

from lattice_re import RelationMetric
from lattice_re.training import relation_metric


@pytest.mark.parametrize("seed", range(5))
def test_it_equals_scikit_learn_where_each_pair_has_one_label(seed):
    rng, real = random.Random(seed), ["a", "b", "c"]
    gold, predicted = (rng.choices(["NA", *real], k=200) for _ in range(2))
    scores = RelationMetric().compute(predictions=predicted, references=gold, no_relation_label="NA")
    precision, recall, f1, _ = precision_recall_fscore_support(gold, predicted, labels=real, average="micro")
    assert [scores[x] for x in ("precision", "recall", "f1", "strict_f1")] == pytest.approx([precision, recall, f1, f1])
    assert scores["accuracy"] == pytest.approx(accuracy_score(gold, predicted))
    table = precision_recall_fscore_support(gold, predicted, labels=real, average=None)
    assert scores["macro_f1"] == pytest.approx(table[2].mean())
    for column, values in zip(("precision", "recall", "f1", "support"), table, strict=True):
        assert [scores["by_label"][label][column] for label in real] == pytest.approx(values)


def test_rows_of_one_pair_merge():
    rows = [(1, "a", "a"), (1, "b", "a"), (2, "NA", "NA"), (2, "a", "NA"), (3, "NA", "b"), (4, "b", "b"), (4, "b", "b")]
    pairs, gold, predicted = zip(*rows, strict=True)
    scores = RelationMetric().compute(predictions=predicted, references=gold, pairs=pairs, no_relation_label="NA")
    # Said: 1, 3, 4. Right: 1, 4. True: 1, 2, 4, which hold four facts.
    assert (scores["f1"], scores["strict_f1"], scores["accuracy"], scores["pairs"]) == (4 / 6, 4 / 7, 3 / 4, 4)


def test_evaluate_loads_the_module_offline(tmp_path):
    code = "import evaluate, sys; print(evaluate.load(sys.argv[1]).compute(predictions=['a'], references=['a'])['f1'])"
    assert run_python(code, relation_metric.__file__, cwd=tmp_path, env={"HF_HUB_OFFLINE": "1"}).strip() == "1.0"
