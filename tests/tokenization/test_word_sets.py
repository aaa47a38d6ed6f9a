import random

import pytest

from lattice_re import LatticeTokenizer, build_tokenizer
from lattice_re.tokenization.lattice_vocabulary import Vocabulary


def brute_force_sets(text, words):
    sets = [[set(), set(), set(), set()] for _ in text]
    for start in range(len(text)):
        for end in range(start + 1, len(text) + 1):
            if (word := text[start:end]) in words:
                for index in range(start, end):
                    place = 3 if len(word) == 1 else 0 if index == start else 2 if index == end - 1 else 1
                    sets[index][place].add(word)
    return sets


def weighted_words(tokenizer, ids, weights):
    return {tokenizer.words[word]: weight for word, weight in zip(ids, weights, strict=True) if word}


@pytest.mark.parametrize("seed", range(40))
def test_word_sets_equal_a_brute_force_match(seed):
    rng = random.Random(seed)

    def text(longest):
        return "".join(rng.choices("甲乙丙𠮷", k=rng.randint(1, longest)))

    listed = {text(5) for _ in range(rng.randint(0, 60))}
    words = dict(zip(sorted(listed), rng.sample(range(1, 1000), len(listed)), strict=True))
    cap = rng.choice([1, 2, 50])
    tokenizer = LatticeTokenizer(vocabulary=Vocabulary("甲乙", words, {}), max_word_set_size=cap)
    texts = [text(20) for _ in range(5)]
    encoding = tokenizer(texts)

    largest = 1
    for row, sentence in enumerate(texts):
        for index, sets in enumerate(brute_force_sets(sentence, words)):
            for place, found in enumerate(sets):
                kept = sorted(found, key=words.get, reverse=True)[:cap]
                expected = {word: words[word] / sum(map(words.get, kept)) for word in kept} or {"none": 1}
                ids, weights = (encoding[key][row][index][place] for key in ("word_set_ids", "word_set_weights"))
                assert weighted_words(tokenizer, ids, weights) == pytest.approx(expected)
                largest = max(largest, len(kept))
    assert len(encoding["word_set_ids"][0][0][0]) == largest


def test_the_bridge_ends_two_words_of_the_default_lexicon():
    tokenizer = build_tokenizer(["南京市长江大桥"])
    encoding = tokenizer("南京市长江大桥")
    ending = weighted_words(tokenizer, encoding["word_set_ids"][6][2], encoding["word_set_weights"][6][2])
    assert {"长江大桥", "大桥"} <= ending.keys()
    assert all(word in "南京市长江大桥" for word in tokenizer.vocabulary.words)
