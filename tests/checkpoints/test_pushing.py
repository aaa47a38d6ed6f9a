"""The real `huggingface_hub` client, in fresh processes, against a stand-in on loopback."""

import json
import re
import shutil

import pytest
from hub_stand_in import TOKEN, HubStandIn
from support import PAIRS, ROOT, SAMPLE, read_jsonl, run_python

import lattice_re

PUSH = """
import contextlib, io, json, runpy, sys, time
from transformers import AutoModelForSequenceClassification
from lattice_re.cli.main import main

time.sleep = lambda seconds: None  # the client backs off between its tries
folder, script, token, *flags = sys.argv[1:]
outcomes = {}
def record(name, command):
    with contextlib.redirect_stderr(io.StringIO()) as errors, contextlib.redirect_stdout(io.StringIO()):
        try:
            code = command()
        except SystemExit as stop:
            code = stop.code
    outcomes[name] = [code, errors.getvalue()]

record("cli", lambda: main(["push", folder, "by-cli"]))
record("public", lambda: main(["push", folder, "tester/open", "--public"]))
record("refused", lambda: main(["push", folder, "refused", "--token", "hf_wrong"]))
record("broken", lambda: main(["push", folder, "broken"]))
for name, secret in (("by-script", token), ("never-trained", "hf_wrong")):
    sys.argv = [script, *flags, "--output_dir", name, "--push_to_hub", "--hub_token", secret]
    record(name, lambda: runpy.run_path(script, run_name="__main__"))
AutoModelForSequenceClassification.from_pretrained(folder).push_to_hub("by-method")
print(json.dumps(outcomes))
"""
LOAD = """
import json, sys
from transformers import pipeline
pairs = json.loads(sys.argv[1])
for name in sys.argv[2:]:
    print(json.dumps(pipeline("relation-classification", model=name, trust_remote_code=True)(pairs)))
"""


@pytest.fixture(scope="module")
def pushed(tmp_path_factory, trained, quick):
    root, hub = tmp_path_factory.mktemp("push"), HubStandIn()
    folder = shutil.copytree(trained, root / "checkpoint")
    for stray in ("train.jsonl", "optimizer.pt", ".env", "notes.py"):
        (folder / stray).write_text("private")
    flags = [*quick, "--train_file", SAMPLE["train"], "--test_file", SAMPLE["test"], "--save_total_limit", "1"]
    out = run_python(PUSH, folder, ROOT / "scripts/run_re.py", TOKEN, *flags, cwd=root, env=hub.environment())
    yield hub, root, json.loads(out)
    hub.shutdown()
    hub.server_close()


def test_each_way_gives_a_repository_that_loads_by_name_without_the_package(pushed, tmp_path):
    hub, root, _ = pushed
    folders = {"by-cli": "checkpoint", "by-method": "checkpoint", "by-script": "by-script"}
    card = hub.repos["tester/by-cli"]["files"]["README.md"].decode()
    snippet = re.search(r"```python\n(.*?)```", card, re.DOTALL)[1]
    assert 'model="tester/by-cli"' in snippet
    names = (f"tester/{name}" for name in folders)
    out = run_python(LOAD + snippet, json.dumps(PAIRS), *names, cwd=tmp_path, env=hub.environment(), bare=True)
    *lines, printed = out.splitlines()
    assert read_jsonl("\n".join(lines)) == [lattice_re.load_pipeline(root / x)(PAIRS) for x in folders.values()]
    assert "'label'" in printed


def test_new_repositories_are_private_unless_asked(pushed):
    repos = pushed[0].repos
    assert [repos[f"tester/{name}"]["private"] for name in ("by-cli", "by-script", "open")] == [True, True, False]


@pytest.mark.parametrize("name", ["by-cli", "by-script", "by-method"])
def test_nothing_private_goes_up(pushed, word_list, name):
    hub, root, _ = pushed
    files = hub.repos[f"tester/{name}"]["files"]
    code = {path.name for folder in ("modeling", "tokenization") for path in (ROOT / folder).glob("*.py")}
    expected = {"README.md", "config.json", "lattice_vocab.json", "model.safetensors", "tokenizer_config.json"}
    assert files.keys() - code == expected | (set() if name == "by-method" else {"metrics.json"})
    sentences = [row["text"] for path in SAMPLE.values() for row in read_jsonl(path.read_text(encoding="utf-8"))]
    secrets = [TOKEN, str(root.parent), str(ROOT), word_list.name, SAMPLE["train"].name, *sentences]
    everything = b"".join(files.values())
    assert [secret for secret in secrets if secret.encode() in everything] == []


def test_the_token_is_not_saved_with_the_run(pushed):
    files = [path for path in (pushed[1] / "by-script").rglob("*") if path.is_file()]
    assert any(path.name == "training_args.bin" for path in files)
    assert not any(TOKEN.encode() in path.read_bytes() for path in files)


@pytest.mark.parametrize("name", ["refused", "never-trained"])
def test_a_refused_token_gets_one_line_and_stops_before_training(pushed, name):
    hub, root, outcomes = pushed
    code, errors = outcomes[name]
    assert code == 1
    assert "refused the token" in errors.splitlines()[-1] and "hf_wrong" not in errors
    assert f"tester/{name}" not in hub.repos and not (root / name).exists()


def test_an_upload_that_breaks_publishes_nothing_and_says_how_to_go_on(pushed):
    hub, _, outcomes = pushed
    code, errors = outcomes["broken"]
    assert code == 1
    assert "could not push" in errors and "lattice-re push" in errors and "Traceback" not in errors
    assert hub.repos["tester/broken"]["files"] == {}
