import json
import random
from itertools import permutations

import numpy as np
import pytest
import spacy
import torch
from spacy.training import Example
from support import read_jsonl, run_python, write_jsonl

import lattice_re
from lattice_re.tokenization.dependency_trees import load_parser
from lattice_re.training.augmentation import altered_copies
from lattice_re.training.relation_batches import Pair

THINGS = ["smoke", "flood", "noise", "damage", "fire", "storm", "engine", "quake"]
VERBS = {"causes": "cause", "follows": "NA"}
SMALL = ["--model_type", "aglstm", "--config_overrides", "hidden_size=32", "--per_device_train_batch_size", "16"]


def row_of(head, verb, tail, heads=(2, 0, 2), relation=None):
    text = f"{head} {verb} {tail}"
    starts = [0, len(head) + 1, len(text) - len(tail)]
    tree = [[start, start + len(word), x] for start, word, x in zip(starts, text.split(), heads, strict=True)]
    return {"text": text, "head": head, "tail": tail, "relation": relation or VERBS[verb], "tree": tree}


def rows(count, seed=0):
    rng = random.Random(seed)
    return [row_of(head, rng.choice([*VERBS]), tail) for head, tail in (rng.sample(THINGS, 2) for _ in range(count))]


@pytest.fixture
def train(cli, tmp_path):
    def run(data, *flags, epochs=8, name="run"):
        file = write_jsonl(tmp_path / "train.jsonl", data)
        files = ["--train_file", file, "--validation_file", file, "--output_dir", tmp_path / name]
        return cli("train", *files, *SMALL, "--num_train_epochs", epochs, "--eval_steps", "0.5", *flags)

    return run


