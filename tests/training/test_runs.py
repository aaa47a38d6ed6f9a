import io
import json

import pytest
import torch
from safetensors.torch import load_file
from support import SAMPLE, read_jsonl, write_jsonl

import lattice_re
from lattice_re.training.relation_task import RelationTask
from lattice_re.training.sampling import GroupedSampler
from lattice_re.training.trainer import LatticeTrainer
from lattice_re.training.weight_average import WeightAverage

DATA = ["--dataset_name", "sample"]


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


def interrupt_at(monkeypatch, step):
    training_step = LatticeTrainer.training_step

    def interrupted(self, *args):
        if self.state.global_step == step:
            raise KeyboardInterrupt
        return training_step(self, *args)

    monkeypatch.setattr(LatticeTrainer, "training_step", interrupted)


def test_the_sample_is_learnt_and_the_run_leaves_its_results(trained):
    metrics = json.loads((trained / "metrics.json").read_bytes())
    predictions = read_jsonl((trained / "predictions.jsonl").read_text(encoding="utf-8"))
    assert metrics["test"]["f1"] > 0.85
    assert sum(row["label"] == row["relation"] for row in predictions) / 80 == metrics["test"]["accuracy"]
    assert (trained / "training.png").read_bytes().startswith(b"\x89PNG")
    assert not [path for path in trained.iterdir() if path.is_dir() or path.suffix in (".bin", ".pt", ".txt")]


@pytest.mark.parametrize("model_type", ["lan", "aglstm"])
def test_a_seed_fixes_the_result(cli, quick, tmp_path, model_type):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        outcome = cli(
            "train", *DATA, *quick, "--model_type", model_type, "--seed", seed, "--output_dir", tmp_path / name
        )
        assert json.loads(outcome.out).keys() == {"train", "validation"}
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")


def test_a_loaders_workers_change_no_weight(cli, quick, trained, tmp_path):
    for workers in ("0", "1"):
        flags = ["--teacher", trained, "--augment", 1, "--dataloader_num_workers", workers]
        cli("train", *DATA, *quick, *flags, "--num_train_epochs", 2, "--output_dir", tmp_path / workers)
    assert weights(tmp_path / "0") == weights(tmp_path / "1")


@pytest.mark.parametrize("saving", [[], ["--eval_strategy", "steps", "--eval_steps", "10"]], ids=["epoch", "steps"])
def test_an_interrupted_run_resumes_to_the_same_weights(cli, quick, tmp_path, monkeypatch, saving):
    command = ["train", *DATA, *quick, *saving, "--num_train_epochs", 3, "--output_dir"]
    cli(*command, tmp_path / "whole")
    with monkeypatch.context() as patch:
        interrupt_at(patch, 28)
        assert cli(*command, tmp_path / "broken").code == 130
    (tmp_path / "broken/checkpoint-27").mkdir()  # as a kill during a save leaves it
    assert "unfinished run with other settings" in cli(*command, tmp_path / "broken", "--seed", 7).error()
    assert (
        f"resuming from {tmp_path}/broken/checkpoint-{20 if saving else 26}" in cli(*command, tmp_path / "broken").err
    )
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")


@pytest.mark.parametrize("flags", [[], ["--save_strategy", "no"]])
def test_the_best_epoch_is_kept_and_ties_go_to_the_later(cli, quick, tmp_path, monkeypatch, flags):
    evaluate, scores, states = LatticeTrainer.evaluate, iter([0.5, 0.5, 0.2]), []

    def scripted(self, *args, **kwargs):
        states.append({name: value.clone() for name, value in self.average.model.state_dict().items()})
        return evaluate(self) | {"eval_f1": next(scores)}

    monkeypatch.setattr(LatticeTrainer, "evaluate", scripted)
    cli("train", *DATA, *quick, *flags, "--num_train_epochs", 3, "--output_dir", tmp_path)
    torch.testing.assert_close(load_file(tmp_path / "model.safetensors"), states[1], atol=0, rtol=0)


def test_a_finished_run_is_replaced_only_when_asked_and_only_by_a_finished_one(cli, quick, tmp_path, monkeypatch):
    command = ["train", *DATA, *quick, "--output_dir", tmp_path]
    cli(*command, "--do_train", "--do_predict")
    first = weights(tmp_path)
    assert "--overwrite_output_dir" in cli(*command).error()
    with monkeypatch.context() as patch:
        interrupt_at(patch, 3)
        cli(*command, "--seed", 1, "--overwrite_output_dir")
    assert "--overwrite_output_dir" in cli(*command, "--seed", 2).error()
    assert weights(tmp_path) == first
    assert cli(*command, "--seed", 1, "--overwrite_output_dir").code == 0
    assert weights(tmp_path) != first
    assert not (tmp_path / "predictions.jsonl").exists()


