import random
from collections import Counter

import pytest

from lattice_re.training.mention_swapping import MentionSwapper
from lattice_re.training.sampling import GroupedSampler
from lattice_re.training.tagging_batches import TaggingCollator, training_pieces


@pytest.mark.parametrize("seed", range(5))
def test_an_epoch_has_every_row_once_in_batches_of_like_length(seed):
    rng = random.Random(seed)
    lengths = [length for length in rng.choices(range(5, 200), k=rng.randint(500, 999)) for _ in range(2)]
    sampler = GroupedSampler(lengths, [row // 2 for row in range(len(lengths))], 16, seed)
    order = list(sampler)
    assert sorted(order) == list(range(len(lengths))) and len(sampler) == len(lengths)
    assert all(order[index] + 1 == order[index + 1] for index in range(0, len(order), 2))
    batches = [[lengths[row] for row in order[start : start + 16]] for start in range(0, len(order), 16)]
    assert sum(len(batch) * max(batch) for batch in batches) < 1.1 * sum(lengths)
    assert list(sampler) == order
    sampler.set_epoch(1)
    assert list(sampler) != order


def test_negatives_are_drawn_afresh_and_every_related_pair_stays():
    negative = [row >= 20 or row % 2 == 1 for row in range(1000)]
    sampler = GroupedSampler([1] * 1000, [row // 2 for row in range(1000)], 8, 0, negative, max_negative_ratio=2.5)
    seen = Counter()
    for epoch in range(3):
        sampler.set_epoch(epoch)
        assert len(set(sampler)) == len(sampler) == 20 + 25
        seen.update(sampler)
    assert all(seen[row] == 3 for row in range(20)) and len(seen) > 80


def test_tags_follow_tokens_and_the_longest_entity_wins(tokenizer):
    tags = ["O", "B-a", "M-a", "E-a", "S-a", "S-b"]
    spans = [{"start": start, "end": end, "type": kind} for start, end, kind in ((1, 5, "b"), (1, 7, "a"), (7, 8, "b"))]
    rows = [
        *training_pieces({"text": "在12.5亿元中", "entities": spans, "source": ""}, tokenizer),
        {"text": "的", "entities": []},
    ]
    batch = TaggingCollator(tokenizer, {tag: index for index, tag in enumerate(tags)})(rows)
    assert batch["labels"].tolist() == [[0, 1, 2, 3, 5], [0, -100, -100, -100, -100]]


def test_a_long_text_trains_in_pieces_with_its_entities(tokenizer):
    spans = [{"start": 7 * index + 2, "end": 7 * index + 4, "type": "a"} for index in range(50)]
    pieces = list(training_pieces({"text": "收购青禾股份。" * 50, "entities": spans, "source": ""}, tokenizer))
    assert [piece["text"][x["start"] : x["end"]] for piece in pieces for x in piece["entities"]] == ["青禾"] * 50


def test_swapped_mentions_keep_their_type_and_their_context():
    def row(text, *spans):
        return {"text": text, "entities": [{"start": a, "end": b, "type": kind} for a, b, kind in spans]}

    donors, sampler = [row("青禾科技的林", (0, 4, "ORG"), (5, 6, "PER"))], GroupedSampler([1], [0], 1, 0)
    given = row("请王五去远川。", (4, 6, "ORG"), (1, 3, "PER"))
    assert MentionSwapper(donors, 1, sampler)(given) == row("请林去青禾科技。", (1, 2, "PER"), (3, 7, "ORG"))
    assert MentionSwapper(donors, 0, sampler)(given)["text"] == given["text"]
