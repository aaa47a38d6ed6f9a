import json
import re
import shutil

import pytest
import torch
from support import PAIRS, encode, random_model, run_python
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

import lattice_re

LOAD_SAVE_LOAD = """
import json, sys
import torch, transformers
from transformers import AutoConfig, AutoModel, AutoTokenizer, pipeline

options, pairs, folders = map(json.loads, sys.argv[1:])
if not options:
    import lattice_re

def outputs(kind, path):
    tagger = kind == "tagger"
    auto = getattr(transformers, "AutoModelFor" + ("Token" if tagger else "Sequence") + "Classification")
    tok, model = AutoTokenizer.from_pretrained(path, **options), auto.from_pretrained(path, **options)
    assert type(model).__module__.startswith("transformers_modules" if options else "lattice_re")
    texts, spans = [x["text"] for x in pairs], [tok.find_pair(x["text"], x["head"], x["tail"]) for x in pairs]
    enc = tok(texts, entity_spans=None if tagger else spans, return_tensors="pt")
    task = "token-classification" if tagger else "relation-classification"
    pipe = pipeline(task, model=path, trust_remote_code=True)
    with torch.no_grad():
        states = AutoModel.from_pretrained(path, **options)(**enc).last_hidden_state
        numbers = [states.tolist(), model(**enc).logits.tolist()]
    model_type = AutoConfig.from_pretrained(path, **options).model_type
    return model, pipe, [model_type, *numbers, pipe(texts if tagger else pairs)]

results = {}
for kind, path in folders.items():
    model, pipe, results[kind] = outputs(kind, path)
    model.save_pretrained(f"{kind}-by-model")
    pipe.save_pretrained(f"{kind}-by-pipeline")
    for copy in ("model", "pipeline"):
        assert outputs(kind, f"{kind}-by-{copy}")[2] == results[kind]
print(json.dumps(results))
"""


@pytest.mark.parametrize("bare", [True, False], ids=["without the package", "with no remote code"])
def test_a_fresh_process_loads_saves_and_loads_again(saved, tokenizer, tmp_path, bare):
    arguments = ({"trust_remote_code": True} if bare else {}, PAIRS, {kind: str(x) for kind, x in saved.items()})
    results = json.loads(run_python(LOAD_SAVE_LOAD, *map(json.dumps, arguments), cwd=tmp_path, bare=bare))
    assert results.keys() == saved.keys()
    for kind, (model_type, states, logits, predictions) in results.items():
        model, tagger = random_model(kind, tokenizer), kind == "tagger"
        batch = encode(tokenizer, with_entities=not tagger)
        assert model_type == model.config.model_type
        torch.testing.assert_close(torch.tensor(states), model.model(**batch).last_hidden_state, atol=1e-4, rtol=1e-4)
        torch.testing.assert_close(torch.tensor(logits), model(**batch).logits, atol=1e-4, rtol=1e-4)
        assert predictions == lattice_re.load_pipeline(saved[kind])([x["text"] for x in PAIRS] if tagger else PAIRS)


def test_the_cards_snippet_runs(trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "checkpoint")
    snippet = re.search(r"```python\n(.*?)```", (folder / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    assert "'label': '收购'" in run_python(snippet, cwd=folder, bare=True)


def test_the_command_runs_no_code_from_a_checkpoint(saved, tmp_path):
    folder = shutil.copytree(saved["lan"], tmp_path / "checkpoint")
    for file in folder.glob("*.py"):
        file.write_text("raise SystemExit('ran')")
    assert lattice_re.load_pipeline(folder)(PAIRS) == lattice_re.load_pipeline(saved["lan"])(PAIRS)


def test_saving_the_model_keeps_the_callers_tokenizer_settings(saved, tmp_path):
    AutoTokenizer.from_pretrained(saved["lan"], model_max_length=77).save_pretrained(tmp_path)
    AutoModelForSequenceClassification.from_pretrained(saved["lan"]).save_pretrained(tmp_path)
    assert AutoTokenizer.from_pretrained(tmp_path).model_max_length == 77


def test_an_encoder_alone_takes_a_new_head(saved, tokenizer, tmp_path):
    encoder = AutoModel.from_pretrained(saved["lan"])
    encoder.save_pretrained(tmp_path)
    model = AutoModelForSequenceClassification.from_pretrained(tmp_path)
    torch.testing.assert_close(model.model.state_dict(), encoder.state_dict())
    assert model(**encode(tokenizer)).logits.abs().max() < 10
