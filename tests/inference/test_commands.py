import json
import subprocess
import sysconfig
from pathlib import Path

import pytest
from openpyxl import load_workbook
from support import PAIRS, ROOT, SAMPLE, read_jsonl, write_jsonl

import lattice_re

INPUTS = ROOT / "tests/data/inputs"


@pytest.mark.parametrize("file", sorted((INPUTS / "good").iterdir()), ids=lambda path: path.name)
def test_every_format_gets_the_same_predictions(cli, saved, file):
    expected = read_jsonl((INPUTS / "expected.jsonl").read_text(encoding="utf-8"))
    results = lattice_re.load_pipeline(saved["lan"])(expected)
    rows = read_jsonl(cli("predict", saved["lan"], file).out)
    assert [row["relation"] for row in rows] == [row["relation"] for row in expected]
    assert [(row["label"], row["score"]) for row in rows] == [(x["label"], x["score"]) for x in results]


@pytest.mark.parametrize("command", ["predict", "evaluate"])
@pytest.mark.parametrize("file", sorted((INPUTS / "bad").iterdir()), ids=lambda path: path.name)
def test_bad_files_get_their_line_and_leave_no_output(cli, trained, tmp_path, command, file):
    assert f"{file}:" in cli(command, trained, file, "--output", tmp_path / "out.json").error()
    assert not list(tmp_path.iterdir())


def test_the_command_prints_nothing_but_its_results_even_at_exit(saved):
    command = [Path(sysconfig.get_path("scripts"), "lattice-re"), "predict", saved["lan"], SAMPLE["test"]]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert (len(read_jsonl(done.stdout)), done.stderr) == (80, "")


def test_columns_are_kept_and_a_bad_row_keeps_its_place(cli, saved, tmp_path):
    too_long = {"text": "甲" * 300 + "乙", "head": "甲" * 300, "tail": "乙"}
    rows = [PAIRS[0] | {"id": "007", "score": "=1+1"}, PAIRS[0] | {"head": "没有"}, too_long, PAIRS[3]]
    command = ["predict", saved["lan"], write_jsonl(tmp_path / "in.jsonl", rows), "--skip_invalid"]
    first, absent, long, last = read_jsonl(cli(*command).out)
    assert (first["id"], first["input_score"], first["head"]) == ("007", "=1+1", "青禾科技")
    assert "not in the text" in absent["error"] and "maximum length" in long["error"] and "label" not in absent
    assert last["score"] == pytest.approx(lattice_re.load_pipeline(saved["lan"])(PAIRS[3])["score"], abs=1e-5)
    cli(*command, "--output", tmp_path / "out.xlsx")
    cells = [cell for row in load_workbook(tmp_path / "out.xlsx").active for cell in row]
    assert [cell.data_type for cell in cells if cell.value == "=1+1"] == ["s"]


def test_an_output_replaces_neither_the_input_nor_the_model(cli, saved, tmp_path):
    file = write_jsonl(tmp_path / "in.jsonl", PAIRS)
    for output in (file, saved["lan"] / "config.json"):
        assert "would replace an input" in cli("predict", saved["lan"], file, "--output", output).error()


def test_evaluate_agrees_with_the_run_and_reads_its_own_predictions(cli, trained):
    expected = json.loads((trained / "metrics.json").read_bytes())["test"]
    for file in (SAMPLE["test"], trained / "predictions.jsonl"):
        assert json.loads(cli("evaluate", trained, file).out) == expected


def test_evaluate_knows_no_relation_by_other_names_and_refuses_unknown_labels(cli, trained, tmp_path):
    text = SAMPLE["test"].read_text(encoding="utf-8")
    (tmp_path / "in.jsonl").write_text(text.replace('"NA"', '"无关系"'), encoding="utf-8")
    assert cli("evaluate", trained, tmp_path / "in.jsonl").out == cli("evaluate", trained, SAMPLE["test"]).out
    write_jsonl(tmp_path / "in.jsonl", [PAIRS[0] | {"relation": "NA"}, PAIRS[0] | {"relation": "起诉"}])
    assert "in.jsonl:2: unknown label '起诉'" in cli("evaluate", trained, tmp_path / "in.jsonl").error()


def test_a_device_that_is_not_there(cli, saved):
    assert "cannot use the device" in cli("predict", saved["lan"], SAMPLE["test"], "--device", "abacus").error()


def test_a_tagger_is_scored_on_exact_spans(cli, trained_tagger, tmp_path):
    text = "海棠软件入股临溪食品，持股比例为14%。"
    spans = [{"start": start, "end": end, "type": "ORG"} for start, end in ((0, 4), (6, 9), (11, 13))]
    file = write_jsonl(tmp_path / "gold.jsonl", [{"text": text, "entities": spans}])
    scores = json.loads(cli("evaluate", trained_tagger, file).out)
    assert (scores["precision"], scores["recall"], scores["f1"]) == (1 / 2, 1 / 3, 2 / 5)
    [row] = read_jsonl(cli("predict", trained_tagger, file).out)
    assert [entity["text"] for entity in row["entities"]] == ["海棠软件", "临溪食品"]


def test_no_relation_has_one_name_in_a_file(cli, trained, tmp_path):
    file = write_jsonl(tmp_path / "in.jsonl", [PAIRS[0] | {"relation": "NA"}, PAIRS[1] | {"relation": "其他"}])
    assert "in.jsonl:2: labels 'NA' and '其他'" in cli("evaluate", trained, file).error()
    assert "real relation" in cli("evaluate", trained, SAMPLE["test"], "--no_relation_label", "合作").error()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rows.csv", '编号,正文\n001,"海棠软件入股临溪食品,持股比例为14%。"\n002\n'),
        ("rows.jsonl", '{"编号": "001", "text": "海棠软件入股临溪食品,持股比例为14%。"}\n{"编号": "002"}\n'),
    ],
)
def test_a_tagger_keeps_rows_and_columns(cli, trained_tagger, tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    good, bad = read_jsonl(cli("predict", trained_tagger, tmp_path / name, "--skip_invalid").out)
    assert (good["编号"], [entity["start"] for entity in good["entities"]]) == ("001", [0, 6])
    assert bad["编号"] == "002" and bad["error"]


def test_a_tagger_predicts_the_sentences_of_a_conll_file(cli, saved, tmp_path):
    (tmp_path / "in.conll").write_text("青 B-ORG\n禾 I-ORG\n\n的 O\n", encoding="utf-8")
    assert [row["text"] for row in read_jsonl(cli("predict", saved["tagger"], tmp_path / "in.conll").out)] == [
        "青禾",
        "的",
    ]


def test_predictions_are_not_scored_against_themselves(cli, trained, tmp_path):
    cli("predict", trained, write_jsonl(tmp_path / "in.jsonl", PAIRS), "--output", tmp_path / "out.csv")
    assert "out.csv:2: label and score look like predictions" in cli("evaluate", trained, tmp_path / "out.csv").error()
    assert cli("evaluate", trained, tmp_path / "out.csv", "--relation_column", "label").code == 0
