"""A transformer that gives every token of a document of any length its own vector."""

from collections.abc import Iterator, Sequence
from itertools import chain, starmap
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from ..corpus.grouping import fill
from ..layers.adapters import AdaptedLinear, replace_modules
from ..layers.dropout import Dropout
from .attention import use_faster_attention
from .bert import Bert, run_passes
from .cpu import side_by_side
from .merging import SAMPLE, merge
from .passes import Pass, first_position
from .precision import Precision, autocast, uses_int8
from .pretrained import Pretrained
from .windows import Window, cut_windows, group_passes, pack_passes, share_out

Ints = NDArray[np.int64]


class EncoderNetwork(nn.Module):
    # Larger passes fall out of the CPU's cache and are slower. Training keeps its activations anyway.
    CPU_PASS_PIECES = 1024
    GPU_PASS_PIECES = 32_768
    # Past this many pieces, training recomputes activations in the backward pass instead of keeping them.
    KEPT_PIECES = 8192

    def __init__(
        self, base: Pretrained, *, window: int, overlap: int, rank: int, precision: Precision
    ) -> None:
        super().__init__()
        self.transformer, self.wordpieces = base
        config = self.transformer.config
        self.width: int = config.hidden_size
        self.padding: int = config.pad_token_id or 0
        self.positions: int = config.max_position_embeddings - first_position(self.transformer)
        self.has_segments = getattr(config, "type_vocab_size", 0) > self.wordpieces.second_segment > 0
        self.window = min(window, self.positions)
        self.room = self.window - len(self.wordpieces.prefix) - len(self.wordpieces.suffix)
        if not 0 <= overlap < self.room:
            raise ValueError(f"The encoder's overlap must be from 0 to {self.room - 1}, not {overlap}.")
        self.overlap = overlap
        # The first DeBERTa's attention mask overflows under autocast.
        self.precision = "fp32" if config.model_type == "deberta" and precision != "int8" else precision
        if not self._is_bert:
            use_faster_attention(self.transformer)
            replace_modules(self.transformer, nn.Dropout, lambda _: Dropout())
        if rank:
            self.transformer.requires_grad_(False)
            replace_modules(self.transformer, nn.Linear, lambda linear: AdaptedLinear(linear, rank=rank))
        # In a list, so that torch does not count it among this module's weights.
        self._for_inference: list[nn.Module] = []
        # The transformer comes in the other mode than a new module is in.
        self.train()

    def forward(
        self, documents: Sequence[Sequence[str]], companions: Sequence[Sequence[str]] | None = None
    ) -> Tensor:
        """Returns (words, width): the mean of the pieces of each word of the documents.

        documents: the words of each.
        companions: for each, the words of a second text, such as a question. It follows every window.
        """
        splits = [self.wordpieces.split(words) for words in documents]
        windows: list[Window] = []
        seconds: list[Ints] = []
        total = 0
        for index, split in enumerate(splits):
            if split and not any(split):
                split[0] = [self.wordpieces.unknown]
            start, total = total, total + sum(map(len, split))
            size = self.room
            if companions:
                second = np.fromiter(chain.from_iterable(self.wordpieces.split(companions[index])), np.int64)
                size = self._room_beside(second)
            windows += cut_windows(start, total, size=size, overlap=self.overlap * size // self.room)
            if companions:
                seconds += [second] * (len(windows) - len(seconds))
        words = list(chain.from_iterable(splits))
        pieces = np.fromiter(chain.from_iterable(words), np.int64, total)
        counts = np.fromiter(map(len, words), np.int64, len(words))
        owners = np.repeat(np.arange(len(words)), counts)

        vectors = torch.zeros(len(words), self.width, device=self.transformer.device)
        for members, hidden in self.encode(
            [pieces[window.start : window.end] for window in windows], seconds
        ):
            kept, rows = [], []
            for slot, member in enumerate(members):
                window = windows[member]
                kept.append(np.arange(window.keep_start, window.keep_end))
                rows.append(kept[-1] - window.start + slot * hidden.shape[1] + len(self.wordpieces.prefix))
            selected = hidden.flatten(0, 1).index_select(0, self._tensor(np.concatenate(rows)))
            vectors.index_add_(0, self._tensor(owners[np.concatenate(kept)]), selected.float())
        vectors /= self._tensor(counts.clip(min=1))[:, None]
        if not counts.all():
            self._fill_whitespace(vectors, counts, [len(split) for split in splits])
        return vectors

    def encode(
        self, sequences: Sequence[Ints], seconds: Sequence[Ints] | None = None
    ) -> Iterator[tuple[list[int], Tensor]]:
        """Encode sequences of at most `room` wordpieces, with the special pieces put around each.

        seconds: a second sequence for each. A pair with its special pieces must fit in `positions`.
        Yields, a pass at a time, the indices of some sequences and their vectors: (sequences, padded, width).
        """
        prefix, middle, suffix = self.wordpieces.prefix, self.wordpieces.middle, self.wordpieces.suffix
        tails: list[Any] = [[*middle, *s, *suffix] for s in seconds] if seconds else [suffix] * len(sequences)
        lengths = np.array([len(prefix) + len(s) + len(t) for s, t in zip(sequences, tails, strict=True)])
        device = self.transformer.device
        budget = self.CPU_PASS_PIECES * (1 + self.training) if device.type == "cpu" else self.GPU_PASS_PIECES
        unpadded = self._is_bert and device.type == "cpu"

        def inputs(padded: int, members: list[int]) -> Pass:
            ids, segments = (
                np.full((len(members), padded), self.padding),
                np.zeros((len(members), padded), int),
            )
            for slot, member in enumerate(members):
                ids[slot, : lengths[member]] = np.concatenate([prefix, sequences[member], tails[member]])
                if seconds and self.has_segments:
                    segments[slot, len(prefix) + len(sequences[member]) + len(middle) :] = 1
            mask = np.arange(padded) < lengths[members, None]
            # Where sequences are padded to keep batch-mates from mattering, the mask must not come and go.
            is_full = mask.all() and (self.training or unpadded)
            return Pass(self._tensor(ids), self._tensor(segments), None if is_full else self._tensor(mask))

        if self.training:
            passes = list(pack_passes(lengths.tolist(), pieces=budget))
            sized = ((own, own.ids.numel()) for own in starmap(inputs, passes))
            outputs = self._train_on(list(fill(sized, budget * 2 // 3)))
        else:
            longest = self.positions if seconds else self.window
            # Small passes can be shared out evenly, and cost nothing where they are joined again.
            pieces = budget // 8 if unpadded else budget
            passes = list(group_passes(lengths.tolist(), longest=longest, pieces=pieces, unpadded=unpadded))
            outputs = self._infer(list(starmap(inputs, passes)), budget)
        yield from zip((members for _, members in passes), chain.from_iterable(outputs), strict=True)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if not self._is_bert:
            use_faster_attention(self.transformer)

    def weights_changed(self) -> None:
        self._for_inference.clear()

    @property
    def _is_bert(self) -> bool:
        return isinstance(self.transformer, Bert)

    def _infer(self, passes: list[Pass], budget: int) -> Iterator[list[Tensor]]:
        merged, device = self._merged(), self.transformer.device

        def run(share: slice) -> list[Tensor]:
            # A head may be calling under its own autocast.
            with autocast("fp32" if uses_int8(self.precision, device) else self.precision, device):
                return run_passes(merged, passes[share])

        threads = torch.get_num_threads() if device.type == "cpu" else 1
        shares = share_out([own.ids.numel() for own in passes], pieces=budget, threads=threads)
        return side_by_side(run, shares) if device.type == "cpu" else map(run, shares)

    def _train_on(self, bundles: list[list[Pass]]) -> Iterator[list[Tensor]]:
        device = self.transformer.device
        if uses_int8(self.precision, device):
            for module in self.transformer.modules():
                if isinstance(module, AdaptedLinear):
                    module.quantize()
        seen = 0
        for passes in bundles:
            seen += sum(own.ids.numel() for own in passes)
            with autocast(self.precision, device):
                if seen > self.KEPT_PIECES:
                    output = checkpoint(run_passes, self.transformer, passes, use_reentrant=False)
                else:
                    output = run_passes(self.transformer, passes)
            yield output

    def _room_beside(self, second: Ints) -> int:
        free = self.positions - (self.window - self.room) - len(self.wordpieces.middle)
        if len(second) > free * 7 // 8:
            raise ValueError(
                f"A question, or the second text of a pair, has {len(second):,} wordpieces. "
                f"This encoder can read {free * 7 // 8} beside another text."
            )
        return min(self.room, free - len(second))

    def _merged(self) -> nn.Module:
        if not self._for_inference:
            pieces = [*chain.from_iterable(self.wordpieces.split(SAMPLE.split()))][: self.room]
            ids = self._tensor(np.array([[*self.wordpieces.prefix, *pieces, *self.wordpieces.suffix]]))
            self._for_inference.append(merge(self.transformer, self.precision, Pass(ids, 0 * ids, None)))
        return self._for_inference[0]

    def _fill_whitespace(self, vectors: Tensor, counts: Ints, lengths: list[int]) -> None:
        """Whitespace takes the mean of the words on either side, so line breaks do not disturb the text."""
        blank, solid = np.flatnonzero(counts == 0), np.flatnonzero(counts)
        document = np.repeat(np.arange(len(lengths)), lengths)
        following = np.searchsorted(solid, blank)
        before, after = solid[(following - 1).clip(min=0)], solid[following.clip(max=len(solid) - 1)]
        before = np.where(document[before] == document[blank], before, after)
        after = np.where(document[after] == document[blank], after, before)
        vectors[self._tensor(blank)] = (vectors[self._tensor(before)] + vectors[self._tensor(after)]) / 2

    def _tensor(self, array: NDArray) -> Tensor:
        return torch.as_tensor(array, device=self.transformer.device)
