"""The package, installed outside the checkout, trains and predicts."""

import shutil
import subprocess
import sys

import pytest
from support import ROOT, TINY_FLAG, read_jsonl, run_python

from lattice_re.ready_models import READY_MODELS

USE = """
import sys, lattice_re.modeling.modeling_lan as lan, lattice_re.tokenization.text_folding as folding
from lattice_re.cli.main import main
from lattice_re.data.named import named_files
sample = named_files("sample")["test"]
assert all(str(path).startswith(sys.argv[1]) for path in (lan.__file__, folding.__file__, sample))
assert main(["train", "--dataset_name", "sample", "--output_dir", "run", "--max_steps", "2", *sys.argv[2:]]) == 0
assert main(["evaluate", "run", str(sample), "--report", "report.html"]) == 0
assert main(["predict", "lan-small-finre", str(sample), "--output", "ready.jsonl"]) == 0
assert main(["predict", "run", str(sample), "--output", "labels.jsonl"]) == 0
"""


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_trains_and_predicts(tmp_path, word_list, source):
    checkout, site, pip = tmp_path / "checkout", tmp_path / "site", [sys.executable, "-m", "pip"]
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "runs", "tests", "venv")
    shutil.copytree(ROOT, checkout, ignore=ignored)
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    if source == "wheel":
        run(*pip, "wheel", *offline, checkout, cwd=tmp_path)
        [package] = tmp_path.glob("*.whl")
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        for step in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
            run(*git, *step, cwd=checkout)
        package = f"git+{checkout.as_uri()}"
    run(*pip, "install", *offline, "--target", site, package, cwd=tmp_path)
    shutil.rmtree(checkout)
    flags = ["--config_overrides", TINY_FLAG, "--lexicon", word_list]
    run_python(USE, site, *flags, cwd=tmp_path, env={"PYTHONPATH": str(site)})
    assert len(read_jsonl((tmp_path / "labels.jsonl").read_text(encoding="utf-8"))) == 80
    shipped = {file.parent.name for file in (site / "lattice_re/model_cards").glob("*/README.md")}
    assert shipped == set(READY_MODELS)
    assert (site / "bin/lattice-re").is_file()
