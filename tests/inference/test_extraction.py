import csv
import json
import random
import re

import networkx
import pytest
from support import random_model, read_jsonl, write_jsonl

import lattice_re
from lattice_re import Extractor, InputError
from lattice_re.inference.graph import write_graph
from lattice_re.inference.loading import pipeline_of
from lattice_re.inference.name_list import NameList

TEXT = "𠮷。\r\n海棠软件入股临溪食品，持股比例为14%。\r\n海棠软件入股临溪食品，持股比例为20%。"
FACTS = [("海棠软件", "持股", "临溪食品"), ("临溪食品", "被持股", "海棠软件")]


def facts(triples):
    return [(triple["head"]["text"], triple["label"], triple["tail"]["text"]) for triple in triples]


@pytest.fixture
def names(tmp_path):
    (tmp_path / "names.txt").write_bytes("海棠软件\tORG\r\n临溪食品\r\n".encode("utf-8-sig"))
    return tmp_path / "names.txt"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030"])
def test_offsets_refer_to_the_whole_file(cli, trained, trained_tagger, tmp_path, encoding):
    (tmp_path / "news.txt").write_bytes(TEXT.encode(encoding))
    triples = read_jsonl(
        cli("extract", "--entities", trained_tagger, "--relations", trained, tmp_path / "news.txt").out
    )
    assert facts(triples) == FACTS * 2
    for triple in triples:
        assert TEXT[triple["sentence_start"] : triple["sentence_end"]] == triple["sentence"]
        for entity in (triple["head"], triple["tail"]):
            assert (TEXT[entity["start"] : entity["end"]], entity["type"]) == (entity["text"], "ORG")
            assert triple["sentence_start"] <= entity["start"] < triple["sentence_end"]
    assert [triple | {"document": None} for triple in triples] == Extractor(trained_tagger, trained)(TEXT)


def test_folders_and_documents_with_a_list_of_names(cli, trained, names, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_bytes(TEXT.encode())
    write_jsonl(tmp_path / "in/b.jsonl", [{"id": "n1", "text": "没有名字。"}, {"id": "n2", "text": TEXT}])
    command = ["extract", "--entities", names, "--relations", trained, tmp_path / "in", "--output"]
    cli(*command, tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["head"], row["label"], row["tail"]) for row in rows] == FACTS * 4
    assert [row["document"] for row in rows] == [str(tmp_path / "in/a.txt")] * 4 + ["n2"] * 4

    cli(*command, tmp_path / "out.graphml")
    graph = networkx.read_graphml(tmp_path / "out.graphml")
    name = dict(graph.nodes(data="label"))
    assert [(name[a], edge["label"], name[b], edge["count"]) for a, b, edge in graph.edges(data=True)] == [
        (*fact, 4) for fact in FACTS
    ]
    assert "would replace an input" in cli(*command, names).error()


def test_the_threshold_keeps_the_best(trained):
    text = TEXT + "海棠软件宣布收购临溪食品。"
    everything = Extractor(["海棠软件", "临溪食品"], trained)(text)
    best = max(triple["score"] for triple in everything)
    kept = Extractor(["海棠软件", "临溪食品"], trained, threshold=best)(text)
    assert kept == [triple for triple in everything if triple["score"] == best]
    assert len(kept) < len(everything)
    with pytest.raises(InputError, match="between 0 and 1"):
        Extractor(["海棠软件"], trained, threshold=90)


@pytest.mark.parametrize(
    ("types", "expected"),
    [(("PER", "ORG"), ["甲"]), (("ORG", "ORG"), []), (("人", "ORG"), ["甲", "乙"]), ((None, None), ["甲", "乙"])],
)
def test_types_that_never_related_are_skipped(tokenizer, types, expected):
    model = random_model("lan", tokenizer, no_relation_label=None, related_types=[["PER", "ORG"]])
    triples = Extractor(dict(zip("甲乙", types, strict=True)), pipeline_of(model))("甲和乙")
    assert [triple["head"]["text"] for triple in triples] == expected


def test_text_with_no_sentence_end_is_read_to_its_end(trained):
    text = "的" * 5000 + "，海棠软件入股临溪食品"
    found = Extractor(["海棠软件", "临溪食品"], trained).entities([(None, text)])
    assert [sentence.start + x["start"] for sentence, entities in found for x in entities] == [5001, 5007]


def test_names_match_however_they_are_written_but_not_inside_words(tokenizer):
    find = NameList(["TCL集团", "松岭能源", "松岭能源集团", "360", "AB"], tokenizer.vocabulary.folding)
    [found] = find(["ｔｃｌ集團、松岭能源集团、3600、361、360、ABC、AB股"])
    assert [entity["text"] for entity in found] == ["ｔｃｌ集團", "松岭能源集团", "360", "AB"]


@pytest.mark.parametrize("seed", range(10))
def test_names_of_one_length_match_as_a_regular_expression_does(seed):
    rng = random.Random(seed)
    listed, texts = (["".join(rng.choices("甲乙丙", k=k)) for _ in range(4)] for k in (2, rng.randint(1, 30)))
    for text, found in zip(texts, NameList(listed, {})(texts), strict=True):
        assert [(x["start"], x["end"]) for x in found] == [x.span() for x in re.finditer("|".join(listed), text)]


def test_markup_stays_text_in_the_graph(tmp_path):
    head, tail = ({"text": text, "type": None} for text in ('<a href="x">&', "]]>\x0b"))
    triple = {"head": head, "tail": tail, "label": "<r>", "score": 0.5, "sentence": "\x1b", "document": None}
    write_graph([triple, json.loads(json.dumps(triple)) | {"score": 0.7}], tmp_path / "out.graphml", [])
    graph = networkx.read_graphml(tmp_path / "out.graphml")
    assert [label for _, label in graph.nodes(data="label")] == ['<a href="x">&', "]]>\ufffd"]
    assert [(edge["label"], edge["score"]) for *_, edge in graph.edges(data=True)] == [("<r>", 0.7)]


def test_a_sentence_does_not_end_inside_a_listed_name(trained):
    extractor = Extractor(["Yahoo!日本", "Acme Pte. Ltd"], trained)
    found = extractor.entities([(None, "好!YAHOO！日本入股Acme Pte. Ltd。")])
    assert [[x["text"] for x in entities] for _, entities in found] == [[], ["YAHOO！日本", "Acme Pte. Ltd"]]


def test_a_classifier_that_needs_given_trees_is_refused(tokenizer, monkeypatch):
    pipe = pipeline_of(random_model("lan", tokenizer))
    monkeypatch.setattr(pipe.tokenizer, "tree_source", "data")
    with pytest.raises(InputError, match="raw text has none"):
        Extractor(["甲", "乙"], pipe)


def test_a_word_level_classifier_gets_whole_english_sentences():
    text = "Acme" + " quietly" * 40 + " bought Initech."
    tokenizer = lattice_re.build_word_tokenizer([text])
    assert len(text) > tokenizer.model_max_length > len(tokenizer.tokenize(text))
    pipe = pipeline_of(random_model("aglstm", tokenizer, no_relation_label=None, use_lattice=False))
    assert [triple["sentence"] for triple in Extractor(["Acme", "Initech"], pipe)(text)] == [text] * 2
