"""Every source of dependency trees. The rows are invented and model-labelled."""

import json
import random

import pytest

from lattice_re import load_relations

ROW = {"text": "Smoke follows fire", "head": "Smoke", "tail": "fire", "relation": "r"}
TREE = [[0, 5, 2], [6, 13, 0], [14, 18, 2]]
WORDS = ROW["text"].split()
PAIR = "# head = Smoke\n# tail = fire\n"


def word_lines(*words):
    return "".join(f"{number}\t{form}\t_\t_\t_\t_\t{head}\t_\t_\t_\n" for number, form, head in words) + "\n"


def sentence(words, heads):
    return word_lines(*((number, *pair) for number, pair in enumerate(zip(words, heads, strict=False), 1)))


def edges(heads):
    return "".join(f"{head}\t{word}\tdep\n" for word, head in reversed(list(enumerate(heads, 1)))) + "\n"


def tree_of(words, heads):
    starts = [sum(len(word) + 1 for word in words[:index]) for index in range(len(words))]
    return [[start, start + len(word), head] for start, word, head in zip(starts, words, heads, strict=False)]


def pair(words):
    return {"text": " ".join(words), "head": words[0], "tail": words[-1]}


def in_column(parses, saved):
    return saved("rows", [pair(words) | {"tree": tree_of(words, heads)} for words, heads in parses])


def beside_tokens(parses, saved):
    return saved("rows", [{"tokens": words, "h": words[0], "t": words[-1], "heads": heads} for words, heads in parses])


def in_conllu(parses, saved):
    comments = "# text = {text}\n# head = {head}\n# tail = {tail}\n"
    return saved("rows", "".join(comments.format(**pair(words)) + sentence(words, heads) for words, heads in parses))


def in_conllu_beside(parses, saved):
    saved("rows.conllu", "".join(sentence(*parse) for parse in reversed(parses)).replace("\n", "\r\n"), "utf-8-sig")
    return saved("rows", [pair(words) for words, _ in parses])


def in_dep_beside(parses, saved):
    saved("rows.dep", "".join(edges(heads) for _, heads in parses))
    return saved("rows", [pair(words) for words, _ in parses])


SOURCES = [in_column, beside_tokens, in_conllu, in_conllu_beside, in_dep_beside]


def random_parses(seed):
    rng = random.Random(seed)
    for row in range(25):
        words = [f"H{row}", *rng.choices(["a", "a", "#", "1", "_", '"', "é𝒳"], k=rng.randint(0, 8)), "T"]
        order, heads = rng.sample(range(1, len(words) + 1), len(words)), [0] * len(words)
        for placed, word in enumerate(order[1:], 1):
            heads[word - 1] = rng.choice(order[:placed])
        yield words, heads


@pytest.mark.parametrize(("seed", "write"), list(enumerate(SOURCES)))
def test_random_trees_are_read_and_survive_every_output_format(seed, write, saved, convert, tmp_path):
    parses = list(random_parses(seed))
    path = write(parses, saved)
    rows = convert(path)
    assert [row["tree"] for row in rows] == [tree_of(*parse) for parse in parses] == load_relations(path)["tree"][:]
    for extension in ("jsonl", "csv", "tsv", "xlsx"):
        convert(path, "--output", tmp_path / f"out.{extension}")
        assert convert(tmp_path / f"out.{extension}") == rows


@pytest.mark.parametrize("write", SOURCES)
@pytest.mark.parametrize(
    ("heads", "cause"), [([2, 1, 0], "cycle"), ([2, 0, 4], "has the head 4"), ([2, 0], None)], ids=str
)
def test_a_bad_tree_is_a_bad_row(write, heads, cause, saved, convert, refusal):
    path = write([(["a", "b"], [0, 1]), (WORDS, heads)], saved)
    error = refusal(path)
    assert f"{path}:{7 if write is in_conllu else 2}: " in error
    assert cause in error if cause else "'fire'" in error or "has 2 words, but the text has 3" in error
    assert [row["text"] for row in convert(path, "--skip_invalid")] == ["a b"]


@pytest.mark.parametrize("own", ["oak", "(S (NP Smoke))", "[[", 3, None, "", [], ["oak"], [[1, 2]], [[0.5, 1, 2]], {}])
def test_a_column_called_tree_may_hold_something_else(own, saved, convert):
    assert convert(saved("own", [ROW | {"tree": own, "Tree": own, "heads": [1]}])) == convert(saved("plain", [ROW]))


