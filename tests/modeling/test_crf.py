import re
from itertools import pairwise, product

import pytest
import torch

from lattice_re.modeling.lattice_crf import Crf
from lattice_re.modeling.tag_scheme import spans_of_tags, tags_for, tags_of_span

# Each scheme with a regular expression for its valid sequences.
SCHEMES = {
    "bmes": (tags_for("xy"), r"(O|S-.|B-(.)(M-\2)*E-\2)*"),
    "bio": (["O", "B-x", "I-x", "B-y", "I-y"], r"(O|B-(.)(I-\2)*)*"),
}


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("seed", range(4))
@torch.no_grad()
def test_likelihood_best_path_and_marginals_equal_brute_force(scheme, seed):
    torch.manual_seed(seed)
    (tags, valid), lengths = SCHEMES[scheme], [4, 1, 3, 2]
    crf = Crf(tags)
    crf.transitions.normal_()
    emissions = torch.randn(4, 4, len(tags)) * 3
    mask = torch.arange(4) < torch.tensor(lengths)[:, None]
    decoded, marginals = crf.decode(emissions, mask), crf.marginals(emissions, mask)

    gold, expected = torch.full((4, 4), -100), []
    for row, length in enumerate(lengths):
        paths = [
            x for x in product(range(len(tags)), repeat=length) if re.fullmatch(valid, "".join(tags[i] for i in x))
        ]
        scores = torch.tensor(
            [
                sum(emissions[row, t, tag] for t, tag in enumerate(path))
                + sum(crf.transitions[step] for step in pairwise([-1, *path, -1]))
                for path in paths
            ]
        )
        assert tuple(decoded[row, :length].tolist()) == paths[scores.argmax()]
        last = sum(p for p, path in zip(scores.softmax(0), paths, strict=True) if path[-1] == 0)
        assert marginals[row, length - 1, 0].item() == pytest.approx(last.item(), abs=1e-4)
        chosen = torch.randint(len(paths), ()).item()
        gold[row, :length] = torch.tensor(paths[chosen])
        expected.append(scores.log_softmax(0)[chosen].item())
    assert crf.log_likelihood(emissions, gold, mask).tolist() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_no_emissions_force_an_invalid_path(scheme):
    torch.manual_seed(0)
    tags, valid = SCHEMES[scheme]
    paths = Crf(tags).decode(torch.randn(50, 30, len(tags)) * 1e4, torch.ones(50, 30, dtype=torch.bool))
    assert all(re.fullmatch(valid, "".join(tags[tag] for tag in path)) for path in paths.tolist())


def test_spans_survive_being_tags():
    tags = [*tags_of_span(1, "a-b"), *tags_of_span(2, "a-b"), "O", *tags_of_span(4, "c")]
    assert spans_of_tags(tags) == [(0, 1, "a-b"), (1, 3, "a-b"), (4, 8, "c")]
