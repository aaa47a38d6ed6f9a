import random

import pytest

from lattice_re.tokenization.mention_finding import find_pair


def test_a_name_inside_the_other_takes_its_own_mention():
    assert find_pair("松岭能源集团持有松岭能源35%", "松岭能源集团", "松岭能源") == ((0, 6), (8, 12))


def test_nested_mentions_serve_where_there_are_no_others():
    assert find_pair("母亲五岁时", "母亲", "母亲五岁时") == ((0, 2), (0, 5))


def test_offsets_are_kept_and_the_name_takes_the_closest_mention():
    assert find_pair("甲乙……甲…乙", (4, 5), "乙") == ((4, 5), (6, 7))


@pytest.mark.parametrize("head", ["丙", "", (1, 1), (-1, 1), (0, 9)])
def test_an_entity_that_is_not_there_is_refused(head):
    with pytest.raises(ValueError, match="entity"):
        find_pair("甲乙", head, "乙")


@pytest.mark.parametrize("seed", range(5))
def test_the_pair_is_the_closest_by_brute_force(seed):
    rng = random.Random(seed)
    for _ in range(200):
        text = "".join(rng.choices("甲乙丙", k=12))
        head, tail = (text[start : start + rng.randint(1, 3)] for start in rng.choices(range(10), k=2))
        heads, tails = ([(i, i + len(x)) for i in range(12) if text.startswith(x, i)] for x in (head, tail))
        gaps = [gap for h in heads for t in tails if (gap := max(h[0] - t[1], t[0] - h[1])) >= 0]
        h, t = find_pair(text, head, tail)
        assert h in heads and t in tails
        assert not gaps or max(h[0] - t[1], t[0] - h[1]) == min(gaps)
        assert sorted(find_pair(text, tail, head)) == sorted((h, t))
