import json
import shutil
from contextlib import redirect_stdout

import pytest
from support import PAIRS, TINY, write_jsonl

import lattice_re
from lattice_re.modeling.batched_pipeline import BatchedPipeline


@pytest.fixture
def labelled(tmp_path):
    return write_jsonl(tmp_path / "pairs.jsonl", (pair | {"relation": "收购"} for pair in PAIRS))


@pytest.mark.parametrize("kind", ["lan", "tagger"])
def test_one_prediction_serves_the_metrics_and_the_page(kind, cli, saved, labelled, tmp_path, monkeypatch):
    if kind == "tagger":
        write_jsonl(labelled, [{"text": PAIRS[0]["text"], "entities": [{"start": 0, "end": 4, "type": "ORG"}]}])
    plain = cli("evaluate", saved[kind], labelled)
    calls, run_sorted = [], BatchedPipeline.run_sorted
    monkeypatch.setattr(BatchedPipeline, "run_sorted", lambda *args: calls.append(1) or run_sorted(*args))
    reported = cli("evaluate", saved[kind], labelled, "--report", tmp_path / "new" / "page.html")
    assert (reported.code, reported.out, len(calls)) == (0, plain.out, 1)
    html = (tmp_path / "new" / "page.html").read_text(encoding="utf-8")
    assert f"<dt>F1</dt><dd>{100 * json.loads(plain.out)['f1']:.1f}</dd>" in html
    assert ("(missed)" in html) == (kind == "tagger")
    assert not any(outside in html for outside in ("<script", "<link", "http:", "https:", "url("))


def test_a_bad_report_path_is_refused_before_the_model_loads(cli, labelled, tmp_path):
    source = shutil.copy(labelled, tmp_path / "source.html")
    (tmp_path / "folder.html").mkdir()
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "config.json").write_text("{}")
    (tmp_path / "link.html").symlink_to(tmp_path / "model" / "config.json")
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
    for report, reason in {
        "source.html": "would replace an input",
        "link.html": "would replace an input",
        "model/config.json": "name an .html file",
        "folder.html": "is a folder",
        "source.html/page.html": "cannot write there",
        "folder.html/../metrics.html": "the metrics go there too",
        "fine.html": "not a lattice-re",
    }.items():
        flags = ["--report", tmp_path / report, "--output", tmp_path / "metrics.html"]
        assert reason in cli("evaluate", tmp_path / "model", source, *flags).error()
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_the_report_does_not_replace_redirected_output(cli, saved, labelled, tmp_path):
    with (tmp_path / "page.html").open("w") as stream, redirect_stdout(stream):
        assert "go there too" in cli("evaluate", saved["lan"], labelled, "--report", stream.name).error()


def test_the_page_in_a_browser(cli, page, tokenizer, markup, tmp_path):
    labels = [markup, *(f"关系{index}" for index in range(43))]
    lattice_re.create_model("lan", tokenizer, labels, **TINY).save_pretrained(tmp_path / "model")
    head, tail = {"text": "松岭能源集团", "start": 0, "end": 6}, {"text": "松岭能源", "start": 0, "end": 4}
    rows = [{"text": f"松岭能源集团{markup}{x}", "head": head, "tail": tail, "relation": x} for x in labels]
    report = tmp_path / "page.html"
    assert cli("evaluate", tmp_path / "model", write_jsonl(tmp_path / "a.jsonl", rows), "--report", report).code == 0

    page.goto(report.as_uri())
    assert page.locator("img, b, script").count() == 0
    assert sorted(page.locator("#confusion tbody th").all_text_contents()) == sorted(labels)
    assert sum(int(cell or 0) for cell in page.locator("#confusion tbody td").all_text_contents()) == len(rows)
    scores = [float(x) for x in page.locator("#wrong td.number").all_text_contents()]
    assert scores == sorted(scores, reverse=True)
    worst = page.locator("#wrong .marked").first
    assert markup in worst.text_content()
    assert "".join(worst.locator("mark.first").all_text_contents()) == head["text"]
    assert worst.locator("mark.second").all_text_contents() == [tail["text"]]
