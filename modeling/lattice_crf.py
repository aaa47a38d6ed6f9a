"""A linear-chain CRF over valid tag sequences only. Emissions are `[batch, length, tags]`, padded on the right."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from .masked_lstm import reverse_text
from .tag_scheme import allowed_transitions

# Not -inf, whose gradients are NaN; far below any sum of real scores.
_FORBIDDEN = -1e9
_NEGLIGIBLE = 1e-30


class Crf(nn.Module):
    def __init__(self, tags: Sequence[str]) -> None:
        super().__init__()
        self.allowed = allowed_transitions(tags)
        # The last row scores the first tag of a sentence, and the last column its last tag.
        self.transitions = nn.Parameter(torch.zeros(len(tags) + 1, len(tags) + 1))

    def _constrained(self) -> Tensor:
        allowed = torch.tensor(self.allowed, device=self.transitions.device)
        return self.transitions.float().masked_fill(~allowed, _FORBIDDEN)

    def log_likelihood(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """`[batch]`. Tags on padding are ignored."""
        transitions, emissions = self._constrained(), emissions.float()
        edge = emissions.shape[-1]
        emitted = emissions.gather(-1, tags.masked_fill(~mask, 0)[..., None]).squeeze(-1)
        path = nn.functional.pad(tags.masked_fill(~mask, edge), (1, 1), value=edge)
        steps = transitions[path[:, :-1], path[:, 1:]] * nn.functional.pad(mask, (1, 0), value=True)
        last = _at_last(_sum_paths(emissions, transitions), mask)
        return (emitted * mask).sum(1) + steps.sum(1) - (last + transitions[:-1, -1]).logsumexp(-1)

    def marginals(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """`[batch, length, tags]`: the probability of each tag, over all paths."""
        transitions, emissions = self._constrained(), emissions.float()
        from_right = reverse_text(_sum_paths(reverse_text(emissions, mask), transitions.T), mask)
        return (_sum_paths(emissions, transitions) + from_right - emissions).softmax(-1)

    def decode(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """`[batch, length]`: the best path, with -100 on padding."""
        transitions, columns = self._constrained(), emissions.float().unbind(1)
        scores, pointers = [transitions[-1, :-1] + columns[0]], []
        into = transitions[:-1, :-1].T.contiguous()
        for column in columns[1:]:
            best, previous = (scores[-1][:, None, :] + into).max(-1)
            scores.append(best + column)
            pointers.append(previous)
        path = [(_at_last(torch.stack(scores, dim=1), mask) + transitions[:-1, -1]).argmax(-1)]
        for previous, in_text in zip(reversed(pointers), reversed(mask.unbind(1)), strict=False):
            path.append(torch.where(in_text, previous.gather(1, path[-1][:, None])[:, 0], path[-1]))
        return torch.stack(path[::-1], dim=1).masked_fill(~mask, -100)


def _sum_paths(emissions: Tensor, transitions: Tensor) -> Tensor:
    """`[batch, length, tags]`: the log of the summed scores of all paths that reach each tag at each position."""
    first, *rest = emissions.unbind(1)
    sums, inner = [transitions[-1, :-1] + first], transitions[:-1, :-1].exp()
    # A matrix product of scaled probabilities, which is several times faster than `logsumexp` over all pairs of tags.
    with torch.autocast(emissions.device.type, enabled=False):
        for column in rest:
            top = sums[-1].detach().amax(-1, keepdim=True)
            sums.append(((sums[-1] - top).exp() @ inner).clamp(min=_NEGLIGIBLE).log() + top + column)
    return torch.stack(sums, dim=1)


def _at_last(scores: Tensor, mask: Tensor) -> Tensor:
    return scores[torch.arange(len(scores), device=scores.device), mask.sum(1) - 1]
