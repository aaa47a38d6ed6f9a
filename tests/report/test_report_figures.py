import random

import pytest
from sklearn.metrics import confusion_matrix, precision_recall_curve

from lattice_re.report.marked_text import Mark, marked_pieces
from lattice_re.report.outcomes import relation_outcomes, tagging_outcomes
from lattice_re.report.threshold_curve import point_at, threshold_curve
from lattice_re.training.relation_metric import RelationMetric

LABELS = ["NA", "收购", "持股", "合作"]


def random_run(texts):
    """Rows with one text are one pair, so they share their result. Scores tie."""
    rng = random.Random(0)
    result_of = {text: {"label": rng.choice(LABELS), "score": rng.randint(1, 9) / 10} for text in texts}
    entities = {"head": {"start": 0, "end": 1}, "tail": {"start": 1, "end": 2}}
    rows = [{"text": text, "relation": rng.choice(LABELS), "source": "", **entities} for text in texts]
    return rows, [result_of[text] for text in texts]


def test_each_point_is_the_metric_with_weaker_predictions_dropped():
    texts = [f"甲乙{index % 70}" for index in range(150)]
    rows, results = random_run(texts)
    outcomes = relation_outcomes(rows, results, "NA")
    curve = threshold_curve(outcomes.said, outcomes.true)
    for threshold in (0, 0.3, 0.55, 0.9, 1):
        expected = RelationMetric(keep_in_memory=True).compute(
            predictions=[x["label"] if x["score"] >= threshold else "NA" for x in results],
            references=[row["relation"] for row in rows],
            pairs=texts,
            no_relation_label="NA",
        )
        point = point_at(curve, threshold)
        assert point[1:] == pytest.approx([expected[name] for name in ("f1", "precision", "recall")])
        if threshold == 0:
            diagonal = sum(outcomes.confusion[label, label] for label in LABELS)
            assert diagonal / 70 == pytest.approx(expected["accuracy"])
            assert (outcomes.confusion.total(), len(outcomes.wrong)) == (70, 70 - diagonal)


def test_curve_and_matrix_agree_with_scikit_learn():
    rows, results = random_run([f"甲乙{index}" for index in range(200)])
    outcomes = relation_outcomes(rows, results, None)
    gold, predicted = [row["relation"] for row in rows], [x["label"] for x in results]
    matrix = [[outcomes.confusion[row, column] for column in LABELS] for row in LABELS]
    assert matrix == confusion_matrix(gold, predicted, labels=LABELS).tolist()

    right = [a == b for a, b in zip(gold, predicted, strict=True)]
    precision, recall, thresholds = precision_recall_curve(right, [x["score"] for x in results])
    curve = threshold_curve(outcomes.said, outcomes.true)[::-1]
    assert [point.threshold for point in curve] == thresholds.tolist()
    assert [point.precision for point in curve] == pytest.approx(precision[:-1])
    # Scikit-learn's recall is over the right predictions only.
    assert [point.recall for point in curve] == pytest.approx(recall[:-1] * sum(right) / len(rows))


def test_spans_are_right_mistyped_spurious_or_missed():
    def spans(*items):
        return [dict(zip(("start", "end", "type", "score"), item, strict=False)) for item in items]

    gold = spans((0, 2, "ORG"), (0, 1, "LOC"), (3, 5, "PER"), (6, 9, "ORG"))
    found = spans((0, 2, "ORG", 0.9), (3, 5, "ORG", 0.8), (6, 8, "ORG", 0.7), (10, 11, "PER", 0.6))
    outcomes = tagging_outcomes([{"text": "字" * 12, "entities": gold, "source": ""}], [found])
    cells = [("ORG", "ORG"), ("PER", "ORG"), (None, "ORG"), (None, "PER"), ("LOC", None), ("ORG", None)]
    assert outcomes.confusion == dict.fromkeys(cells, 1)
    assert [(x.gold, x.predicted) for x in outcomes.wrong] == [(["PER"], "ORG"), (["ORG"], "ORG"), ([], "PER")]
    assert [x.marks[0][:2] for x in outcomes.missed] == [(0, 1), (6, 9)]
    assert [(x.precision, x.recall) for x in threshold_curve(outcomes.said, outcomes.true)][::3] == [
        (1, 0.25),
        (0.25, 0.25),
    ]


@pytest.mark.parametrize("other", [(0, 1), (1, 5), (2, 3), (3, 7), (5, 7)])
def test_nested_and_crossing_marks_cover_exactly_their_text(other):
    text, marks = "𠮷田松岭能源集", [Mark(1, 5, "first", "head"), Mark(*other, "second", "tail")]
    pieces = marked_pieces(text, marks)
    assert "".join(piece.text for piece in pieces) == text
    for mark in marks:
        assert "".join(piece.text for piece in pieces if mark in piece.covering) == text[mark.start : mark.end]
        assert sum(mark in piece.ending for piece in pieces) == 1


def test_a_long_text_is_cropped_around_its_marks():
    pieces = marked_pieces("0123456789", [Mark(4, 6, "first", "")], context=2)
    assert [piece.text for piece in pieces] == ["…", "23", "45", "67", "…"]
