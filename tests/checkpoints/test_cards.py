import json
import re

import pytest
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt
from support import ROOT, SAMPLE, read_jsonl, write_jsonl

from lattice_re.training.argument_parsing import parse_arguments
from lattice_re.training.models import parse_overrides


def test_the_metadata_holds_the_runs_own_metrics(trained):
    data, metrics = ModelCard.load(trained / "README.md").data, json.loads((trained / "metrics.json").read_bytes())
    assert (data.language, data.library_name) == ("zh", "transformers")
    assert {(result.dataset_type, result.dataset_split) for result in data.eval_results} == {
        ("sample", "validation"),
        ("sample", "test"),
    }
    for result in data.eval_results:
        assert result.metric_value == pytest.approx(metrics[result.dataset_split][result.metric_type], abs=1e-4)


def test_the_cards_recipe_trains_the_same_model(trained, word_list, tmp_path, cli):
    recipe = re.search(r"```yaml\n(.*?)```", (trained / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    (tmp_path / "recipe.yaml").write_text(recipe, encoding="utf-8")
    assert cli("train", tmp_path / "recipe.yaml", "--output_dir", tmp_path / "again", "--lexicon", word_list).code == 0
    assert (tmp_path / "again/model.safetensors").read_bytes() == (trained / "model.safetensors").read_bytes()


def test_labels_stay_text(tmp_path, cli, quick):
    labels = ["<img src=x onerror=alert(1)>", "a|b", "[x](http://x.test)", "*a* `b` _c_", "k: v\n---\n# h", "{{ 7*7 }}"]
    rows = read_jsonl(SAMPLE["validation"].read_text(encoding="utf-8"))
    file = write_jsonl(tmp_path / "rows.jsonl", (row | {"relation": labels[i % 6]} for i, row in enumerate(rows)))
    files = [
        "--train_file",
        file,
        "--validation_file",
        file,
        "--no_relation_label",
        labels[0],
        "--data_credit",
        labels[2],
    ]
    assert cli("train", *files, "--output_dir", tmp_path / "run", *quick).code == 0
    card = ModelCard.load(tmp_path / "run/README.md")
    assert card.data.eval_results[0].dataset_type == "custom"
    spans = [x for token in MarkdownIt().enable("table").parse(card.text) for x in token.children or []]
    assert not [span for span in spans if span.type == "html_inline" or "x.test" in span.attrs.get("href", "")]
    for label in labels:
        assert any(label in span.content for span in spans if span.type == "text")


@pytest.mark.parametrize("recipe", sorted(ROOT.glob("model_cards/*/*.yaml")), ids=lambda x: f"{x.parent.name}/{x.name}")
def test_each_shipped_recipe_parses_and_has_a_card(recipe, tmp_path):
    teacher = ["--teacher", "teacher"] if "# Pass --teacher" in recipe.read_text(encoding="utf-8") else []
    settings = parse_arguments([str(recipe), "--output_dir", str(tmp_path), "--use_cpu", *teacher]).model
    parse_overrides(settings.model_type, settings.config_overrides)
    assert settings.model_type in ModelCard.load(recipe.with_name("README.md")).data.tags
