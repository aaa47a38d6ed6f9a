"""Entities for a tagger, sentences, and raw text."""

import random

import pytest

from lattice_re.data.options import ReadOptions
from lattice_re.data.raw_text import read_lines, read_texts
from lattice_re.data.tagged import load_entities
from lattice_re.errors import InputError
from lattice_re.tokenization.sentence_splitting import sentence_spans


def named(dataset):
    for row in dataset:
        assert all(row["text"][entity["start"] : entity["end"]] == entity["text"] for entity in row["entities"])
    return [(row["text"], [(entity["text"], entity["type"]) for entity in row["entities"]]) for row in dataset]


@pytest.mark.parametrize(
    "tags", ["B-P I-P I-P O B-L", "I-P I-P I-P O I-L", "B-P M-P E-P O S-L", "B-P I-P E-P O S-L", "B-P I-P L-P O U-L"]
)
def test_tag_schemes_agree(tags, saved):
    content = "".join(f"{character}\t{tag}\r\n" for character, tag in zip("王小明#京", tags.split(), strict=True))
    assert named(load_entities(saved("a.txt", content))) == [("王小明#京", [("王小明", "P"), ("京", "L")])]


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("南 B\n京 E\n市 S\n\n\n好 S", [("南京市", [("南京", "word"), ("市", "word")]), ("好", [("好", "word")])]),
        ("-DOCSTART- -X- O\n\nNew NNP B-L\nYork NNP I-L\nwins VB O", [("New York wins", [("New York", "L")])]),
        ("南 B-L\n\n京 E-L", [("南京", [("南京", "L")])]),
        (
            "# text = 好 OK\n1\t好" + "\t_" * 8 + "\n2\tOK" + "\t_" * 7 + "\tSpaceAfter=No\n2.1\tx" + "\t_" * 8,
            [("好 OK", [("好", "word"), ("OK", "word")])],
        ),
        ([{"tokens": ["南", "京"], "ner_tags": ["B-L", "I-L"]}], [("南京", [("南京", "L")])]),
        ([{"text": "好。好。", "entities": []}], [("好。好。", [])]),
        (
            [{"text": "好。南京市", "label": [[2, 5, "L"], [2, 4, "L"]]}],
            [("好。", []), ("南京市", [("南京", "L"), ("南京市", "L")])],
        ),
    ],
)
def test_other_layouts(content, rows, saved):
    assert named(load_entities(saved("a.txt", content))) == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("南 B-L\n京 E-L\n市 E-L", ":3: E-L continues"),
        ("南 O\n京 LOC", ":2: 'LOC' is not a tag"),
        ("南 O\n京", ":2: expected a token and its tag"),
        ([{"text": "南京"}], ":1: the text is unlabelled"),
        ([{"text": "南京", "entities": [{"start": 0, "end": 2}]}], ":1: entity '南京' has no type"),
        ([{"text": "南京", "entities": [{"start": 0, "end": 1, "type": "L", "text": "南京"}]}], ":1: an entity is"),
    ],
)
def test_bad_sentences(content, message, saved):
    with pytest.raises(InputError, match=message):
        load_entities(saved("a.txt", content))
    assert len(load_entities(saved("a.txt", content), skip_invalid=True)) == 0


def test_public_sets_match_their_own_counts_and_texts(public_data):
    resume = public_data / "ResumeNER" / "train.char.bmes"
    content = resume.read_text(encoding="utf-8")
    assert sum(map(len, load_entities(resume)["entities"][:])) == content.count(" B-") + content.count(" S-")
    treebank = public_data / "UD-GSDSimp" / "zh_gsdsimp-ud-test.conllu"
    lines = treebank.read_text(encoding="utf-8").splitlines()
    assert load_entities(treebank)["text"][:] == [line[9:] for line in lines if line.startswith("# text = ")]


@pytest.mark.parametrize(
    "marked",
    [
        "他说：“好！”|她问？！|作价12.5亿元。",
        '走了。|"白鹭"来了。|他说"好。"|完',
        'Dr. Li of Orin Inc. Holdings met J. Wu. |He said "Yes." |Then it rose 1.5 percent.',
        " 标题\r\n\r\n|\u3000正文",
    ],
)
def test_sentence_ends(marked):
    text = marked.replace("|", "")
    assert [text[start:end] for start, end in sentence_spans(text)] == [part.strip() for part in marked.split("|")]


def test_long_sentences_are_cut_at_a_pause_first():
    assert list(sentence_spans("一二三，四五六七八九十", max_length=5)) == [(0, 4), (4, 9), (9, 11)]


@pytest.mark.parametrize("seed", range(20))
def test_sentences_lose_nothing_but_spaces(seed):
    rng = random.Random(seed)
    text, limit = "".join(rng.choices('字字字aA.。！”"， \n\r', k=300)), rng.randint(1, 20)
    pieces = [text[start:end] for start, end in sentence_spans(text, limit)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(piece == piece.strip() and 0 < len(piece) <= limit for piece in pieces)


def test_raw_texts_keep_carriage_returns_and_drop_the_mark(saved, tmp_path):
    plain = saved("news/deep/a.txt", "甲\r\n乙", "utf-8-sig")
    lines = saved("news/z.jsonl", [{"id": 7, "text": "丙"}, {"正文": "丁"}])
    saved("news/.hidden.txt", "x")
    saved("news/photo.png", "\0")
    assert list(read_texts([tmp_path / "news"])) == [(str(plain), "甲\r\n乙"), ("7", "丙"), (f"{lines}:2", "丁")]


def test_an_unreadable_text_can_be_skipped(saved):
    paths = [saved("a.txt", "甲\n\0"), saved("b.txt", "乙")]
    with pytest.raises(InputError, match=r"a\.txt:2: a NUL"):
        list(read_texts(paths))
    assert [text for _, text in read_texts(paths, ReadOptions(skip_invalid=True))] == ["乙"]


def test_lines_keep_their_numbers(saved):
    assert list(read_lines(saved("a.txt", "青禾科技\r\n\r\n远川物流 3", "gb18030"))) == [
        (1, "青禾科技"),
        (3, "远川物流 3"),
    ]
