import pytest
import torch
from support import KINDS, PAIRS, encode, random_model
from torch.testing import assert_close

PAPER_FORM = {"share_directions": False, "entity_pooling": False}
FORMS = [
    ("lan", {}),
    ("lan", PAPER_FORM | {"use_lstm": False, "num_hidden_layers": 2}),
    ("aglstm", {}),
    ("aglstm", PAPER_FORM | {"graph_residual": False}),
]


@pytest.mark.parametrize(("kind", "config"), FORMS)
@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 1, 2, 0], [1, 1, 0, 2, 2]])
def test_padding_and_order_change_nothing(tokenizer, kind, config, order):
    model, pairs = random_model(kind, tokenizer, **config), [PAIRS[index] for index in order]
    details = {"output_attentions": True, "output_hidden_states": True}
    batch = model(**encode(tokenizer, pairs), **details)
    with torch.no_grad():
        assert_close(model(**encode(tokenizer, pairs)).logits, batch.logits)
    for row, pair in enumerate(pairs):
        alone = model(**encode(tokenizer, [pair]), **details)
        length = alone.hidden_states[-1].shape[1]
        assert_close(batch.logits[row], alone.logits[0])
        assert_close(batch.hidden_states[-1][row, :length], alone.hidden_states[-1][0], atol=1e-4, rtol=1e-4)
        for padded, plain in zip(batch.attentions, alone.attentions, strict=True):
            assert_close(padded[row, :, :length, :length], plain[0])
            assert_close(plain.sum(-1), torch.ones(1, 2, length))


def test_padding_changes_no_tag(tokenizer):
    model = random_model("tagger", tokenizer)
    batch = model(**encode(tokenizer, with_entities=False))
    for row, pair in enumerate(PAIRS):
        [tags] = model(**encode(tokenizer, [pair], with_entities=False)).tags.tolist()
        assert batch.tags[row].tolist() == tags + [-100] * (batch.tags.shape[1] - len(tags))


@pytest.mark.parametrize(("kind", "config"), FORMS)
def test_directions_differ_and_share_a_pass_only_where_configured(tokenizer, kind, config):
    model, encoded_rows = random_model(kind, tokenizer, **config), []
    model.model.register_forward_hook(lambda module, args, output: encoded_rows.append(len(args[0])))
    forward, backward = model(**encode(tokenizer, PAIRS[:2])).logits
    assert not torch.allclose(forward, backward, atol=1e-4)
    assert encoded_rows == [1 if model.config.share_directions else 2]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("bf16", [False, True])
def test_every_parameter_gets_a_finite_gradient(tokenizer, kind, bf16):
    model = random_model(kind, tokenizer).train()
    batch = encode(tokenizer, with_entities=kind != "tagger")
    labels = torch.zeros_like(batch["input_ids"]) if kind == "tagger" else torch.tensor([0, 1, 2, 1])
    with torch.autocast("cpu", enabled=bf16):
        loss = model(**batch, labels=labels).loss
    loss.backward()
    unused = [name for name, parameter in model.named_parameters() if parameter.grad is None]
    assert unused == []
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


def test_a_classifier_asks_for_its_entities(tokenizer):
    with pytest.raises(ValueError, match="entity_spans"):
        random_model("lan", tokenizer)(**encode(tokenizer, with_entities=False))
