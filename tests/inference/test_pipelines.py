from itertools import count, islice

import pytest
from datasets import Dataset
from support import LABELS, PAIRS, encode
from transformers import pipeline
from transformers.pipelines.pt_utils import KeyDataset

import lattice_re
from lattice_re.modeling.tag_scheme import spans_of_tags


@pytest.fixture(scope="module")
def pipe(saved):
    return lattice_re.load_pipeline(saved["lan"])


def rounded(results):
    return [result | {"score": pytest.approx(result["score"], abs=1e-5)} for result in results]


def test_one_input_gives_the_models_label_and_the_offsets_used(pipe):
    probabilities = pipe.model(**encode(pipe.tokenizer, PAIRS[2:3])).logits.softmax(-1)[0]
    assert pipe(PAIRS[2]) == {
        "label": LABELS[probabilities.argmax()],
        "score": pytest.approx(probabilities.max().item(), abs=1e-5),
        "head": {"text": "松岭能源集团", "start": 0, "end": 6},
        "tail": {"text": "松岭能源", "start": 8, "end": 12},
    }


def test_every_kind_of_collection_keeps_its_order(pipe):
    rows = PAIRS * 3
    expected, dataset = rounded(map(pipe, rows)), Dataset.from_dict({"pair": rows})
    for inputs in (rows, tuple(rows), dataset["pair"], KeyDataset(dataset, "pair"), Dataset.from_list(rows)):
        assert pipe(inputs) == expected
    assert pipe(rows, batch_size=5) == expected
    assert list(pipe(row for row in rows)) == expected
    assert pipe([]) == []


def test_an_endless_generator_streams(pipe):
    assert list(islice(pipe(PAIRS[index % 4] for index in count()), 4)) == rounded(pipe(PAIRS))


@pytest.mark.parametrize("tail", [(0, 4), [0, 4], {"start": 0, "end": 4}, {"text": "松岭能源", "start": 0}])
def test_offsets_are_honoured(pipe, tail):
    assert pipe(PAIRS[2] | {"tail": tail})["tail"] == {"text": "松岭能源", "start": 0, "end": 4}


def test_top_k(pipe):
    ranked = pipe(PAIRS[0], top_k=None)
    assert sorted(result["label"] for result in ranked) == sorted(LABELS)
    assert sum(result["score"] for result in ranked) == pytest.approx(1)
    assert ranked[0] == pipe(PAIRS[0]) and ranked[0]["score"] >= ranked[1]["score"] >= ranked[2]["score"]
    assert pipe([PAIRS[0]], top_k=2) == [ranked[:2]]
    assert pipeline("relation-classification", pipe.model, tokenizer=pipe.tokenizer, top_k=99)(PAIRS[0]) == ranked


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (PAIRS[0] | {"tail": "远山"}, "'远山' is not in the text"),
        (PAIRS[0] | {"tail": {"text": "远川", "start": 1, "end": 3}}, "is not at offsets"),
        (PAIRS[0] | {"tail": (9, 99)}, "not a span"),
        (PAIRS[0] | {"tail": None}, "an entity is"),
        ("a bare text", "expected"),
    ],
)
def test_a_bad_input_is_named_by_its_position(pipe, row, message):
    with pytest.raises(ValueError, match=f"input 1: .*{message}"):
        pipe([PAIRS[0], row])


def test_the_tagger_follows_the_crf_and_gives_the_callers_offsets(saved):
    tagger, text = lattice_re.load_pipeline(saved["tagger"]), PAIRS[0]["text"]
    batch = tagger.tokenizer(text, return_offsets_mapping=True, return_tensors="pt")
    offsets = batch.pop("offset_mapping")[0].tolist()
    tags = [tagger.model.config.id2label[tag] for tag in tagger.model(**batch).tags[0].tolist()]
    expected = [(offsets[start][0], offsets[end - 1][1], kind) for start, end, kind in spans_of_tags(tags)]
    assert expected and [(x["start"], x["end"], x["type"]) for x in tagger(text)] == expected
    assert tagger(["", " \n"]) == [[], []]


def test_the_tagger_reads_a_long_text_to_its_end(trained_tagger):
    tagger, sentence = lattice_re.load_pipeline(trained_tagger), "海棠软件入股临溪食品，持股比例为14%。"
    found = tagger(sentence * 100)
    assert [entity["text"] for entity in found] == ["海棠软件", "临溪食品"] * 100
    assert found[-1]["start"] == 99 * len(sentence) + 6 and 0.5 < found[-1]["score"] <= 1
