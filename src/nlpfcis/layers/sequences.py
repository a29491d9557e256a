"""An LSTM with attention over many sequences of very different lengths."""

import torch
from torch import Tensor, nn

from .recurrent import LSTM
from .shapes import round_up


class SequenceEncoder(nn.Module):
    """One level of a hierarchical attention network (Yang et al., 2016)."""

    def __init__(self, width: int, *, attends: bool, bf16: bool = False) -> None:
        """attends: if False, a sequence's vector is its last state."""
        super().__init__()
        self.bf16 = bf16
        self.lstm = LSTM(width, width)
        layers = nn.Linear(width, width // 2), nn.Tanh(), nn.Linear(width // 2, 1, bias=False)
        self.score = nn.Sequential(*layers) if attends else None

    def forward(self, items: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """items: (n, width), the sequences end to end; lengths: (sequences,), none of them 0.

        Returns the items' states (n, width), the sequences' vectors (sequences, width) and attention (n,).
        """
        states = self._states(items, lengths)
        if self.score is None:
            weights = states.new_zeros(len(states)).index_fill(0, lengths.cumsum(0) - 1, 1.0)
            return states, states[weights > 0], weights
        owners = torch.repeat_interleave(lengths)
        scores = self.score(states)[:, 0]
        peaks = scores.new_zeros(len(lengths)).scatter_reduce(0, owners, scores, "amax", include_self=False)
        weights = (scores - peaks.detach()[owners]).exp()
        weights = weights / peaks.new_zeros(len(lengths)).index_add(0, owners, weights)[owners]
        vectors = states.new_zeros(len(lengths), states.shape[1])
        return states, vectors.index_add(0, owners, states * weights[:, None]), weights

    def _states(self, items: Tensor, lengths: Tensor) -> Tensor:
        # Packed sequences miss the CPU's fused kernel, so those of like length are padded together.
        starts = lengths.cumsum(0) - lengths
        classes = lengths.clamp(min=4).log2().ceil()
        places, masks = [], []
        for members in classes == classes.unique()[:, None]:
            steps = torch.arange(round_up(int(lengths[members].max()), bits=3), device=items.device)[:, None]
            count = int(members.sum())
            filler = (0, round_up(count, bits=3) - count)
            places.append((nn.functional.pad(starts[members], filler) + steps).flatten())
            masks.append(steps < nn.functional.pad(lengths[members], filler))
        place, is_real = torch.cat(places), torch.cat([mask.flatten() for mask in masks])
        padded = items.index_select(0, place * is_real).split([mask.numel() for mask in masks])
        # Only the LSTM's shapes recur, and in bf16 each new shape is compiled.
        with torch.autocast(items.device.type, torch.bfloat16, enabled=self.bf16):
            states = [
                self.lstm(rows.unflatten(0, mask.shape))[0].flatten(0, 1)
                for rows, mask in zip(padded, masks, strict=True)
            ]
        back = place.new_empty(len(items)).index_copy(0, place[is_real], is_real.nonzero()[:, 0])
        return torch.cat(states).index_select(0, back).float()