def test_a_tree_that_is_cut_off_in_its_cell_is_refused(saved, refusal):
    assert "the tree should be a list" in refusal(saved("rows", [ROW | {"tree": json.dumps(TREE)[:-4]}]))


@pytest.mark.parametrize(
    ("trees", "message"),
    [
        ("", "rows:1: no tree is left"),
        (edges([2, 0, 2]) * 2, "rows.dep:5: no row is left"),
        ("0 2\n2 1\n2 1\n", "rows.dep:3: word 1 has a second head"),
        ("0 2\n2 1\n2 4\n", "rows.dep:1: word 3 of the tree has no head"),
        ("0 2\nnsubj(2, 1)\n", "rows.dep:2: expected the numbers"),
    ],
)
def test_faults_of_a_dep_file(trees, message, saved, refusal):
    saved("rows.dep", trees)
    assert message in refusal(saved("rows", [ROW]))


def test_a_file_of_trees_is_an_input_and_the_only_one(saved, refusal):
    path, trees = saved("rows", [ROW]), saved("rows.dep", edges([2, 0, 2]))
    assert "would replace an input" in refusal(path, "--output", trees)
    saved("rows.conllu", sentence(WORDS, [2, 0, 2]))
    assert "could each hold its trees" in refusal(path)


def test_a_text_may_span_sentences_and_have_its_own_spaces(saved, convert):
    saved("rows.conllu", sentence(["乙", "来"], [2, 0]) + sentence(["甲", "走", "。"], [2, 0, 2]))
    (row,) = convert(saved("rows", [{"text": "甲走。 乙来", "head": "甲", "tail": "乙"}]))
    assert row["tree"] == [[0, 1, 2], [1, 2, 0], [2, 3, 2], [4, 5, 5], [5, 6, 0]]


def test_multiword_tokens_and_empty_nodes(saved, convert):
    words = word_lines(
        *[(1, "Smoke", 4), ("2-3", "don't", "_"), (2, "do", 4), (3, "n't", 4), (4, "come", 0), ("4.1", "is", "_")],
        *[("5-6", "du", "_"), (5, "de", 7), (6, "le", 4), (7, "fire", 6)],
    )
    (row,) = convert(saved("rows", PAIR + words))
    assert row["text"] == "Smoke don't come du fire"
    assert row["tree"] == [[0, 5, 4], [6, 8, 4], [8, 11, 4], [12, 16, 0], [17, 19, 4], [20, 24, 5]]


def test_conllu_that_is_only_tokenised_has_no_tree(saved, convert):
    assert convert(saved("rows", f"{PAIR}# relation = r\n{sentence(WORDS, '___')}")) == convert(saved("plain", [ROW]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (sentence(WORDS, [2, 0, 2]), "rows:1: the sentence names no head or tail"),
        (PAIR * 2 + sentence(WORDS, [2, 0, 2]), "rows:3: a second 'head'"),
        (PAIR + sentence(WORDS, [2, 0, 2]).replace("\t_", "", 1), "rows:3: expected a word's number"),
        (PAIR + sentence(WORDS, [2, 0, 2])[:-1] * 2, "not numbered 1, 2, 3"),
    ],
)
def test_faults_of_conllu(content, message, saved, refusal):
    assert message in refusal(saved("rows", content))


def test_a_numbered_table_of_ten_columns_is_not_conllu(saved, convert):
    table = "#\ttext\thead\ttail\trelation\ta\tb\tc\td\te\n" + "\t".join(["1", *ROW.values(), *"12345"])
    assert convert(saved("rows", table)) == convert(saved("plain", [ROW]))


def test_the_public_chinese_treebank(public_data, saved, convert):
    treebank = (public_data / "UD-GSDSimp/zh_gsdsimp-ud-test.conllu").read_text("utf-8")
    texts = [line.removeprefix("# text = ") for line in treebank.splitlines() if line.startswith("# text = ")]
    saved("rows.conllu", treebank)
    rows = convert(
        saved("rows", [{"text": text, "head": [0, 1], "tail": [len(text) - 1, len(text)]} for text in texts])
    )
    cells = [line.split("\t") for line in treebank.splitlines() if line[:1].isdigit()]
    read = [(row["text"][start:end], head) for row in rows for start, end, head in row["tree"]]
    assert read == [(row[1], int(row[6])) for row in cells]
