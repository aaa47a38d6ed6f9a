from itertools import pairwise

import pytest
import torch
from support import PAIRS, WORDS

from lattice_re import Extractor, InputError, load_pipeline
from lattice_re.report.demo_analysis import MAX_CHARACTERS, Analyser
from lattice_re.report.graph_layout import lay_out
from lattice_re.report.pair_inspection import inspect_pair
from lattice_re.training.relation_batches import Pair

TEXT = "𠮷田入股北辰。\n" + PAIRS[0]["text"]
NAMES = ["𠮷田", "北辰", "青禾科技", "远川物流"]


@pytest.fixture(scope="module")
def classifier(saved):
    pipe = load_pipeline(saved["lan"], device="cpu")
    pipe.model.config.no_relation_label = None  # so that every pair is a triple
    return pipe


def test_the_demo_finds_what_extract_finds(classifier):
    analysis = Analyser(classifier)(TEXT, "\n".join(NAMES))
    assert analysis.triples == sorted(Extractor(NAMES, classifier)(TEXT), key=lambda triple: -triple["score"])
    assert [TEXT[x["start"] : x["end"]] for x in analysis.entities] == NAMES
    listed = [
        (text[slice(*head)], label, text[slice(*tail)]) for (text, head, tail, _), label in analysis.pairs.items()
    ]
    assert listed == [(x["head"]["text"], x["label"], x["tail"]["text"]) for x in analysis.triples]
    assert len(listed) == 4


def test_typed_names_join_the_others_for_one_request(classifier):
    analyser = Analyser(classifier, {"青禾": "ORG", "北辰": "ORG", "𠮷田": "PER"}, threshold=1)
    analysis = analyser(TEXT, "青禾科技\n北辰")
    assert [(x["text"], x["type"]) for x in analysis.entities] == [("𠮷田", "PER"), ("北辰", "ORG"), ("青禾科技", None)]
    assert list(analysis.pairs.values()) == [None, None]
    assert [x["text"] for x in analyser(TEXT).entities] == ["𠮷田", "北辰", "青禾"]


@pytest.mark.parametrize(
    ("text", "names", "reason"),
    [
        (" \n", "甲", "Paste some text"),
        ("甲乙", "", "List the entities"),
        ("字" * (MAX_CHARACTERS + 1), "甲", "text has 2,001 characters"),
        ("甲乙", "字" * (MAX_CHARACTERS + 1), "names has 2,001 characters"),
        ("甲乙" * 50, "甲\n乙", "9,900 pairs"),
    ],
    ids=range(5),
)
def test_bad_input_is_explained(classifier, text, names, reason):
    with pytest.raises(InputError, match=reason):
        Analyser(classifier)(text, names)


@pytest.mark.parametrize("kind", ["lan", "aglstm"])
def test_words_and_attention_of_a_pair(kind, saved):
    pipe, text = load_pipeline(saved[kind], device="cpu"), "作价12.5亿元，青禾科技收購远川物流"
    seen = inspect_pair(pipe, Pair(text, (15, 19), (9, 13)))
    assert "".join(seen.tokens) == text
    assert ["".join(seen.tokens[slice(*span)]) for span in (seen.head, seen.tail)] == ["远川物流", "青禾科技"]
    words = ["".join(seen.tokens[slice(*span)]) for lane in seen.word_lanes for span in lane]
    assert sorted(words) == sorted(x.replace("购", "購") for x in WORDS if x.replace("购", "購") in text)
    assert all(a[1] <= b[0] for lane in seen.word_lanes for a, b in pairwise(lane))

    inputs = pipe.tokenizer(text, entity_spans=[(15, 19), (9, 13)], return_tensors="pt")
    with torch.no_grad():
        layers = pipe.model(**inputs, output_attentions=True).attentions
    for shown, weights in zip(seen.attentions, layers, strict=True):
        rows = [row for head in weights[0] for row in head[-4:]]
        assert shown.from_head == pytest.approx((sum(rows) / len(rows)).tolist(), abs=1e-6)
        assert sum(shown.from_tail) == pytest.approx(1)
    assert seen.labels[0][0] == pipe({"text": text, "head": "远川物流", "tail": "青禾科技"})["label"]


@pytest.mark.parametrize("count", [1, 2, 5, 100])
def test_the_graph_fits_its_frame(count):
    def entity(index):
        return {"text": f"{index}号很长很长很长很长的公司", "type": None}

    common = {"label": "收购", "score": 1, "sentence": "", "document": None}
    layout = lay_out([{"head": entity(0), "tail": entity(index + 1), **common} for index in range(count)])
    assert len(layout.edges) == min(count, 30)
    for node in layout.nodes:
        assert 2 * abs(node.centre.real) + node.size.real <= layout.size.real
        assert 2 * abs(node.centre.imag) + node.size.imag <= layout.size.imag
