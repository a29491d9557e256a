"""The `mlm` component: masked language modelling, with BERT's settings (Devlin et al., 2019)."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor
from torch.nn.functional import cross_entropy

from ...annotations.tasks import Tasks, get_membership
from ...corpus.grouping import fill
from ...encoder.windows import cut_windows
from ..text import Ints, Text
from .base import task, words_of
from .metrics import perplexity
from .text_task import TextTask

CHOSEN = 0.15
# Of those chosen. The rest stay as they are.
MASKED, REPLACED = 0.8, 0.1


def corrupt(pieces: Ints, random: np.random.Generator, *, mask: int, vocabulary: int) -> tuple[Ints, Ints]:
    """The pieces that the encoder is shown, and the places that it must restore."""
    count = max(1, int(CHOSEN * len(pieces) + random.random()))
    chosen = random.choice(len(pieces), count, replace=False)
    fate = random.random(count)
    shown = pieces.copy()
    shown[chosen] = np.select(
        [fate < MASKED, fate < MASKED + REPLACED],
        [mask, random.integers(vocabulary, size=count)],
        pieces[chosen],
    )
    return shown, chosen


@task("mlm", "nlpfcis.MaskedLm.v1")
class MaskedLm(TextTask[bool, dict[str, float]]):
    """It takes an encoder pass of its own, so it predicts only to be scored, or for its dataset's Docs."""

    METRICS = {"perplexity": perplexity, "inverse_perplexity": lambda pairs: 1 / perplexity(pairs)}  # noqa: RUF012
    # Pieces restored at once. Each has a score for the whole vocabulary.
    CHUNK = 256
    shares_encoding = False
    _is_scoring = False

    @classmethod
    def score_weights(cls, name: str, metric: str) -> dict[str, float | None]:
        return {f"{name}_perplexity": None, f"{name}_inverse_perplexity": 1.0}

    def learn_labels(self, examples: Iterable[Example]) -> None:
        """The encoder's vocabulary is all there is."""

    def build(self, nlp: Language | None) -> None:
        with self._encoder_for([], is_train=False):
            special = self.encoder.wordpieces.tokenizer.get_added_tokens_decoder()
            masks = [
                piece for piece, token in special.items() if token.content.lower() in ("[mask]", "<mask>")
            ]
            if not masks:
                raise ValueError(f"{self.name!r} needs an encoder whose vocabulary has a mask token.")
            self.cfg["mask"] = masks[0]
            transformer = self.encoder.transformer
            pieces, embedding_width = transformer.get_input_embeddings().weight.shape
            self.build_network(pieces=pieces, embedding_width=embedding_width)
            self.network.copy_pretrained(transformer.config.name_or_path)

    def target(self, example: Example, text: Text) -> bool | None:
        return self.applies_to(example.predicted) or None

    def loss(self, texts: list[Text], targets: list[bool]) -> Tensor:
        return self._losses(texts, lambda _: np.random.randint(2**31))[0].sum()

    def is_needed(self, doc: Doc) -> bool:
        return bool(self._is_scoring or get_membership(doc)) and super().is_needed(doc)

    def decode(self, texts: list[Text]) -> list[dict[str, float]]:
        if not texts:
            return []
        # A text is its own seed, so that every evaluation hides the same pieces.
        totals, counts = self._losses(texts, np.ndarray.tolist)
        pairs = zip((totals / counts).exp().tolist(), counts.tolist(), strict=True)
        return [{"perplexity": value, "pieces": int(count)} for value, count in pairs]

    def value(self, doc: Doc) -> str:
        return f"{found['perplexity']:.2f}" if (found := Tasks(doc).get(self.name)) else ""

    def compare(self, example: Example) -> tuple[Sequence[Any], Sequence[Any]] | None:
        found = Tasks(example.predicted).get(self.name)
        return ([found["pieces"]], [found["perplexity"]]) if found else None

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        examples = list(examples)
        self._is_scoring = True
        try:
            list(self.pipe(example.predicted for example in examples))
        finally:
            self._is_scoring = False
        return super().score(examples)

    def _losses(self, texts: list[Text], seed: Any) -> tuple[Tensor, Tensor]:
        """Each text's summed loss, and how many pieces it had to restore. `seed` takes the pieces."""
        wordpieces = self.encoder.wordpieces
        hide = partial(corrupt, mask=self.cfg["mask"], vocabulary=wordpieces.tokenizer.get_vocab_size())
        owners, windows = [], []
        for owner, text in enumerate(texts):
            pieces = np.fromiter(chain.from_iterable(wordpieces.split(words_of(text))), np.int64)
            for start, end, *_ in cut_windows(0, len(pieces), size=self.encoder.room, overlap=0):
                owners.append(owner)
                windows.append(pieces[start:end])
        shown, chosen = zip(
            *(hide(pieces, np.random.default_rng(seed(pieces))) for pieces in windows), strict=True
        )
        datasets = self.tensor([self.dataset_rows(text)[0] for text in texts])
        embeddings = self.encoder.transformer.get_input_embeddings().weight
        totals, counts = self.tensor(torch.zeros(len(texts))), self.tensor(torch.zeros(len(texts)))

        def hidden_places() -> Iterator[tuple[tuple[Tensor, Tensor, Tensor], int]]:
            for members, hidden in self.encoder.encode(shown):
                rows = np.repeat(np.arange(len(members)), [len(chosen[member]) for member in members])
                places = np.concatenate([chosen[member] for member in members]) + len(wordpieces.prefix)
                answers = self.tensor(np.concatenate([windows[member][chosen[member]] for member in members]))
                own = self.tensor(np.take(owners, members)[rows])
                yield (hidden[self.tensor(rows), self.tensor(places)].float(), answers, own), len(rows)

        # Passes may be small, and each product with the vocabulary reads all its embeddings.
        for passes in fill(hidden_places(), self.CHUNK // 2):
            vectors, answers, own = map(torch.cat, zip(*passes, strict=True))
            vectors = self.network.datasets(vectors, datasets[own])
            parts = zip(vectors.split(self.CHUNK), answers.split(self.CHUNK), strict=True)
            losses = [
                cross_entropy(self.network(part, embeddings), ids, reduction="none") for part, ids in parts
            ]
            totals = totals.index_add(0, own, torch.cat(losses))
            counts += own.bincount(minlength=len(texts))
        return totals, counts
