import json

import pytest
import torch
from support import PAIRS, backbone_model, encode, save_encoder
from transformers import AutoModel

import lattice_re
from lattice_re.training.adversarial import step_twice


@pytest.mark.parametrize("markers", ["inline", "appended"])
def test_the_second_step_meets_embeddings_pushed_uphill_by_the_given_share(encoder, word_list, markers):
    model = backbone_model("lan", encoder, word_list, marker_placement=markers)
    table, inputs, losses, seen = model.get_input_embeddings(), encode(model.tokenizer, PAIRS[2:]), [], []
    model.model.backbone.encoder.register_forward_pre_hook(
        lambda module, args, kwargs: seen.append(kwargs["inputs_embeds"].detach()), with_kwargs=True
    )

    def step():
        losses.append(model(**inputs, labels=torch.tensor([1, 2])).loss)
        losses[-1].backward()
        return losses[-1]

    assert step_twice(step, table, 0.01) == losses[0] < losses[1]
    lengths = torch.stack([table(ids[ids >= 0]).norm() for ids in inputs["piece_ids"]])
    assert torch.allclose((seen[1] - seen[0]).flatten(1).norm(dim=1), 0.01 * lengths, rtol=1e-3)
    assert step() == losses[0]


def test_each_lower_layer_learns_more_slowly(cli, quick, encoder, tmp_path):
    """Adam's first step moves a weight by its learning rate."""
    flags = ["--backbone", encoder, "--layer_decay", "0.5", "--backbone_learning_rate", "0.008", "--max_steps", "1"]
    plain = ["--warmup_steps", "0", "--weight_decay", "0", "--adversarial", "0.01"]
    assert cli("train", "--dataset_name", "sample", "--output_dir", tmp_path, *quick, *flags, *plain).code == 0
    before = AutoModel.from_pretrained(encoder).state_dict()
    after = lattice_re.load_pipeline(tmp_path).model.model.backbone.encoder.state_dict()
    names = ["embeddings.LayerNorm.bias", *(f"encoder.layer.{layer}.output.dense.weight" for layer in range(3))]
    moves = [float((after[name].cpu() - before[name]).abs().max()) for name in names]
    assert moves == pytest.approx([0.001, 0.002, 0.004, 0.008], rel=0.01)


@pytest.mark.parametrize(("family", "markers"), [("bert", "appended"), ("mpnet", "inline")])
def test_base_appends_its_markers_where_the_encoder_allows(cli, quick, tmp_path, family, markers):
    flags = ["--preset", "base", "--backbone", save_encoder(tmp_path / "encoder", family), "--max_steps", "1"]
    assert cli("train", "--dataset_name", "sample", "--output_dir", tmp_path / "run", *quick, *flags).code == 0
    assert json.loads((tmp_path / "run/config.json").read_bytes())["marker_placement"] == markers
