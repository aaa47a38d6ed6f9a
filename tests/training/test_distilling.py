import json
import random

import pytest
import torch
from support import SAMPLE, read_jsonl, write_jsonl

import lattice_re
from lattice_re.training.augmentation import altered_copies
from lattice_re.training.held_out import HeldOut
from lattice_re.training.relation_batches import Pair, encode_pairs, gold_labels
from lattice_re.training.teacher_outputs import TeacherOutputs

ROWS = {split: read_jsonl(path.read_text(encoding="utf-8")) for split, path in SAMPLE.items()}


@pytest.fixture
def distil(cli, quick, trained, tmp_path):
    def run(*flags, name="student", teacher=trained):
        data = ["--dataset_name", "sample", "--output_dir", tmp_path / name]
        return cli("train", *data, "--teacher", teacher, *quick, *flags)

    return run


def test_a_student_learns_from_the_teacher_what_its_few_labels_cannot_teach(distil, cli, quick, tmp_path):
    few = [
        next(row for row in ROWS["train"] if row["relation"] == x) for x in {y["relation"]: 0 for y in ROWS["train"]}
    ]
    bare = [{key: row[key] for key in ("text", "head", "tail")} for row in ROWS["train"]]
    flags = ["--train_file", write_jsonl(tmp_path / "few.jsonl", few), "--config_overrides", "hidden_size=32"]
    flags += ["--max_steps", "150", "--learning_rate", "0.01", "--eval_steps", "150"]
    alone = cli("train", "--dataset_name", "sample", "--output_dir", tmp_path / "alone", *quick, *flags)
    taught = distil(*flags, "--unlabelled_file", write_jsonl(tmp_path / "bare.jsonl", bare), "--augment", "0")
    alone_f1, taught_f1 = (json.loads(done.out)["validation"]["f1"] for done in (alone, taught))
    assert taught_f1 > max(0.8, alone_f1 + 0.2)


def test_held_out_sentences_leave_the_extra_text_and_are_counted(distil, tmp_path):
    names = [ROWS["train"][0][role]["text"] for role in ("head", "tail")]
    # One copy is punctuated otherwise, and the run does not predict the test split, so it has no other use for it.
    held_out = [
        f"{names[0]}和{names[1]}龘龘称{ROWS[split][-1]['text'].replace('，', ',')}" for split in ("validation", "test")
    ]
    (tmp_path / "news.txt").write_text("\n".join([*held_out, f"{names[0]}麤麤{names[1]}。"]), encoding="utf-8")
    done = distil("--unlabelled_text", tmp_path / "news.txt", "--augment", "0", "--max_eval_samples", "1")
    assert "left out 2 unlabelled sentences" in done.err
    assert "2 unlabelled and 0 altered" in done.err
    characters = lattice_re.load_pipeline(tmp_path / "student").tokenizer.vocabulary.characters
    assert "麤" in characters
    assert "龘" not in characters
    assert str(tmp_path) not in (tmp_path / "student/README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "overlaps"),
    [
        ("母亲１２岁时，姥姥去世了！", True),
        ("那一年，母親12岁时姥姥去世了，家里很穷。", True),
        ("他们说的是：山谷里的幽兰本来就没有人认", True),
        ("他说。", True),
        ("他说山谷里的幽兰很香。", False),
        ("……", False),
    ],
)
def test_overlap_ignores_cutting_punctuation_and_numbers(text, overlaps):
    held_out = HeldOut(["母亲<N>岁时姥姥去世了", "山谷里的幽兰本来就没有人认识，只因为香气才被采走。他说。……"])
    assert held_out.overlaps(text) == overlaps


def test_the_cache_serves_only_the_same_teacher_and_changes_nothing(distil, tmp_path):
    cache = tmp_path / "cache"
    distil("--augment", "1", name="plain")
    distil("--augment", "1", "--teacher_cache", cache, name="first")
    files = {file: file.stat().st_mtime_ns for file in cache.iterdir()}
    distil("--augment", "1", "--teacher_cache", cache, name="second")
    assert {file: file.stat().st_mtime_ns for file in cache.iterdir()} == files
    assert len({(tmp_path / name / "model.safetensors").read_bytes() for name in ("plain", "first", "second")}) == 1
    distil("--augment", "1", "--teacher_cache", cache, name="third", teacher=tmp_path / "first")
    assert len(list(cache.iterdir())) == 2 * len(files)


def test_kept_outputs_are_each_pairs_own(trained):
    pipe, pairs = lattice_re.load_pipeline(trained), list(gold_labels(lattice_re.load_dataset("sample")["test"]))
    random.Random(0).shuffle(pairs)
    outputs = TeacherOutputs(pipe, pairs, None)
    kept = outputs(pairs)
    for pair, logits, (start, end) in zip(pairs[:20], kept["logits"], kept["spans"], strict=False):
        with torch.no_grad():
            alone = pipe.model(**encode_pairs(pipe.tokenizer, [pair]), output_hidden_states=True)
        torch.testing.assert_close(logits, alone.logits[0], atol=1e-4, rtol=1e-4)
        expected = outputs.project(alone.hidden_states[-1][0])
        torch.testing.assert_close(kept["states"][start:end].float(), expected, atol=0.02, rtol=0.01)


def test_base_starts_from_half_of_a_teachers_backbone(distil, cli, quick, encoder, tmp_path):
    cli("train", "--dataset_name", "sample", "--output_dir", tmp_path / "large", "--backbone", encoder, *quick)
    assert distil("--preset", "base", "--augment", "1", teacher=tmp_path / "large").code == 0
    assert lattice_re.load_pipeline(tmp_path / "student").model.config.encoder_config["num_hidden_layers"] == 1


def test_a_teacher_that_does_not_fit_is_refused(distil, cli, saved, tmp_path):
    assert "same labels" in distil(teacher=saved["lan"]).error()
    assert "not a relation classifier" in distil(teacher=saved["tagger"]).error()
    assert "problem_type" in distil("--config_overrides", "problem_type=multi_label_classification").error()
    (tmp_path / "a.txt").write_text("没有名字。", encoding="utf-8")
    assert "gives no pair" in distil("--unlabelled_text", tmp_path / "a.txt").error()
    lone = cli("train", "--dataset_name", "sample", "--output_dir", tmp_path / "x", "--unlabelled_text", "a.txt")
    assert "needs --teacher" in lone.error()


@pytest.mark.parametrize("seed", range(20))
def test_altered_copies_keep_whole_names_and_directions(seed):
    rng, pairs = random.Random(seed), []
    for _ in range(10):
        text = "".join(rng.choices("甲乙丙丁戊己", k=rng.randint(2, 20)))
        head, tail = (tuple(sorted(rng.sample(range(len(text) + 1), 2))) for _ in range(2))
        pairs += dict.fromkeys([Pair(text, head, tail), Pair(text, tail, head)][: rng.randint(1, 2)])
    names = {pair.text[slice(*span)] for pair in pairs for span in pair[1:3]}
    names |= {pair.text[min(pair[1:3])[0] : max(pair.head[1], pair.tail[1])] for pair in pairs}
    copies = altered_copies(pairs, str(seed))
    assert [copy.head <= copy.tail for copy in copies] == [pair.head <= pair.tail for pair in pairs]
    assert all(copy.text[slice(*span)] in names for copy in copies for span in copy[1:3])
    assert copies != pairs
