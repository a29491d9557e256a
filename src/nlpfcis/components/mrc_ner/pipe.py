"""The `mrc_ner` component."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import xp2torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ...annotations import get_mentions, is_given, set_mentions
from ...corpus.record import Mention
from ...encoder.listeners import Tok2Vec
from ..base import DEFAULT_TOK2VEC, SCORE_DIGITS, Scorer, TorchPipe
from ..text import Ints, Text, annotated_tokens, fill, gold_mentions, is_known
from .nesting import choose_nested


@Language.factory(
    "mrc_ner",
    assigns=["doc.spans", "doc.ents"],
    default_config={
        "model": {"@architectures": "nlpfcis.MrcNer.v1", "tok2vec": DEFAULT_TOK2VEC},
        "questions": {},
        "threshold": 0.5,
        "loss_weight": 1.0,
        "scorer": {"@scorers": "nlpfcis.mention_scorer.v1"},
    },
    default_score_weights={
        "mentions_f": 1.0,
        "mentions_p": None,
        "mentions_r": None,
        "mentions_per_type": None,
    },
)
def make_mrc_ner(
    nlp: Language,
    name: str,
    model: Tok2Vec,
    questions: dict[str, str],
    threshold: float,
    loss_weight: float,
    scorer: Scorer | None,
) -> "MrcNer":
    return MrcNer(
        nlp.vocab,
        model,
        name,
        questions=questions,
        threshold=threshold,
        loss_weight=loss_weight,
        scorer=scorer,
    )


class Answers(NamedTuple):
    """spans: (mentions, 2), in words; labels: (mentions,); known: (words, labels), where absence counts."""

    spans: Ints
    labels: Ints
    known: np.ndarray


class Stretch(NamedTuple):
    """The words of one text in which spans may start."""

    text: int
    start: int
    end: int


class MrcNer(TorchPipe[Answers, list[Mention]]):
    """Finds mentions, nested ones too, as the answers to one question a label."""

    # Words and spans scored at once.
    CHUNK = 4096
    # A mention may be this many words long, or as long as the longest in training.
    USUAL_LENGTH = 16

    def __init__(
        self,
        vocab: Vocab,
        model: Tok2Vec,
        name: str = "mrc_ner",
        *,
        questions: dict[str, str],
        threshold: float,
        loss_weight: float,
        scorer: Scorer | None,
    ) -> None:
        super().__init__(vocab, model, name, loss_weight=loss_weight, scorer=scorer)
        self.questions = questions
        self.threshold = threshold

    def survey(self, examples: Iterable[Example]) -> None:
        found: set[str] = set(self.questions)
        longest = self.cfg.get("max_length", self.USUAL_LENGTH)
        for example in examples:
            for mention in gold_mentions(example) or []:
                found.add(mention.label)
                longest = max(longest, mention.end - mention.start)
        for label in sorted(found):
            self.add_label(label)
        self.cfg["max_length"] = longest

    def build(self, nlp: Language | None) -> None:
        """Encode the questions. From here on they are weights, and the encoder sees only text."""
        self.require_labels('mentions in doc.spans["entities"] or doc.ents')
        asked = [self.questions.get(label, "").strip() or label for label in self.labels]
        docs = [nlp.make_doc(text) if nlp else Doc(self.vocab, words=text.split()) for text in asked]
        for _, upstream in nlp.pipeline if nlp else ():
            if self.name in getattr(upstream, "listening_components", ()):
                docs = list(map(upstream, docs))
        self.build_network(question_lengths=[len(doc) for doc in docs])
        for weights, vectors in zip(self.network.questions.data, self.model.predict(docs), strict=True):
            weights[: len(vectors)] = xp2torch(vectors)

    def target(self, example: Example, text: Text) -> Answers | None:
        if (mentions := gold_mentions(example)) is None:
            return None
        known = annotated_tokens(example)[text.tokens, None] & is_known(self.labels, example.reference)
        labels = self.label_indices(mention.label for mention in mentions)
        return Answers(text.word_spans(mentions), labels, known)

    def loss(self, texts: list[Text], targets: list[Answers]) -> Tensor:
        tokens, limits, offsets = self._join(
            texts, [Stretch(i, 0, len(text)) for i, text in enumerate(texts)]
        )
        gold = self.tensor(np.concatenate([t.spans + at for t, at in zip(targets, offsets, strict=True)]))
        labels = self.tensor(np.concatenate([target.labels for target in targets]))
        known = self.tensor(np.concatenate([target.known for target in targets])).float()
        boundaries = self.network(tokens)
        # The matcher learns from the spans that it will be shown: the right ones and the likely ones.
        likely = self.network.candidates(boundaries, limits)
        likely = likely[torch.randperm(len(likely))[: len(tokens)]]
        spans, places = torch.cat([gold, likely]).unique(dim=0, return_inverse=True)
        matches = self.network.score_spans(tokens, boundaries, spans)

        def cross_entropy(logits: Tensor, positive: Tensor, weight: Tensor) -> Tensor:
            truth = torch.zeros_like(logits)
            truth[positive, labels] = 1
            return binary_cross_entropy_with_logits(logits, truth, weight, reduction="sum")

        return (
            cross_entropy(boundaries.start, gold[:, 0], known) / 2
            + cross_entropy(boundaries.end, gold[:, 1] - 1, known) / 2
            + cross_entropy(matches, places[: len(gold)], known[spans[:, 0]])
        )

    def is_needed(self, doc: Doc) -> bool:
        return not is_given(doc, "mentions")

    def decode(self, texts: list[Text]) -> list[list[Mention]]:
        stretches = (
            Stretch(index, start, min(start + self.CHUNK, len(text)))
            for index, text in enumerate(texts)
            for start in range(0, len(text), self.CHUNK)
        )
        found: list[list[Mention]] = [[] for _ in texts]
        for batch in fill(((stretch, stretch.end - stretch.start) for stretch in stretches), self.CHUNK):
            for index, mention in self._answers(texts, batch):
                found[index].append(mention)
        return list(map(choose_nested, found))

    def annotate(self, doc: Doc, prediction: list[Mention]) -> None:
        present = get_mentions(doc) or []
        taken = {mention[:2] for mention in present}
        set_mentions(doc, present + [mention for mention in prediction if mention[:2] not in taken])

    def _answers(self, texts: list[Text], stretches: list[Stretch]) -> Iterator[tuple[int, Mention]]:
        tokens, limits, offsets = self._join(texts, stretches)
        boundaries = self.network(tokens)
        names = self.labels
        for spans in self.network.candidates(boundaries, limits).split(self.CHUNK):
            scores, labels = self.network.score_spans(tokens, boundaries, spans).sigmoid().max(dim=1)
            keep = scores > self.threshold
            answers = zip(spans[keep].tolist(), labels[keep].tolist(), scores[keep].tolist(), strict=True)
            for (start, end), label, score in answers:
                owner = bisect_right(offsets, start) - 1
                index, shift = stretches[owner].text, stretches[owner].start - offsets[owner]
                first, last = texts[index].tokens[[start + shift, end - 1 + shift]].tolist()
                yield index, Mention(first, last + 1, names[label], score=round(score, SCORE_DIGITS))

    def _join(self, texts: list[Text], stretches: list[Stretch]) -> tuple[Tensor, Tensor, list[int]]:
        """The stretches' vectors end to end, the furthest end of a span from each row, and their offsets."""
        longest = self.cfg["max_length"]
        vectors, limits, offsets = [], [], []
        offset = 0
        for index, start, end in stretches:
            # The words after a stretch come along, for the spans that end there.
            vectors.append(texts[index].word_vectors(start, end + longest))
            rows = np.arange(len(vectors[-1]))
            limits.append(np.where(rows < end - start, offset + np.minimum(rows + longest, len(rows)), 0))
            offsets.append(offset)
            offset += len(rows)
        return torch.cat(vectors), self.tensor(np.concatenate(limits)), offsets
