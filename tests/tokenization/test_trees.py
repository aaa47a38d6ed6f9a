import random
from itertools import combinations

import networkx
import pytest

import lattice_re
from lattice_re.tokenization.dependency_trees import FAR_FROM_PATH, check_tree, load_parser

TEXT = "smoke came from fires"
TREE = [[0, 5, 2], [6, 10, 0], [11, 15, 4], [16, 21, 2]]


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        (TREE[:2], "too short for its text: no word of it covers 'from fires'"),
        ([*TREE, [22, 23, 2]], "word 5 .* text of 21 characters"),
        ([[0, 5, 2], [6, 10, 4], *TREE[2:]], "cycle through word"),
        ([[0, 5, 1], *TREE[1:]], "cycle through word 1, 'smoke'"),
        ([[0, 5, 5], *TREE[1:]], "head 5, but the tree has 4 words"),
        ([[0, 7, 2], *TREE[1:]], "overlaps"),
        ([2, 0, 4, 2], "start, end, head"),
        ([[0, 5, 1.5], *TREE[1:]], "whole numbers"),
        ([[0, 5, float("inf")], *TREE[1:]], "whole numbers"),
        ([], "too short"),
    ],
)
def test_a_bad_tree_is_refused(tree, message):
    with pytest.raises(ValueError, match=message):
        check_tree(TEXT, tree)


def test_distances_to_the_path_are_those_that_networkx_finds():
    rng, tokenizer = random.Random(0), lattice_re.build_word_tokenizer(["a"], tree_source="data")
    for _ in range(200):
        order = rng.sample(range(1, (size := rng.randint(2, 14)) + 1), size)
        heads = {order[0]: 0} | {word: rng.choice(order[max(i - 2, 0) : i]) for i, word in enumerate(order) if i}
        graph = networkx.Graph((word, head) for word, head in heads.items() if head)
        firsts = rng.sample(range(size), 2)
        entities = [range(first, min(first + rng.randint(1, 2), size)) for first in firsts]
        links = tokenizer(
            "a " * size,
            entity_spans=[(2 * entity[0], 2 * entity[-1] + 1) for entity in entities],
            trees=[[2 * word - 2, 2 * word - 1, heads[word]] for word in sorted(heads)],
        )["tree_links"]
        ends = {word + 1 for entity in entities for word in entity}
        path = {word for pair in combinations(ends, 2) for word in networkx.shortest_path(graph, *pair)}
        steps = networkx.multi_source_dijkstra_path_length(graph, path)
        assert links == [[word, heads[word], min(steps[word], FAR_FROM_PATH)] for word in sorted(heads)]


def test_characters_take_the_links_of_their_word_even_in_a_window(word_list):
    tokenizer = lattice_re.build_tokenizer(["青禾"], word_list, tree_source="data")
    tree = [[0, 2, 3], [2, 4, 3], [5, 7, 0], [7, 9, 3]]
    encoded = tokenizer("昨天青禾 收购远川", entity_spans=[(2, 4), (7, 9)], trees=tree, max_length=7)
    assert [row[:2] for row in encoded["tree_links"]] == [[2, 3], [2, 3], [0, 0], [3, 0], [3, 0], [4, 3], [4, 3]]


def test_a_missing_tree_is_named_with_its_parser():
    tokenizer = lattice_re.build_word_tokenizer([TEXT], tree_source="data:CoreNLP")
    with pytest.raises(ValueError, match=r"reads dependency trees.*CoreNLP"):
        tokenizer(TEXT, entity_spans=[(0, 5), (16, 21)])


def test_a_checkpoint_cannot_name_any_package_as_its_parser():
    with pytest.raises(ValueError, match="spaCy model pytest, which is not installed"):
        load_parser("pytest")
