import re

import pytest
from support import PAIRS, ROOT

import lattice_re

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def test_the_plain_trainer_example_learns(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    [example] = python_blocks(ROOT / "docs/training.md")
    exec(example, {})
    assert float(capsys.readouterr().out.splitlines()[-1]) > 0.8
    assert lattice_re.load_pipeline("runs/own")(PAIRS[0])["label"] == "收购"


@pytest.mark.parametrize(
    "page", [x for x in PAGES if x.name != "training.md" and python_blocks(x)], ids=lambda x: x.name
)
def test_the_other_examples_run(page, trained, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs/sample").symlink_to(trained)
    for example in python_blocks(page):
        exec(example, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, _, anchor in (x.partition("#") for x in re.findall(r"\]\((?!http)(.*?)\)", page.read_text("utf-8"))):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
