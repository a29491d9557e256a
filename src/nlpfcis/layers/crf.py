"""A linear-chain conditional random field that knows only legal paths (Lafferty et al., 2001).

The recursions run in numpy, whose steps cost a fraction of torch's. The gradient of a log partition
function is the posterior, so the forward-backward pass gives the loss's gradient as well.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

Floats = NDArray[np.float64]
# A tag further than this below a token's best counts as this far, so that no legal path underflows.
LOWEST_EMISSION = -200.0


def legal_transitions(tags: Sequence[str]) -> NDArray[np.bool_]:
    """For BIO or BIOES tags. Returns (from, to)."""
    kinds, labels = np.array([tag[0] for tag in tags]), np.array([tag[2:] for tag in tags])
    is_open, continues = np.isin(kinds, ["B", "I"])[:, None], np.isin(kinds, ["I", "E"])
    must_continue = is_open & np.isin(kinds, ["E", "S"]).any()
    return np.where(continues, is_open & (labels[:, None] == labels), ~must_continue)


class Posterior(NamedTuple):
    """log_partition: (batch,); tags: (batch, n, tags); transitions: (tags, tags), expected counts."""

    log_partition: Floats
    tags: Floats
    transitions: Floats


class CRF(nn.Module):
    """`tags` begin with "O", which also stands before and after each sequence, and in its padding."""

    def __init__(self, tags: Sequence[str]) -> None:
        super().__init__()
        self.legal = legal_transitions(tags)
        self.transitions = nn.Parameter(torch.zeros(len(tags), len(tags)))

    def loss(self, emissions: Tensor, allowed: Tensor, lengths: Tensor | Sequence[int]) -> Tensor:
        """The negative log probability that every tag is an allowed one, summed over the batch.

        emissions, allowed: (batch, n, tags). Each sequence must allow at least one legal path.
        """
        scores, transitions = self._scores(emissions, lengths)
        forbidden = np.zeros(scores.shape, dtype=bool)
        forbidden[:, :-1] = ~allowed.cpu().numpy()
        forbidden &= _is_inside(lengths, scores.shape[1])[..., None]
        free, gold = (_posterior(s, transitions) for s in (scores, np.where(forbidden, -np.inf, scores)))
        emissions = emissions.float()
        slope = (emissions * emissions.new_tensor((free.tags - gold.tags)[:, :-1])).sum()
        slope = slope + (self.transitions * emissions.new_tensor(free.transitions - gold.transitions)).sum()
        return slope - slope.detach() + (free.log_partition - gold.log_partition).sum()

    def decode(self, emissions: Tensor, lengths: Tensor | Sequence[int]) -> Tensor:
        """emissions: (batch, n, tags). Returns the best paths: (batch, n)."""
        scores, transitions = self._scores(emissions, lengths)
        batch, steps, _ = scores.shape
        best = np.ascontiguousarray(scores.transpose(1, 0, 2))
        best[0] += transitions[0]
        # Where the longest sequences come first, those that have ended cost nothing.
        live = (_is_inside(lengths, steps) * np.arange(1, batch + 1)[:, None]).max(axis=0, initial=0).tolist()
        for step, rows in enumerate(live[1:], 1):
            best[step, :rows] += (best[step - 1, :rows].T[..., None] + transitions[:, None]).max(axis=0)
        paths = np.zeros((steps, batch), dtype=np.int64)
        for step in range(steps - 2, -1, -1):
            paths[step] = (best[step] + transitions.T[paths[step + 1]]).argmax(axis=1)
        return torch.as_tensor(paths[:-1].T)

    def marginals(self, emissions: Tensor, lengths: Tensor | Sequence[int]) -> Tensor:
        """emissions: (batch, n, tags). Returns each tag's probability, in the same shape."""
        return torch.as_tensor(_posterior(*self._scores(emissions, lengths), counts=False).tags[:, :-1])

    def _scores(self, emissions: Tensor, lengths: Tensor | Sequence[int]) -> tuple[Floats, Floats]:
        """The emissions with one more step, in which every sequence has ended, and the transitions."""
        scores = np.pad(emissions.detach().cpu().double().numpy(), [(0, 0), (0, 1), (0, 0)])
        scores -= scores.max(axis=2, keepdims=True)
        scores.clip(min=LOWEST_EMISSION, out=scores)
        scores[~_is_inside(lengths, scores.shape[1])] = np.where(np.arange(scores.shape[2]), -np.inf, 0)
        return scores, np.where(self.legal, self.transitions.detach().cpu().double().numpy(), -np.inf)


def _is_inside(lengths: Tensor | Sequence[int], steps: int) -> NDArray[np.bool_]:
    return np.arange(steps) < torch.as_tensor(lengths).cpu().numpy()[:, None]


def _posterior(scores: Floats, transitions: Floats, *, counts: bool = True) -> Posterior:
    """Forward-backward on probabilities that are rescaled at each step (Rabiner, 1989).

    counts: if False, the transitions' are not worked out, and are NaN.
    """
    potentials, moves = np.exp(scores.transpose(1, 0, 2), order="C"), np.exp(transitions)
    steps, batch, tags = potentials.shape
    forward, scales = np.zeros((steps + 1, batch, tags)), np.empty((steps, batch, 1))
    forward[0, :, 0] = 1
    for step in range(steps):
        reached = forward[step] @ moves * potentials[step]
        scales[step] = reached.sum(axis=1, keepdims=True)
        forward[step + 1] = reached / scales[step]
    potentials /= scales
    # A tag that no path reaches could otherwise grow without bound on the way back.
    potentials *= forward[1:] > 1e-280
    backward = np.ones_like(potentials)
    for step in range(steps - 1, 0, -1):
        backward[step - 1] = potentials[step] * backward[step] @ moves.T
    used = _summed_outer_products(forward[:-1], potentials * backward) if counts else np.nan
    backward *= forward[1:]
    return Posterior(np.log(scales).sum(axis=0)[:, 0], backward.transpose(1, 0, 2), used * moves)


def _summed_outer_products(left: Floats, right: Floats) -> Floats:
    """left, right: (steps, batch, tags). Returns (tags, tags)."""
    # A product this large would wake numpy's own threads, which then spin on the cores that torch needs.
    return torch.tensordot(torch.from_numpy(left), torch.from_numpy(right), dims=([0, 1], [0, 1])).numpy()
