import json
from pathlib import Path

import pytest
from support import read_jsonl, run_python, write_jsonl
from transformers import AutoModel, AutoTokenizer, pipeline

import lattice_re
from lattice_re.data.named import NAMED_DATASETS
from lattice_re.ready_models import READY_MODELS

ROW = {"text": "青禾科技与远川物流达成战略合作，双方将共建仓储网络。", "head": "青禾科技", "tail": "远川物流"}
PROSE = "母亲带着我回到故乡。鲁迅写了《故乡》。那天下午下了一场大雨，我们都很高兴。"
DATA = Path(__file__).resolve().parents[3] / "shared/data"


@pytest.mark.parametrize("name", READY_MODELS)
def test_a_ready_model_is_small_holds_no_code_and_loads_with_the_auto_classes(name):
    folder = Path(lattice_re.ready_model_path(name))
    assert sum(file.stat().st_size for file in folder.iterdir()) <= 10_000_000
    assert not list(folder.glob("*.py"))
    inputs = AutoTokenizer.from_pretrained(folder)("母亲", return_tensors="pt")
    assert AutoModel.from_pretrained(folder)(**inputs).last_hidden_state.shape[:2] == (1, 2)


def test_the_classifier_is_found_by_name_and_runs_in_the_pipeline(cli, tmp_path):
    pipe = pipeline("relation-classification", model=lattice_re.ready_model_path("lan-small-finre"))
    [row] = read_jsonl(cli("predict", "lan-small-finre", write_jsonl(tmp_path / "row.jsonl", [ROW])).out)
    assert pipe(ROW)["label"] == row["label"] == "合作"


def test_the_two_sanwen_models_extract_triples_from_prose(cli, tmp_path):
    (tmp_path / "prose.txt").write_text(PROSE, encoding="utf-8")
    done = cli(
        "extract", "--entities", "lan-small-sanwen-ner", "--relations", "lan-small-sanwen", tmp_path / "prose.txt"
    )
    facts = {(x["head"]["text"], x["label"], x["tail"]["text"]) for x in read_jsonl(done.out)}
    assert facts == {("母亲", "Family", "我"), ("鲁迅", "Create", "《故乡》")}


def test_saving_a_ready_model_adds_the_code(tmp_path):
    lattice_re.load_pipeline("lan-small-finre").model.save_pretrained(tmp_path / "model")
    code = (
        "from transformers import pipeline\n"
        f"print(ascii(pipeline('relation-classification', model='model', trust_remote_code=True)({ROW!a})['label']))"
    )
    assert run_python(code, cwd=tmp_path, bare=True).strip() == ascii("合作")


@pytest.mark.parametrize(("own_folder", "output"), [(False, "run"), (True, "run"), (False, "lan-small-finre")])
def test_a_card_names_its_ready_model(cli, saved, word_list, tmp_path, monkeypatch, own_folder, output):
    monkeypatch.chdir(tmp_path)
    if own_folder:
        (tmp_path / "lan-small-finre").symlink_to(saved["lan"])
    flags = ["--model_name_or_path", "lan-small-finre", "--dataset_name", "sample", "--lexicon", word_list]
    assert cli("train", *flags, "--max_steps", "1", "--output_dir", output).code == 0
    card = (tmp_path / output / "README.md").read_text(encoding="utf-8")
    assert card.count("lan-small-finre") == (0 if own_folder else 2)  # in the credits and in the recipe


def test_a_folder_of_the_same_name_wins(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lan-small-finre").symlink_to(saved["aglstm"])
    assert lattice_re.load_pipeline("lan-small-finre").model.config.model_type == "aglstm"


@pytest.mark.parametrize("dataset", ["finre", "sanwen"])
def test_a_ready_classifier_scores_what_its_card_says(cli, dataset):
    if not (file := DATA / NAMED_DATASETS[dataset].title / "valid.txt").is_file():
        pytest.skip("the public data sets are not here")
    recorded = json.loads(Path(lattice_re.ready_model_path(f"lan-small-{dataset}"), "metrics.json").read_bytes())
    measured = json.loads(cli("evaluate", f"lan-small-{dataset}", file).out)
    assert measured["f1"] == pytest.approx(recorded["validation"]["f1"], abs=0.002)