@pytest.fixture
def parser(tmp_path, monkeypatch):
    """A spaCy model that has learnt these sentences, installed as spaCy installs one."""
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    gold = {"heads": [1, 1, 1], "deps": ["nsubj", "ROOT", "obj"]}
    examples = [Example.from_dict(nlp.make_doc(row["text"]), gold) for row in rows(30)]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(12):
        nlp.update(examples, sgd=optimizer)
    (package := tmp_path / "site/en_toy").mkdir(parents=True)
    nlp.to_disk(package / "model")
    code = f"import spacy\ndef load(**options): return spacy.load({str(package / 'model')!r}, **options)"
    (package / "__init__.py").write_text(code, encoding="utf-8")
    (info := tmp_path / "site/en_toy-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: en_toy\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(spacy.util, "get_installed_models", lambda: ["en_toy"])
    yield "en_toy"
    load_parser.cache_clear()


def test_english_is_read_in_words_and_the_checkpoint_stands_alone(train, tmp_path):
    assert json.loads(train(rows(80)).out)["validation"]["f1"] == 1
    code = """
from transformers import pipeline
pipe = pipeline("relation-classification", model="run", trust_remote_code=True)
result = pipe({"text": "  Storm  CAUSES flood", "head": "Storm", "tail": "flood"})
print(pipe.tokenizer.tokenize("Storm causes"), result["label"], result["tail"]["start"])
"""
    printed = run_python("sys.modules['spacy'] = None" + code, cwd=tmp_path, bare=True)
    assert printed.strip() == "['storm', 'causes'] cause 16"


def test_a_word_that_only_the_vectors_know_acts_as_its_neighbour(train, tmp_path):
    rng = np.random.default_rng(0)
    vectors = {word: rng.normal(size=8) for word in [*THINGS, *VERBS]}
    vectors |= {"Triggers": vectors["causes"], "2nds": vectors["follows"], "rare": vectors["fire"]}
    (tmp_path / "glove.txt").write_text("".join(f"{w} {' '.join(map(str, v))}\n" for w, v in vectors.items()))
    assert train(rows(80), "--word_vectors", tmp_path / "glove.txt", "--max_vector_words", "12").code == 0
    pipe = lattice_re.load_pipeline(tmp_path / "run")
    asked = [row_of("fire", verb, "smoke", relation="?") for verb in ("triggers", "2nds", *VERBS)]
    results = pipe(asked)
    assert [result["label"] for result in results] == ["cause", "NA"] * 2
    assert results[0]["score"] == pytest.approx(results[2]["score"])
    assert "rare" not in pipe.tokenizer.get_vocab()
    going_on = ["--model_name_or_path", tmp_path / "run", "--word_vectors", tmp_path / "glove.txt"]
    assert train(rows(20), *going_on, epochs=1, name="more").code == 0
    grown = lattice_re.load_pipeline(tmp_path / "more")
    rare, fire = grown.model.get_input_embeddings().weight[grown.tokenizer("rare fire")["input_ids"]]
    assert torch.allclose(rare, fire, atol=1e-4)


@pytest.mark.parametrize("path_distances", ["true", "false"])
def test_labels_that_only_the_tree_tells_apart_are_learnt(train, cli, tmp_path, path_distances):
    shapes = {"cause": (2, 0, 2), "NA": (3, 3, 0)}
    data = [row_of(row["head"], "near", row["tail"], shapes[row["relation"]], row["relation"]) for row in rows(100)]
    flags = ["--trees", "data:CoreNLP", "--config_overrides", f"hidden_size=32,path_distances={path_distances}"]
    assert json.loads(train(data, *flags, epochs=30).out)["validation"]["f1"] > 0.9
    assert json.loads((tmp_path / "run/config.json").read_bytes())["tree_source"] == "data:CoreNLP"
    bare = write_jsonl(tmp_path / "bare.jsonl", [data[0], data[1] | {"tree": None}])
    assert "bare.jsonl:2: this model reads dependency trees" in cli("predict", tmp_path / "run", bare).error()
    with pytest.raises(ValueError, match="input 1: the tree has a cycle"):
        lattice_re.load_pipeline(tmp_path / "run")([data[0], row_of("fire", "causes", "smoke", (2, 3, 1))])


def test_a_model_with_a_parser_parses_for_itself_or_says_what_is_missing(train, cli, parser, tmp_path, monkeypatch):
    assert train(rows(60), "--trees", parser, epochs=2).code == 0
    pipe, [row] = lattice_re.load_pipeline(tmp_path / "run"), rows(1)
    assert pipe.tokenizer.trees([row["text"]]) == [tuple(map(tuple, row["tree"]))]
    other = row_of(*row["text"].split(), (0, 1, 1))
    file = write_jsonl(tmp_path / "new.jsonl", [row | {"tree": None}, other])
    first, second = read_jsonl(cli("predict", tmp_path / "run", file).out)
    assert first["score"] == second["score"] == pytest.approx(pipe(other)["score"])
    load_parser.cache_clear()
    monkeypatch.setattr(spacy.util, "get_installed_models", list)
    assert "python -m spacy download en_toy" in cli("predict", tmp_path / "run", file).error()


def test_going_on_keeps_the_tokens_and_the_trees(train, tmp_path):
    assert train(rows(20), "--trees", "data", epochs=1).code == 0
    more = [*rows(20), row_of("frost", "causes", "cracks")]
    assert train(more, "--model_name_or_path", tmp_path / "run", epochs=1, name="more").code == 0
    tokenizer = lattice_re.load_pipeline(tmp_path / "more").tokenizer
    assert tokenizer.needs_given_trees and "frost" in tokenizer.get_vocab()
    assert (
        "cannot change"
        in train(more, "--model_name_or_path", tmp_path / "run", "--tokens", "characters", name="x").error()
    )


def test_a_tagger_can_read_words(cli, tmp_path):
    texts = [{"text": x["text"], "entities": [{"start": 0, "end": len(x["head"]), "type": "X"}]} for x in rows(80)]
    flags = ["--task", "ner", "--tokens", "words", "--config_overrides", "hidden_size=16", "--num_train_epochs", "20"]
    file = write_jsonl(tmp_path / "train.jsonl", texts)
    assert cli("train", "--train_file", file, "--output_dir", tmp_path / "run", "--eval_steps", "0.5", *flags).code == 0
    [entity] = lattice_re.load_pipeline(tmp_path / "run")("  Storm follows flood")
    assert (entity["text"], entity["start"]) == ("Storm", 2)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--trees", "data", "--model_type", "lan"], "needs --model_type aglstm"),
        (["--trees", "xx_core_web_sm"], "not installed"),
        (["--tokens", "words", "--word_classes"], "needs --tokens characters"),
        (["--config_overrides", "use_lattice=true"], "words have no lattice"),
    ],
)
def test_flags_that_cannot_work_are_refused(train, flags, message):
    assert message in train(rows(8), *flags).error()


