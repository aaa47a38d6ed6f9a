"""brat, doccano and DuIE."""

from collections import Counter

import pytest

from lattice_re.data.documents import read_documents
from lattice_re.data.reading import read_rows


def triples(rows):
    return [(row["head"]["text"], row["relation"], row["tail"]["text"]) for row in rows]


@pytest.fixture
def brat(saved):
    def read(text, annotations):
        saved("a.txt", text)
        (document,) = read_documents(saved("a.ann", annotations))
        return document

    return read


@pytest.mark.parametrize("name", ["brat.ann", "", "doccano.jsonl", "duie.jsonl"])
def test_samples_give_the_related_rows(name, inputs, expected, convert):
    rows = convert(inputs / "documents" / name)
    assert [row for row in rows if row["relation"] != "NA"] == expected[:4]
    assert ("远川物流", "NA", "青禾科技") in triples(rows)


def test_a_relation_across_sentences_keeps_both_and_negatives_stay_within_one(saved, convert):
    saved("a.txt", "开头。甲见了乙。\n随后丙来了。结尾。")
    path = saved("a.ann", "T1\tP 3 4\t甲\nT2\tP 6 7\t乙\nT3\tP 11 12\t丙\nR1\t认识 Arg2:T1 Arg1:T3\n*\tSame T1 T2\n")
    rows = convert(path, "--no_relation_label", "无")
    assert triples(rows) == [("丙", "认识", "甲"), ("甲", "无", "乙"), ("乙", "无", "甲")]
    assert [row["text"] for row in rows] == ["甲见了乙。\n随后丙来了。", "甲见了乙。", "甲见了乙。"]
    assert rows[0]["head"]["start"] == 8


@pytest.mark.parametrize(
    ("text", "annotations", "spans"),
    [
        ("多了些字，甲方见乙方", "T1\tP 0 2\t甲方\nT2\tP 3 5\t乙方", [(5, 7), (8, 10)]),
        ("＋甲方说我和我", "T1\tP 0 2\t甲方\nT2\tP 5 6\t我", [(1, 3), (6, 7)]),
        ("我\r\n" * 9, "T1\tP 16 17\t我", [(24, 25)]),
        ("甲方见乙", "T1\tP 0 1\t甲方", [(0, 2)]),
        ("甲\n方见乙", "T1\tP 0 1;2 3\t甲 方", [(0, 3)]),
        ("甲\n方见乙", "T1\tP 0 3\t甲\n方\r\nT2\tP 4 5\t乙\r\n", [(0, 3), (4, 5)]),
    ],
    ids=["unique", "like a neighbour", "CRLF", "wrong end", "fragments", "over a line end"],
)
def test_untidy_spans_land_on_their_text(text, annotations, spans, brat):
    document = brat(text, annotations)
    assert ([(entity.start, entity.end) for entity in document.entities], document.bad) == (spans, [])


@pytest.mark.parametrize(
    ("annotations", "lines"),
    [
        ("T1\tP 1 2\t我", [1]),
        ("T1\tP 0 1\t他\nT2\tP 2 3\t我\nR1\tr Arg1:T1 Arg2:T2", [1, 3]),
        ("T1\tP 1 2\t和\nT2\tP 2 3\t和", [2]),
        ("T1\tP 0 1\t我\nT1\tP 2 3\t我", [2]),
        ("T1\tP 0 1\t我\nstray", [2]),
    ],
    ids=["ambiguous", "absent", "held by another", "id twice", "no annotation"],
)
def test_other_spans_are_bad_rows(annotations, lines, brat):
    assert [int(row.source.rpartition(":")[2]) for row in brat("我和我", annotations).bad] == lines


def test_duie_slots_and_repeated_names(saved, convert):
    triple = {"subject": "甲", "predicate": "饰演", "object": {"@value": "乙", "inWork": "丙"}}
    rows = convert(saved("a.json", [{"text": "丙里有甲，而后来甲演乙", "spo_list": [triple]}]))
    assert triples(rows)[:2] == [("甲", "饰演", "乙"), ("甲", "饰演_inWork", "丙")]
    assert not {("甲", "NA", "乙"), ("甲", "NA", "丙"), ("甲", "NA", "甲")} & set(triples(rows))


def test_entities_without_a_relations_list_are_unlabelled_pairs(saved):
    path = saved("a.jsonl", [{"text": "甲见乙", "label": [[0, 1, "P"], [2, 3, "P"]]}])
    assert [row.example.relation for row in read_rows(path)] == [None, None]
    assert all(row.error for row in read_rows(path, labelled=True))


def test_too_many_pairs_are_refused(saved, refusal):
    document = {"text": "甲" * 3000, "entities": [[at, at + 1, "P"] for at in range(3000)], "relations": []}
    assert "over the limit of 1,000,000" in refusal(saved("a.jsonl", [document]))


def test_every_sanwen_annotation_is_read_or_reported(public_data):
    folder = public_data / "SanWen-brat"
    written = Counter(line[:1] for path in folder.rglob("*.ann") for line in path.read_bytes().splitlines())
    documents = list(read_documents(folder))
    bad = [row for document in documents for row in document.bad if "not a brat annotation" not in row.error]
    read = sum(len(document.entities) + len(document.relations) for document in documents)
    assert len(documents) == 837
    assert read + len(bad) == written[b"T"] + written[b"R"]
    assert len(bad) < 100
