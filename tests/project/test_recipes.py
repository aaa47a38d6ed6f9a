import pytest
from support import ROOT

from lattice_re.training.argument_parsing import parse_arguments
from lattice_re.training.preparation import config_overrides


@pytest.mark.parametrize("recipe", sorted(ROOT.glob("model_cards/*/*.yaml")), ids=lambda x: f"{x.parent.name}/{x.name}")
def test_a_recipe_has_only_valid_flags_and_fields(recipe):
    teacher = ["--teacher", "teacher"] if "--teacher" in recipe.read_text(encoding="utf-8") else []
    arguments = parse_arguments([str(recipe), "--output_dir", "out", "--use_cpu", *teacher])
    config_overrides(arguments.model, None)
    assert (arguments.model.model_type or "lan") == recipe.parent.name.partition("-")[0]
