"""A backbone against the Hub encoder itself, run on one hand-marked text at a time."""

import random

import pytest
import torch
from support import KINDS, PAIRS, backbone_model, encode, run_python, save_encoder
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer, DataCollatorWithPadding

import lattice_re

PLACEMENTS = ["inline", "appended"]
TEXT = "青禾科技 TCLabc宣布收购远川物流"
PIECES = ["[CLS]", *"青禾科技", "tcl", "##ab", "##c", *"宣布收购远川物流", "[SEP]"]
PIECE_OF_CHARACTER = [1, 2, 3, 4, 5, 5, 5, 5, 6, 6, 7, *range(8, 16)]


def states_of(model, text, spans):
    with torch.no_grad():
        output = model.model(**model.tokenizer(text, entity_spans=spans, return_tensors="pt"))
    return output.backbone_states[0], None if spans is None else output.marker_states[0]


def reference(encoder, pieces, **inputs):
    ids = torch.tensor([AutoTokenizer.from_pretrained(encoder).convert_tokens_to_ids(pieces)])
    with torch.no_grad():
        return AutoModel.from_pretrained(encoder)(ids, **inputs).last_hidden_state[0]


def test_each_character_gets_the_state_of_its_piece(encoder, word_list):
    states, _ = states_of(backbone_model("tagger", encoder, word_list), TEXT, None)
    torch.testing.assert_close(states, reference(encoder, PIECES)[PIECE_OF_CHARACTER])


@pytest.mark.parametrize("family", ["bert", "roberta", "electra"])
@pytest.mark.parametrize(
    ("spans", "marked"),
    [
        ([(0, 4), (15, 19)], "[CLS] [ 青 禾 科 技 ] tcl ##ab ##c 宣 布 收 购 { 远 川 物 流 } [SEP]"),
        ([(15, 19), (0, 4)], "[CLS] [ 青 禾 科 技 ] tcl ##ab ##c 宣 布 收 购 { 远 川 物 流 } [SEP]"),
        ([(0, 2), (2, 4)], "[CLS] [ 青 禾 ] { 科 技 } tcl ##ab ##c 宣 布 收 购 远 川 物 流 [SEP]"),
        ([(0, 4), (2, 4)], "[CLS] [ 青 禾 { 科 技 } ] tcl ##ab ##c 宣 布 收 购 远 川 物 流 [SEP]"),
        ([(6, 9), (11, 13)], "[CLS] 青 禾 科 技 [ tcl ##ab ] ##c { 宣 布 } 收 购 远 川 物 流 [SEP]"),
    ],
)
def test_inline_markers_stand_in_the_text(tmp_path, word_list, family, spans, marked):
    encoder, pieces = save_encoder(tmp_path, family), marked.split()
    states, markers = states_of(backbone_model("lan", encoder, word_list), TEXT, spans)
    expected = reference(encoder, pieces)
    torch.testing.assert_close(markers, expected[[0, *map(pieces.index, "[]{}")]])
    unmarked = [index for index, piece in enumerate(pieces) if piece not in "[]{}"]
    torch.testing.assert_close(states, expected[unmarked][PIECE_OF_CHARACTER])


@pytest.mark.parametrize(("family", "first_position"), [("bert", 0), ("roberta", 2)])
def test_appended_markers_take_their_entities_positions_and_leave_the_text_alone(
    tmp_path, word_list, family, first_position
):
    encoder = save_encoder(tmp_path, family)
    model = backbone_model("lan", encoder, word_list, marker_placement="appended")
    states, markers = states_of(model, TEXT, [(0, 4), (15, 19)])
    torch.testing.assert_close(states, reference(encoder, PIECES)[PIECE_OF_CHARACTER])
    mask = torch.zeros(1, 1, 21, 21)
    mask[..., :17, 17:] = float("-inf")
    positions = torch.tensor([[*range(17), 1, 4, 12, 15]]) + first_position
    expected = reference(encoder, [*PIECES, *"[]{}"], attention_mask=mask, position_ids=positions)
    torch.testing.assert_close(markers, expected[[0, 17, 18, 19, 20]])


