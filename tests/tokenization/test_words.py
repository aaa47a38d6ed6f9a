import random

import pytest
import torch
from support import backbone_model
from transformers import AutoTokenizer

import lattice_re
from lattice_re.tokenization.mention_finding import find_pair
from lattice_re.training.backbones import load_pretrained
from lattice_re.training.word_vocabulary import is_written_with_spaces, language_of

TEXTS = ["The smoke came from a forest fire.", "Ada's well-known engine didn’t cost $1,250.50 in the 1840s."]
PARTS = ["smoke", "Fire", "don't", "Ada's", "1,250.5", "b2b", "-", ".", "青禾", "é", "😀", " ", " ", "  ", "\t", "\n"]


@pytest.fixture(scope="module")
def words():
    return lattice_re.build_word_tokenizer(TEXTS)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        (TEXTS[1], "ada 's well - known engine did n't cost $ <N> in the 1840s ."),
        ("Ada 's well - known engine did n't", "ada 's well - known engine did n't"),
        ("Ｃafé Größe Москва हिन्दी", "café größe москва हिन्दी"),
        ("TCL收购'Smith'", "tcl 收 购 ' smith '"),
    ],
)
def test_words_are_split_as_treebanks_split_them(words, text, tokens):
    assert words.tokenize(text) == tokens.split()


def test_offsets_cover_the_callers_text_and_entities_keep_their_words(words):
    rng = random.Random(0)
    for _ in range(300):
        text = "x" + "".join(rng.choices(PARTS, k=rng.randint(1, 30))) + "y"
        solid = [index for index, char in enumerate(text) if not char.isspace()]
        spans = [(index, index + 1) for index in rng.sample(solid, 2)]
        whole = words(text, return_offsets_mapping=True)["offset_mapping"]
        assert "".join(text[start:end] for start, end in whole) == "".join(text.split())
        cut = words(text, entity_spans=spans, max_length=rng.randint(2, 12), return_offsets_mapping=True)
        for (start, end), (first, past) in zip(spans, cut["entity_positions"], strict=True):
            assert past == first + 1
            assert cut["offset_mapping"][first] == [start, end]


def test_ids_survive_saving_and_growing(words, tmp_path):
    words.save_pretrained(tmp_path)
    loaded = AutoTokenizer.from_pretrained(tmp_path, trust_remote_code=True)
    ids = loaded("FOREST  smoke ash")["input_ids"]
    assert loaded.convert_ids_to_tokens(ids) == ["forest", "smoke", "[UNK]"]
    grown = lattice_re.build_word_tokenizer(["ash"], base=words)
    assert grown("FOREST  smoke ash")["input_ids"] == [*ids[:2], words.vocab_size]


def test_a_long_text_is_cut_by_its_count_of_words(words):
    sentence = "Smoke " * 200 + "rose."
    assert words.pieces(f"{sentence} {sentence}") == [(0, len(sentence)), (len(sentence) + 1, 2 * len(sentence) + 1)]
    assert words.pieces("a," * 200) == [(0, 256), (256, 400)]


def test_an_entity_of_white_space_is_refused(words):
    with pytest.raises(ValueError, match="only white space"):
        words("smoke  fire", entity_spans=[(0, 5), (5, 7)])


def test_a_name_means_its_whole_word_before_a_part_of_another():
    assert find_pair("art came before the party band", "art", "band") == ((0, 3), (26, 30))
    assert find_pair("кот и котлета дома", "кот", "дома") == ((0, 3), (14, 18))
    assert find_pair("the party band", "art", "band") == ((5, 8), (10, 14))


def test_a_backbone_reads_words_as_written(encoder):
    pieces = load_pretrained(str(encoder)).word_pieces
    encoded = lattice_re.build_word_tokenizer(TEXTS, word_pieces=pieces)("  TCLabc \t 12-tcl")
    names = [pieces.backend.id_to_token(piece) for piece in encoded["piece_ids"]]
    assert names[:4] == ["[CLS]", "tcl", "##ab", "##c"]
    assert [names[start:end] for start, end in encoded["piece_spans"]][0::3] == [["tcl", "##ab", "##c"], ["tcl"]]


def test_words_with_more_pieces_than_the_backbone_reads_keep_their_first(encoder, word_list):
    config = backbone_model("aglstm", encoder, word_list).config.encoder_config
    pieces = load_pretrained(str(encoder)).word_pieces
    tokenizer = lattice_re.build_word_tokenizer(TEXTS, word_pieces=pieces)
    model = lattice_re.create_model("aglstm", tokenizer, "ab", encoder_config=config)
    encoded = tokenizer("tclababab " * 250, entity_spans=[(0, 9), (2490, 2499)], return_tensors="pt")
    ids = encoded["piece_ids"][0]
    assert len(ids) == model.model.backbone.max_pieces
    assert {pieces.backend.id_to_token(x) for x in ids[encoded["piece_spans"][0, :, 0]].tolist()} == {"tcl"}
    assert pieces.backend.id_to_token(int(ids[-1])) == "[SEP]"
    assert torch.isfinite(model(**encoded).logits).all()


@pytest.mark.parametrize(
    ("text", "spaced", "language"),
    [
        (TEXTS[0], True, "en"),
        ("Der Rauch kam von einem Waldbrand.", True, None),
        ("青禾 科技 宣布 收购 TCL", False, "zh"),
        ("ควันมาจากไฟป่าที่ลุกลามอย่างรวดเร็วในภาคเหนือ เมื่อวานนี้", False, None),
    ],
)
def test_the_text_decides_the_tokens_and_the_language(text, spaced, language):
    assert (is_written_with_spaces([text]), language_of([text])) == (spaced, language)