def test_the_users_own_files_are_never_replaced(cli, quick, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert "README.md" in cli("train", *DATA, *quick, "--output_dir", tmp_path).error()
    file = tmp_path / "predictions.jsonl"
    file.write_bytes(SAMPLE["train"].read_bytes())
    outcome = cli("train", "--train_file", file, "--output_dir", tmp_path, "--overwrite_output_dir")
    assert "would replace this input" in outcome.error()


def test_one_file_is_enough(cli, quick, tmp_path):
    errors = cli("train", "--train_file", SAMPLE["train"], *quick, "--output_dir", tmp_path).err
    for line in (
        "train: 360 rows, 7 labels",
        "validation: 40 rows",
        "train and validation: 0",
        "no-relation label: NA",
    ):
        assert line in errors
    config = json.loads((tmp_path / "config.json").read_bytes())
    assert (config["no_relation_label"], config["related_types"]) == ("NA", [["ORG", "ORG"]])


def test_only_training_text_shapes_the_vocabulary(cli, quick, tmp_path):
    held_out = write_jsonl(
        tmp_path / "rows.jsonl", [{"text": "鼹鼠亿元", "head": "鼹", "tail": "鼠", "relation": "NA"}]
    )
    files = ["--validation_file", held_out, "--test_file", held_out]
    assert cli("train", *DATA, *files, *quick, "--output_dir", tmp_path / "run").code == 0
    assert "鼹" not in json.loads((tmp_path / "run/lattice_vocab.json").read_bytes())["characters"]


def test_shared_sentences_can_be_dropped(cli, quick, tmp_path):
    held_out = write_jsonl(tmp_path / "rows.jsonl", read_jsonl(SAMPLE["train"].read_text(encoding="utf-8"))[:1])
    outcome = cli(
        "train", *DATA, "--test_file", held_out, "--drop_shared_sentences", *quick, "--output_dir", tmp_path / "a"
    )
    assert json.loads(outcome.out)["train"]["rows"] == 398


def test_flags_override_a_recipe(cli, quick, tmp_path):
    recipe = (
        "model_type: aglstm\ndataset_name: sample\nlearning_rate: 1e-3\nnum_train_epochs: 9\nno_relation_label: NA\n"
    )
    (tmp_path / "recipe.yaml").write_text(recipe)
    outcome = cli("train", tmp_path / "recipe.yaml", *quick, "--output_dir", tmp_path / "run")
    assert json.loads(outcome.out)["train"]["epochs"] == 1
    assert json.loads((tmp_path / "run/config.json").read_bytes())["model_type"] == "aglstm"
    (tmp_path / "recipe.yaml").write_text("learning_rat: 1")
    assert "recipe.yaml: 'learning_rat' is not a training flag" in cli("train", tmp_path / "recipe.yaml").error()


def test_a_checkpoint_is_evaluated_without_training(cli, trained, tmp_path):
    outcome = cli(
        "train", *DATA, "--model_name_or_path", trained, "--do_eval", "--do_predict", "--output_dir", tmp_path
    )
    assert json.loads(outcome.out)["test"]["f1"] == json.loads((trained / "metrics.json").read_bytes())["test"]["f1"]
    assert {path.name for path in tmp_path.iterdir()} == {"metrics.json", "predictions.jsonl"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--train_file", "absent.jsonl"], "absent.jsonl: no such file"),
        ([], "pass --train_file or --dataset_name"),
        (["--dataset_name", "finer"], "choose from finre"),
        ([*DATA, "--model_type", "bert"], "choose from lan, aglstm"),
        ([*DATA, "--config_overrides", "width=3"], "no field 'width'"),
        ([*DATA, "--config_overrides", "hidden_size=wide"], "hidden_size takes a value like"),
        ([*DATA, "--config_overrides", "hidden_size=30"], "multiple of"),
        ([*DATA, "--config_overrides", "dropout=2"], "dropout must be"),
        ([*DATA, "--config_overrides", "num_attention_heads=0"], "num_attention_heads must be"),
        ([*DATA, "--max_seq_length", "3"], "sample_train.jsonl:1: the two entities take"),
        ([*DATA, "--metric_for_best_model", "bleu"], "--metric_for_best_model"),
        ([*DATA, "--gradient_checkpointing"], "not supported"),
        ([*DATA, "--seed", "-1"], "cannot be negative"),
        ([*DATA, "--swap_mentions", "0.5"], "does not apply to --task re"),
        ([*DATA, "--task", "ner", "--label_smoothing_factor", "0.1"], "does not apply to --task ner"),
        ([*DATA, "--do_eval"], "--model_name_or_path"),
        ([*DATA, "--epochs", "2"], "unrecognized arguments"),
    ],
)
def test_bad_flags_get_one_line_and_leave_nothing(cli, quick, tmp_path, flags, message):
    assert message in cli("train", *quick, *flags, "--output_dir", tmp_path / "run").error()
    assert not (tmp_path / "run").exists()


def test_an_unknown_validation_label_stops_the_run_with_its_line(cli, quick, tmp_path):
    rows = [{"text": "甲和乙", "head": "甲", "tail": "乙", "relation": label} for label in ("NA", "收构")]
    command = ["train", *DATA, *quick, "--validation_file", write_jsonl(tmp_path / "dev.jsonl", rows)]
    assert "dev.jsonl:2: unknown label '收构'" in cli(*command, "--output_dir", tmp_path / "run").error()
    assert "skipped" in cli(*command, "--output_dir", tmp_path / "run", "--skip_invalid").err