def test_training_rows_without_their_trees_are_refused(train):
    data = [*rows(9), rows(1)[0] | {"tree": None}]
    assert "train.jsonl:10: this model reads dependency trees" in train(data, "--trees", "data").error()


def test_the_trees_bias_falls_on_its_edges():
    tokenizer = lattice_re.build_word_tokenizer(["a"], tree_source="data")
    edges = lattice_re.create_model("aglstm", tokenizer, "ab").model.graphs.tree_edges
    torch.nn.init.normal_(edges.biases)
    words, heads = [1, 2, 2, 2, 3, 0, 0], {1: 2, 2: 0, 3: 2}
    links = tokenizer(
        ["a a-a a", "a"],
        trees=[[[0, 1, 2], [2, 5, 0], [6, 7, 2]], [[0, 1, 0]]],
        padding="max_length",
        max_length=7,
        return_tensors="pt",
    )
    bias = edges(links["tree_links"])[0]
    for i, source in enumerate(words):
        for j, target in enumerate(words):
            kinds = [heads[source] == target, heads[target] == source, source == target] if source and target else []
            expected = 3 * (1 + edges.biases[kinds.index(True)]) if any(kinds) else torch.zeros(4)
            assert torch.allclose(bias[:, i, j], expected)


def test_labels_that_name_their_direction_follow_the_head(train, tmp_path):
    """As in SemEval, the head always comes first in training. The test rows hold a placeholder label."""
    labels = {"cause": "Cause-Effect(e1,e2)", "NA": "Other"}
    data = [row | {"relation": labels[row["relation"]]} for row in rows(80)]
    test_file = write_jsonl(tmp_path / "test.jsonl", [data[0] | {"relation": "Other"}])
    assert json.loads(train(data, "--test_file", test_file).out)["validation"]["official_f1"] == 1
    pipe, text = lattice_re.load_pipeline(tmp_path / "run"), "storm causes\r\nflood"
    forward, backward = pipe([{"text": text, "head": a, "tail": b} for a, b in permutations(["storm", "flood"])])
    assert (forward["label"], backward["label"]) == ("Cause-Effect(e1,e2)", "Cause-Effect(e2,e1)")
    assert forward["score"] == pytest.approx(backward["score"])
    extractor = lattice_re.Extractor(THINGS, pipe)
    [triple] = extractor(text)
    assert (triple["head"]["text"], triple["label"]) == ("storm", "Cause-Effect(e1,e2)")
    assert list(extractor.stream([(None, iter(text))])) == [triple]


def test_an_entity_of_white_space_is_a_bad_row(train, cli, tmp_path):
    assert train(rows(20), epochs=1).code == 0
    file = write_jsonl(tmp_path / "new.jsonl", [{"text": "a b c", "head": {"start": 1, "end": 2}, "tail": "c"}])
    assert "new.jsonl:1: the entity at offsets (1, 2) is only" in cli("predict", tmp_path / "run", file).error()


def test_altered_copies_keep_words_whole():
    texts = ["the party liked art from the old port town .", "our cart took rum to a forum last week ."]
    pairs = [Pair(texts[0], (16, 19), (33, 37)), Pair(texts[1], (14, 17), (23, 28))]
    copies = [copy.text for seed in range(100) for copy in altered_copies(pairs, str(seed), by_word=True)]
    assert set(" ".join(copies).split(" ")) == set(" ".join(texts).split())
    assert min(len(text.split()) for text in copies) < 8


def test_a_backbones_checkpoint_lists_no_training_words(train, encoder, tmp_path):
    assert train(rows(20), "--backbone", encoder, epochs=1).code == 0
    assert "smoke" not in (tmp_path / "run/lattice_vocab.json").read_text(encoding="utf-8")
    assert lattice_re.load_pipeline(tmp_path / "run").tokenizer.by_word
