"""SemEval's and TACRED's formats. The rows are invented and model-labelled."""

import json
import random

import pytest

from lattice_re import load_relations
from lattice_re.data import named
from lattice_re.data.reading import read_rows
from lattice_re.training.arguments import DataArguments
from lattice_re.training.splits import arrange_splits

SEMEVAL = (
    '1\t"The <e1>smoke</e1> came from a "cold" <e2>camp fire</e2>."\nCause-Effect(e2,e1)\nComment: see <e1>\n\n'
    '2\t"A <e2>cat</e2> saw a <e1>cat</e1>."\nOther\nComment:\n\n'
)
READ = [
    {
        "text": 'The smoke came from a "cold" camp fire.',
        "head": {"text": "smoke", "start": 4, "end": 9},
        "tail": {"text": "camp fire", "start": 29, "end": 38},
        "relation": "Cause-Effect(e2,e1)",
    },
    {
        "text": "A cat saw a cat.",
        "head": {"text": "cat", "start": 12, "end": 15},
        "tail": {"text": "cat", "start": 2, "end": 5},
        "relation": "Other",
    },
]
TACRED = {
    "token": ["Mira", "Holt", "-LRB-", "41", "-RRB-", "presides"],
    "relation": "per:age",
    **{"subj_start": 0, "subj_end": 1, "subj_type": "PERSON", "obj_start": 3, "obj_end": 3, "obj_type": "NUMBER"},
    "stanford_head": [2, 6, 4, 2, 4, 0],
}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\n"),
        ("\n", "\r\n"),
        ("\n", "\t\n"),
        ("\n\n", "\n"),
        ("\t", "    "),
        ("Comment:\n", ""),
        ("1\t", "Training data\n\n1\t"),
        ("Cause-Effect(e2,e1)", '"Cause-Effect(e2,e1)"'),
    ],
)
def test_semeval_as_people_save_it(old, new, saved, convert):
    assert convert(saved("rows", SEMEVAL.replace(old, new))) == READ


def test_semeval_without_labels_keeps_its_numbers(saved):
    rows = list(read_rows(saved("rows", "".join(line for line in SEMEVAL.splitlines(True) if "\t" in line))))
    assert [(row.columns["id"], row.example.text, row.example.relation) for row in rows] == [
        ("1", READ[0]["text"], None),
        ("2", READ[1]["text"], None),
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("</e2> saw", " saw", "needs one <e1>"),
        ("<e1>cat</e1>", "</e1>cat<e1>", "nothing is between <e1>"),
        ('cat</e1>."', "cat</e1>", "no closing quote"),
        ('2\t"A', '"A', "expected a number"),
    ],
)
def test_a_bad_semeval_sentence_costs_only_itself(old, new, cause, saved, convert, refusal):
    path = saved("rows", SEMEVAL.replace(old, new))
    assert "rows:5: " in refusal(path)
    assert cause in refusal(path)
    assert convert(path, "--skip_invalid") == READ[:1]


@pytest.mark.parametrize("seed", range(3))
def test_markers_that_are_tokens_give_their_words(seed, saved, convert):
    rng, lines, expected = random.Random(seed), [], []
    for _ in range(40):
        words = rng.choices(["a", "a", "12", '"', "<", "é", "it's"], k=rng.randint(4, 9))
        cuts = sorted(rng.sample(range(len(words) + 1), 4))
        spans, marked = rng.sample([cuts[:2], cuts[2:]], 2), list(words)
        for tag, (first, after) in zip(("e1", "e2"), spans, strict=True):
            marked[first] = f"<{tag}> {marked[first]}"
            marked[after - 1] += f" </{tag}>"
        names = [" ".join(words[first:after]) for first, after in spans]
        lines.append("\t".join([*names, "other", " ".join(marked)]) + "\n")
        expected.append((" ".join(words), names, [sum(len(word) + 1 for word in words[:first]) for first, _ in spans]))
    rows = convert(saved("train.txt", "".join(lines)))
    assert [
        (row["text"], *([row[role][key] for role in ("head", "tail")] for key in ("text", "start"))) for row in rows
    ] == expected


def test_a_name_must_be_the_one_that_is_marked(saved, refusal):
    assert "but <e1> marks 'cat'" in refusal(saved("rows", "dog\tmat\tother\ta <e1> cat </e1> on a <e2> mat </e2>\n"))


def test_a_table_with_a_header_keeps_markers_as_text(saved, convert):
    (row,) = convert(saved("rows.tsv", "id\ttext\thead\ttail\n1\t<e1>cat</e1> on <e2>mat</e2>\tcat\tmat\n"))
    assert row["text"] == "<e1>cat</e1> on <e2>mat</e2>"


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"stanford_head": ["2", "6", "4", "2", "4", "0"]},
        {"stanford_head": [1, 5, 3, 1, 3, -1], "subj_end": 2, "obj_end": 4},
        {"text": "Mira Holt (41) presides"},
    ],
)
def test_tacred(change, saved, convert):
    assert convert(saved("train.json", json.dumps([TACRED | change])), "--entity_types") == [
        {
            "text": "Mira Holt ( 41 ) presides",
            "head": {"text": "Mira Holt", "start": 0, "end": 9, "type": "PERSON"},
            "tail": {"text": "41", "start": 12, "end": 14, "type": "NUMBER"},
            "relation": "per:age",
            "tree": [[0, 4, 2], [5, 9, 6], [10, 11, 4], [12, 14, 2], [15, 16, 4], [17, 25, 0]],
        }
    ]


def test_tacred_without_heads_has_no_tree(saved, convert):
    (row,) = convert(saved("train.json", [TACRED | {"stanford_head": []}]))
    assert (row["head"]["text"], "tree" in row) == ("Mira Holt", False)


def test_rows_that_name_their_entities_keep_exclusive_ends(saved, convert):
    (row,) = convert(saved("rows.jsonl", [TACRED | {"subj": "Mira", "obj": "41", "obj_end": 4}]))
    assert (row["head"]["text"], row["tail"]["text"]) == ("Mira", "41")


def test_semeval_is_found_in_its_published_folders_and_split_as_training_splits_it(saved, tmp_path):
    rows = "".join(f'{n}\t"<e1>Cat</e1> {n} saw a <e2>dog</e2>."\nOther\n\n' for n in range(50))
    train = saved("SemEval2010_task8_training/TRAIN_FILE.TXT", rows)
    saved("SemEval2010_task8_testing_keys/TEST_FILE_FULL.TXT", SEMEVAL)
    loaded = named.load_dataset("semeval", tmp_path)
    assert list(loaded.num_rows.items()) == [("train", 45), ("validation", 5), ("test", 2)]
    in_training = arrange_splits({"train": load_relations(train)}, DataArguments())
    assert loaded["validation"]["source"][:] == in_training["validation"]["source"][:]


def test_the_public_semeval_files_agree_with_their_tokenised_copy(public_data, caplog):
    def facts(row):
        example = row.example
        return example.relation.lower(), *("".join(entity.text.split()) for entity in (example.head, example.tail))

    files = named.named_files("semeval", public_data)
    assert "differs" not in caplog.text
    parsed = list(read_rows(public_data / "SemEval2010/parsed/test.txt"))
    assert len(parsed) == 2717
    assert all(row.example.tree for row in parsed)
    assert list(map(facts, parsed)) == list(map(facts, read_rows(files["test"])))
