"""Ways to get outputs from an `AttentionDecoder`: ids without START or END, a list for each row of memory."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .decoder import AttentionDecoder, Memory
from .vocabulary import END, PAD, START, UNKNOWN


@torch.no_grad()
def beam_search(
    decoder: AttentionDecoder,
    memory: Memory,
    *,
    max_length: int | Sequence[int],
    beams: int = 1,
    min_length: int = 0,
    length_penalty: float = 1.0,
    no_repeat: int = 0,
) -> list[list[int]]:
    """The likeliest outputs that have no UNKNOWN. One beam is greedy search.

    max_length: the most words, for all rows or for each.
    length_penalty: outputs are ranked by log-probability over (words + 1) to this power.
    no_repeat: no run of this many words comes twice, if not 0.
    """
    device = memory.states.device
    rows = torch.arange(len(memory.states), device=device)
    limits = torch.as_tensor(max_length, device=device).expand(len(rows))
    outputs: list[list[int]] = [[] for _ in rows]
    written = torch.full((len(rows), 1, 1), START, device=device)
    scores = torch.zeros(len(rows), 1, device=device)
    ended = torch.zeros_like(scores, dtype=torch.bool)
    state = decoder.start(memory)
    while len(rows):
        log_probs, state = decoder.step(memory, written[..., -1], state)
        length = written.shape[2] - 1
        ending = log_probs[..., END].clamp(min=-1e9)
        if no_repeat and length >= no_repeat:
            log_probs.scatter_(2, _repeats(written, no_repeat), -torch.inf)
        log_probs[..., UNKNOWN] = -torch.inf
        log_probs[ended | (limits <= length)[:, None]] = -torch.inf
        too_short = (limits > length)[:, None] & (length < min_length)
        log_probs[..., END] = ending.masked_fill(ended | too_short, -torch.inf)
        # An output that has ended stays in the beam, padded at no cost.
        log_probs[..., PAD] = torch.where(ended, 0.0, -torch.inf)

        totals = log_probs.add_(scores[..., None]).flatten(1)
        scores, best = totals.topk(min(beams, totals.shape[1]))
        parents, words = best // log_probs.shape[2], best % log_probs.shape[2]
        within = torch.arange(len(rows), device=device)[:, None]
        written = torch.cat([written[within, parents], words[..., None]], 2)
        ended = (words == END) | (words == PAD) | scores.isinf()
        parents = parents + within * log_probs.shape[1]

        done = ended.all(1)
        if done.any():
            lengths = (written[done, :, 1:] != PAD).sum(2).clamp(min=1)
            winners = (scores[done] / lengths**length_penalty).argmax(1)
            for row, ids in zip(rows[done].tolist(), written[within[done, 0], winners].tolist(), strict=True):
                outputs[row] = _words(ids)
            rows, limits, written, scores, ended, parents = (
                values[~done] for values in (rows, limits, written, scores, ended, parents)
            )
            memory = memory.select(~done)
        state = state[0][:, parents.flatten()], state[1][:, parents.flatten()]
    return outputs


@torch.no_grad()
def sample(decoder: AttentionDecoder, memory: Memory, *, max_length: int, count: int = 1) -> list[list[int]]:
    """`count` outputs for each row in turn, drawn from the decoder's own distribution."""
    written = torch.full((len(memory.states), count, 1), START, device=memory.states.device)
    hidden, cell = decoder.start(memory)
    state = hidden.repeat_interleave(count, 1), cell.repeat_interleave(count, 1)
    while written.shape[2] <= max_length and not (written == END).any(2).all():
        log_probs, state = decoder.step(memory, written[..., -1], state)
        # `torch.multinomial` draws a random number for every word. This draws one.
        bounds = log_probs.exp_().cumsum_(2)
        draws = (1 - torch.rand_like(bounds[..., :1])) * bounds[..., -1:]
        written = torch.cat([written, torch.searchsorted(bounds, draws)], 2)
    return [_words(ids) for ids in written.flatten(0, 1).tolist()]


def _repeats(written: Tensor, size: int) -> Tensor:
    """written: (batch, beams, steps). Returns (batch, beams, runs): words that would repeat a run, or PAD."""
    runs = written.unfold(2, size, 1)
    matches = (runs[..., :-1] == runs[:, :, -1:, 1:]).all(3)
    return runs[..., -1].masked_fill(~matches, PAD)


def _words(ids: list[int]) -> list[int]:
    return [word for word in ids[1 : ids.index(END) if END in ids else None] if word != PAD]
