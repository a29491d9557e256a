"""The `radical_ner` component."""

import warnings
from collections.abc import Iterator

import numpy as np
import torch
from spacy.language import Language
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ...corpus.grouping import like_lengths
from ...corpus.record import Mention, flatten
from ...encoder.listeners import Tok2Vec
from ...encoder.windows import Window, cut_windows
from ..base import DEFAULT_TOK2VEC, SCORE_DIGITS, Scorer
from ..mentions.pipe import SCORE_WEIGHTS, Answers, MentionPipe, Stretch
from ..text import Text
from .model import KINDS

BEGIN, INSIDE, END, SINGLE = range(len(KINDS))


@Language.factory(
    "radical_ner",
    assigns=["doc.spans", "doc.ents"],
    default_config={
        "model": {"@architectures": "nlpfcis.RadicalNer.v1", "tok2vec": DEFAULT_TOK2VEC},
        "loss_weight": 1.0,
        "scorer": {"@scorers": "nlpfcis.mention_scorer.v1"},
    },
    default_score_weights=SCORE_WEIGHTS,
)
def make_radical_ner(
    nlp: Language, name: str, model: Tok2Vec, loss_weight: float, scorer: Scorer | None
) -> "RadicalNer":
    return RadicalNer(nlp.vocab, model, name, loss_weight=loss_weight, scorer=scorer)


class RadicalNer(MentionPipe):
    """Finds mentions that do not overlap, as the best path of tags through the whole document."""

    ALWAYS_MENTION_TERMS = True
    # The LSTM reads a long document in windows of so many words.
    WINDOW = 256
    OVERLAP = 32
    # Words scored at once, padding included.
    CHUNK = 2048
    # Words that go through the CRF at once, padding included.
    CRF_CHUNK = 32_768

    def build(self, nlp: Language | None) -> None:
        if self.cfg["nested"]:
            warnings.warn(
                f"{self.name} finds no mention inside another, and the training data has "
                f"{self.cfg['nested']:,} such. It learns the longer ones; mrc_ner would learn both.",
                stacklevel=2,
            )
        self.build_network(labels=len(self.labels))

    def loss(self, texts: list[Text], targets: list[Answers]) -> Tensor:
        total = self.tensor(0.0)
        for members, emissions, lengths in self._emissions(texts, targets):
            allowed = [torch.as_tensor(_allowed_tags(targets[member])) for member in members]
            total = total + self.network.crf.loss(emissions, pad_sequence(allowed, batch_first=True), lengths)
        return total

    def decode(self, texts: list[Text]) -> list[list[Mention]]:
        found: list[list[Mention]] = [[] for _ in texts]
        crf, names = self.network.crf, self.labels
        for members, emissions, lengths in self._emissions(texts):
            paths = crf.decode(emissions, lengths)
            certainty = crf.marginals(emissions, lengths).gather(2, paths[..., None])[..., 0].numpy()
            labels, kinds = np.divmod(paths.numpy() - 1, len(KINDS))
            rows, starts = np.nonzero((labels >= 0) & ((kinds == BEGIN) | (kinds == SINGLE)))
            _, lasts = np.nonzero((labels >= 0) & (kinds >= END))
            for row, start, last in zip(rows.tolist(), starts.tolist(), lasts.tolist(), strict=True):
                tokens = texts[members[row]].tokens
                score = round(float(certainty[row, start : last + 1].min()), SCORE_DIGITS)
                found[members[row]].append(
                    Mention(int(tokens[start]), int(tokens[last]) + 1, names[labels[row, start]], score=score)
                )
        return found

    def _emissions(
        self, texts: list[Text], targets: list[Answers] | None = None
    ) -> Iterator[tuple[list[int], Tensor, list[int]]]:
        """Groups of texts: their indices, their padded emissions (texts, words, tags) and their lengths."""
        windows = [
            (index, window)
            for index, text in enumerate(texts)
            for window in cut_windows(0, len(text), size=self.WINDOW, overlap=self.OVERLAP)
        ]

        def score(places: list[int]) -> dict[tuple[int, Window], Tensor]:
            group = [windows[place] for place in places]
            tokens, _ = self.read(texts, [Stretch(index, w.start, w.end) for index, w in group], targets)
            lengths = [window.end - window.start for _, window in group]
            return {
                (index, w): rows[w.keep_start - w.start : w.keep_end - w.start]
                for (index, w), rows in zip(group, self.network(tokens, lengths).split(lengths), strict=True)
            }

        groups = like_lengths([window.end - window.start for _, window in windows], self.CHUNK)
        kept = dict(pair for scored in self.map_chunks(score, groups) for pair in scored.items())
        parts: dict[int, list[Tensor]] = {}
        for index, window in windows:
            parts.setdefault(index, []).append(kept.pop((index, window)))
        filled = list(parts)
        for places in like_lengths([len(texts[index]) for index in filled], self.CRF_CHUNK):
            members = [filled[place] for place in places]
            emissions = [torch.cat(parts.pop(member)) for member in members]
            yield members, pad_sequence(emissions, batch_first=True), list(map(len, emissions))


def _allowed_tags(answers: Answers) -> np.ndarray:
    """Returns (words, tags): the gold tag, or outside the mentions "O" and the tags of unknown labels."""
    allowed = np.pad(~answers.known.repeat(len(KINDS), axis=1), [(0, 0), (1, 0)], constant_values=True)
    pairs = zip(answers.spans.tolist(), answers.labels.tolist(), strict=True)
    for start, end, label, *_ in flatten(Mention(start, end, label) for (start, end), label in pairs):
        kinds = [BEGIN, *[INSIDE] * (end - start - 2), END] if end - start > 1 else [SINGLE]
        allowed[start:end] = False
        allowed[range(start, end), 1 + len(KINDS) * int(label) + np.array(kinds)] = True
    return allowed