def test_a_run_draws_a_part_of_the_negatives(cli, quick, tmp_path):
    errors = cli("train", *DATA, *quick, "--max_negative_ratio", 0.1, "--output_dir", tmp_path).err
    assert "each epoch draws 352 of the rows" in errors and "to the no-relation logit" in errors


def test_a_model_that_relates_too_much_is_corrected_on_validation(trained):
    pipe, task, rows = (
        lattice_re.load_pipeline(trained),
        RelationTask(),
        lattice_re.load_relations(SAMPLE["validation"]),
    )
    sound = task.score(pipe, rows)["f1"]
    with torch.no_grad():
        pipe.model.relation_head.classifier.bias[pipe.model.config.label2id["NA"]] -= 6
    assert task.score(pipe, rows)["f1"] < sound - 0.05
    task.after_training(pipe, rows, GroupedSampler([1] * 3, range(3), 1, 0, [False, True, True], max_negative_ratio=1))
    assert task.score(pipe, rows)["f1"] >= sound


@pytest.mark.parametrize(
    "flags",
    [
        ["--bf16", "--word_classes", "--load_best_model_at_end"],
        ["--save_strategy", "steps", "--save_steps", "5", "--metric_for_best_model", "eval_macro_f1"],
        ["--eval_strategy", "no", "--remove_unused_columns", "false", "--gradient_accumulation_steps", "2"],
        ["--label_smoothing_factor", "0.2", "--train_sampling_strategy", "group_by_length", "--max_steps", "3"],
    ],
    ids=lambda flags: flags[0],
)
def test_standard_flags(cli, quick, tmp_path, flags):
    assert cli("train", *DATA, *quick, *flags, "--output_dir", tmp_path).code == 0
    smoothing = json.loads((tmp_path / "config.json").read_bytes())["label_smoothing"]
    assert smoothing == (0.2 if "--label_smoothing_factor" in flags else 0.1)


def test_a_checkpoint_is_neither_resumed_under_other_labels_nor_deleted_while_in_use(cli, quick, tmp_path):
    cli("train", *DATA, *quick, "--save_total_limit", 1, "--output_dir", tmp_path / "old")
    checkpoint, renamed = tmp_path / "old/checkpoint-13", tmp_path / "renamed.jsonl"
    renamed.write_bytes(SAMPLE["train"].read_bytes().replace(b'"NA"', '"负例"'.encode()))
    command = ["train", *quick, "--train_file", renamed, "--validation_file", renamed, "--output_dir"]
    assert "other labels" in cli(*command, tmp_path / "new", "--resume_from_checkpoint", checkpoint).error()
    again = [tmp_path / "old", "--overwrite_output_dir", "--model_name_or_path", checkpoint]
    assert "would replace this input" in cli(*command, *again).error()
    resumed = cli("train", *DATA, *quick, "--output_dir", tmp_path / "new", "--resume_from_checkpoint", checkpoint)
    assert resumed.code == 0 and weights(tmp_path / "new") == weights(tmp_path / "old")


def test_test_rows_may_come_from_standard_input_and_lack_some_labels(cli, quick, tmp_path, monkeypatch):
    rows = SAMPLE["test"].read_bytes().replace(b'"NA"', b'""')
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(rows)))
    outcome = cli("train", *DATA, *quick, "--test_file", "-", "--output_dir", tmp_path)
    assert "16 test rows have no label" in outcome.err and json.loads(outcome.out)["test"]["pairs"] == 64
    assert len((tmp_path / "predictions.jsonl").read_bytes().splitlines()) == 80


def test_a_diverged_model_is_not_saved(cli, quick, tmp_path):
    assert "diverged" in cli("train", *DATA, *quick, "--learning_rate", 1e30, "--output_dir", tmp_path).error()
    assert not (tmp_path / "model.safetensors").exists()


@pytest.mark.parametrize("averaged", [True, False])
def test_the_saved_weights_are_the_weighted_mean_of_the_steps(cli, quick, tmp_path, monkeypatch, averaged):
    on_step_end, steps, name = WeightAverage.on_step_end, [], "relation_head.classifier.weight"

    def recording(self, *args, model, **kwargs):
        steps.append(model.state_dict()[name].clone())
        on_step_end(self, *args, model=model, **kwargs)

    monkeypatch.setattr(WeightAverage, "on_step_end", recording)
    cli("train", *DATA, *quick, "--average_weights", averaged, "--output_dir", tmp_path)
    shares = [t * (t + 1) * (t + 2) for t in range(1, 14)] if averaged else [0] * 12 + [1]
    expected = sum(share * step for share, step in zip(shares, steps, strict=True)) / sum(shares)
    torch.testing.assert_close(load_file(tmp_path / "model.safetensors")[name], expected)