@pytest.mark.parametrize("placement", PLACEMENTS)
@pytest.mark.parametrize("kind", ["lan", "aglstm"])
def test_a_row_gives_the_same_logits_in_any_batch(encoder, word_list, kind, placement):
    model, rng = backbone_model(kind, encoder, word_list, marker_placement=placement), random.Random(0)
    # 40 pairs of one text are more than one pass takes.
    texts = [TEXT] * 40 + [pair["text"] for pair in PAIRS]
    spans = [[tuple(sorted(rng.sample(range(len(text) + 1), 2))) for _ in range(2)] for text in texts]
    with torch.no_grad():
        together = model(**model.tokenizer(texts, entity_spans=spans, return_tensors="pt")).logits
        rows = [model.tokenizer(text, entity_spans=pair) for text, pair in zip(texts, spans, strict=True)]
        alone = [model(**DataCollatorWithPadding(model.tokenizer)([row])).logits[0] for row in rows]
        padded = model(**DataCollatorWithPadding(model.tokenizer)(rows)).logits
    torch.testing.assert_close(together, torch.stack(alone), atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(together, padded)


@pytest.mark.parametrize(("placement", "passes"), [("inline", 3), ("appended", 1)])
@pytest.mark.parametrize("training", [False, True])
def test_the_encoder_runs_once_for_both_directions(encoder, word_list, placement, passes, training):
    model, seen = backbone_model("lan", encoder, word_list, marker_placement=placement).train(training), []
    model.model.backbone.encoder.register_forward_hook(lambda _, __, output: seen.append(len(output[0])))
    a, b, c = (0, 4), (5, 8), (15, 19)
    spans = [(a, b), (b, a), (a, c), (c, a), (b, c), (c, b)]
    logits = model(**model.tokenizer([TEXT] * 6, entity_spans=spans, return_tensors="pt")).logits
    assert seen == [passes]
    assert not torch.allclose(logits[0], logits[1])


@pytest.mark.parametrize(("wanted", "kept"), [("half", [0]), ("even", [1]), ("2", [0, 1]), ("1,3", [0, 2])])
def test_cutting_keeps_the_layers_named(encoder, word_list, wanted, kept):
    whole = AutoModel.from_pretrained(encoder)
    whole.encoder.layer = torch.nn.ModuleList(whole.encoder.layer[index] for index in kept)
    ids = torch.tensor([AutoTokenizer.from_pretrained(encoder).convert_tokens_to_ids(PIECES)])
    states, _ = states_of(backbone_model("tagger", encoder, word_list, wanted), TEXT, None)
    torch.testing.assert_close(states, whole(ids).last_hidden_state[0, PIECE_OF_CHARACTER])


@pytest.mark.parametrize("kind", KINDS)
def test_the_backbone_is_saved_inside_the_checkpoint(tmp_path, word_list, kind):
    model = backbone_model(kind, save_encoder(tmp_path / "encoder"), word_list)
    model.save_pretrained(tmp_path / "model")
    (tmp_path / "encoder").rename(tmp_path / "gone")
    loaded = lattice_re.load_pipeline(tmp_path / "model").model
    before, after = (x(**encode(x.tokenizer, with_entities=kind != "tagger")).logits for x in (model, loaded))
    torch.testing.assert_close(after, before)
    assert not any(str(tmp_path) in file.read_text(encoding="utf-8") for file in (tmp_path / "model").glob("*.json"))


def test_a_backbone_checkpoint_runs_without_this_package(tmp_path, encoder, word_list):
    backbone_model("lan", encoder, word_list).save_pretrained(tmp_path / "model")
    code = (
        "from transformers import pipeline\n"
        f"print(pipeline('relation-classification', model='model', trust_remote_code=True)({PAIRS[0]!a})['score'])"
    )
    expected = lattice_re.load_pipeline(tmp_path / "model")(PAIRS[0])["score"]
    assert float(run_python(code, cwd=tmp_path, bare=True)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("content", [None, "{"])
def test_a_missing_or_damaged_piece_table_is_an_error(tmp_path, encoder, word_list, content):
    backbone_model("lan", encoder, word_list).save_pretrained(tmp_path)
    file = tmp_path / "backbone_tokenizer.json"
    file.unlink() if content is None else file.write_text(content)
    with pytest.raises((OSError, ValueError), match="backbone's tokenizer"):
        AutoModelForSequenceClassification.from_pretrained(tmp_path)
