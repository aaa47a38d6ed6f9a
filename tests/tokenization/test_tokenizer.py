import pickle
import random

import pytest
import torch
from datasets.fingerprint import Hasher
from support import PAIRS, encode
from transformers import AutoTokenizer, DataCollatorWithPadding


@pytest.mark.parametrize(
    ("written", "masked"),
    [
        ("作价12.5亿元，", "作价<N>亿元,"),
        ("作价１２．５亿元，", "作价<N>.5<N>亿元,"),
        ("1,234,567.8亿元", "1<N>亿元"),
        ("ＴＣＬ集團：收購", "tcl集团:收购"),
        ("青禾\u3000科技\t", "青禾 科技 "),
    ],
)
def test_ways_of_writing_reach_the_model_alike(tokenizer, written, masked):
    assert tokenizer.tokenize(written) == tokenizer.tokenize(masked)
    assert dict(tokenizer(written)) == dict(tokenizer(masked))


def test_a_number_is_one_token_and_a_list_of_numbers_is_not(tokenizer):
    assert tokenizer.tokenize("12.5亿元，2019,2020.") == ["<N>", "亿", "元", ",", "<N>", ",", "<N>", "."]


def test_folding_is_idempotent(tokenizer):
    table = tokenizer.vocabulary.folding
    assert [code for code in table.values() if table.get(code, code) != code] == []


def test_positions_and_offsets_refer_to_the_callers_text(tokenizer):
    text = "𠮷田以12.5亿收購遠川"
    encoding = tokenizer(text, entity_spans=[(10, 12), (0, 2)], return_offsets_mapping=True)
    assert encoding["entity_positions"] == [[7, 9], [0, 2]]
    assert [text[start:end] for start, end in encoding["offset_mapping"]] == [*"𠮷田以", "12.5", *"亿收購遠川"]


@pytest.mark.parametrize("seed", range(5))
def test_a_window_holds_both_entities_whole(tokenizer, seed):
    rng = random.Random(seed)
    for _ in range(200):
        text, limit = "".join(rng.choices("青禾科技的", k=rng.randint(12, 80))), rng.randint(12, 30)
        spans = [(start, start + rng.randint(1, 6)) for start in rng.choices(range(len(text) - 6), k=2)]
        encoding = tokenizer(text, entity_spans=spans, max_length=limit, return_offsets_mapping=True)
        kept = [start for start, _ in encoding["offset_mapping"]]
        assert len(kept) == len(encoding["input_ids"]) == min(len(text), limit)
        assert kept == sorted(set(kept))
        assert tokenizer.convert_ids_to_tokens(encoding["input_ids"]) == [text[index] for index in kept]
        for span, (start, end) in zip(spans, encoding["entity_positions"], strict=True):
            assert kept[start:end] == list(range(*span))


def test_long_text_is_windowed_by_default_and_entities_too_long_are_refused(tokenizer):
    text = "的" * 1000
    assert len(tokenizer(text, entity_spans=[(0, 2), (990, 992)])["input_ids"]) == tokenizer.model_max_length
    with pytest.raises(ValueError, match="more than the maximum length"):
        tokenizer(text, entity_spans=[(0, 200), (500, 700)])


@pytest.mark.parametrize("spans", [[(0, 2)], [(0, 2), (3, 99)], [(2, 2), (0, 1)], [0, 2]])
def test_bad_spans_are_refused(tokenizer, spans):
    with pytest.raises(ValueError, match="entity"):
        tokenizer("青禾科技", entity_spans=spans)


def test_rows_encoded_one_by_one_pad_to_the_batch(tokenizer):
    rows = [tokenizer(x["text"], entity_spans=tokenizer.find_pair(x["text"], x["head"], x["tail"])) for x in PAIRS]
    assert len({len(row["word_set_ids"][0][0]) for row in rows}) > 1
    padded, batch = DataCollatorWithPadding(tokenizer)(rows), encode(tokenizer)
    assert padded.keys() == batch.keys()
    for key in batch:
        assert torch.equal(padded[key], batch[key])


def test_padding_options(tokenizer):
    assert tokenizer("青禾", padding="max_length", max_length=5)["attention_mask"] == [1, 1, 0, 0, 0]
    assert tokenizer(["青禾"], padding=True, pad_to_multiple_of=4, return_tensors="np")["input_ids"].shape == (1, 4)
    with pytest.raises(ValueError, match="right"):
        tokenizer(["青禾", "青"], padding=True, padding_side="left")


def test_it_survives_saving_and_pickling_and_keeps_its_fingerprint(tokenizer, saved):
    loaded = AutoTokenizer.from_pretrained(saved["lan"])
    before = Hasher.hash(loaded)
    for copy in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert dict(copy("青禾科技收購１家")) == dict(tokenizer("青禾科技收购2家"))
    assert Hasher.hash(loaded) == before
