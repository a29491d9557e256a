"""The `mrc_ner` component."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate, product

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import xp2torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ...corpus.grouping import fill
from ...corpus.record import Mention, flatten
from ...encoder.listeners import Tok2Vec
from ...layers.features import Matches
from ..base import DEFAULT_TOK2VEC, SCORE_DIGITS, Scorer
from ..mentions.pipe import SCORE_WEIGHTS, Answers, MentionPipe, Stretch
from ..text import Text
from .nesting import choose_nested


@Language.factory(
    "mrc_ner",
    assigns=["doc.spans", "doc.ents"],
    default_config={
        "model": {"@architectures": "nlpfcis.MrcNer.v1", "tok2vec": DEFAULT_TOK2VEC},
        "questions": {},
        "threshold": 0.5,
        "match_weight": 2.0,
        "loss_weight": 1.0,
        "scorer": {"@scorers": "nlpfcis.mention_scorer.v1"},
    },
    default_score_weights=SCORE_WEIGHTS,
)
def make_mrc_ner(
    nlp: Language,
    name: str,
    model: Tok2Vec,
    questions: dict[str, str],
    threshold: float,
    match_weight: float,
    loss_weight: float,
    scorer: Scorer | None,
) -> "MrcNer":
    return MrcNer(
        nlp.vocab,
        model,
        name,
        questions=questions,
        threshold=threshold,
        match_weight=match_weight,
        loss_weight=loss_weight,
        scorer=scorer,
    )


class MrcNer(MentionPipe):
    """Finds mentions, nested ones too, as the answers to one question a label.

    In the joint form each text is read once for each label, and the network sees it as having one question.
    """

    # Words and spans scored at once.
    CHUNK = 4096

    def __init__(
        self,
        vocab: Vocab,
        model: Tok2Vec,
        name: str = "mrc_ner",
        *,
        questions: dict[str, str],
        threshold: float,
        match_weight: float,
        loss_weight: float,
        scorer: Scorer | None,
    ) -> None:
        super().__init__(vocab, model, name, loss_weight=loss_weight, scorer=scorer)
        self.shares_encoding = not model.attrs["joint"]
        self.questions = questions
        self.threshold = threshold
        self.match_weight = match_weight

    def survey(self, examples: Iterable[Example]) -> None:
        super().survey(examples)
        for label in self.questions:
            self.add_label(label)

    def build(self, nlp: Language | None) -> None:
        asked = [self.questions.get(label, "").strip() or label for label in self.labels]
        docs = [nlp.make_doc(text) if nlp else Doc(self.vocab, words=text.split()) for text in asked]
        before, self.cfg["questions"] = self.cfg.get("questions", []), [[t.text for t in doc] for doc in docs]
        self._unchanged = [index for index, old in enumerate(before) if old == self.cfg["questions"][index]]
        if not self.shares_encoding:
            self.build_network(question_lengths=[1])
            return
        # The questions are encoded here. From now on they are weights, and the encoder sees only text.
        for _, upstream in nlp.pipeline if nlp else ():
            if self.name in getattr(upstream, "listening_components", ()):
                docs = list(map(upstream, docs))
        self.build_network(question_lengths=[len(doc) for doc in docs])
        for weights, vectors in zip(self.network.questions.data, self.model.predict(docs), strict=True):
            weights[: len(vectors)] = xp2torch(vectors)

    def keep_weights(self, trained: dict[str, Tensor]) -> None:
        if self.shares_encoding:
            # A label whose question has changed starts again from the new one.
            old, new = trained.pop("questions"), self.network.questions.data
            length = min(old.shape[1], new.shape[1])
            new[self._unchanged, :length] = old[self._unchanged, :length]
        super().keep_weights(trained)

    def loss(self, texts: list[Text], targets: list[Answers]) -> Tensor:
        if not self.shares_encoding:
            every = range(len(self.labels))
            texts = self._ask(texts, every)
            targets = [_answers_to(label, answers) for label, answers in product(every, targets)]
        whole = [Stretch(index, 0, len(text)) for index, text in enumerate(texts)]
        tokens, matches, limits, offsets = self._join(texts, whole, targets)
        gold = self.tensor(np.concatenate([t.spans + at for t, at in zip(targets, offsets, strict=True)]))
        labels = self.tensor(np.concatenate([target.labels for target in targets]))
        known = self.tensor(np.concatenate([target.known for target in targets])).float()
        boundaries = self.network(tokens)
        # The matcher learns from the spans that it will be shown: the right ones and the likely ones.
        likely = self.network.candidates(boundaries, limits)
        likely = likely[torch.randperm(len(likely))[: len(tokens)]]
        spans, places = torch.cat([gold, likely]).unique(dim=0, return_inverse=True)
        paired = self.network.score_spans(tokens, matches, boundaries, spans)

        def cross_entropy(logits: Tensor, positive: Tensor, weight: Tensor) -> Tensor:
            truth = torch.zeros_like(logits)
            truth[positive, labels] = 1
            return binary_cross_entropy_with_logits(logits, truth, weight, reduction="sum")

        return (
            cross_entropy(boundaries.start, gold[:, 0], known)
            + cross_entropy(boundaries.end, gold[:, 1] - 1, known)
            + cross_entropy(paired, places[: len(gold)], known[spans[:, 0]]) * self.match_weight
        ) / 2

    def decode(self, texts: list[Text]) -> list[list[Mention]]:
        stretches = [
            (Stretch(index, start, min(start + self.CHUNK, len(text))), min(self.CHUNK, len(text) - start))
            for index, text in enumerate(texts)
            for start in range(0, len(text), self.CHUNK)
        ]
        best: list[dict[tuple[int, int], Mention]] = [{} for _ in texts]
        for read, names in self._readings(texts):
            for answers in self.map_chunks(partial(self._answers, read, names), fill(stretches, self.CHUNK)):
                for index, mention in answers:
                    rival = best[index].get(mention[:2], mention)
                    best[index][mention[:2]] = max(rival, mention, key=lambda m: m.score or 0)
        # Mentions nest only if they do so in the training data.
        choose = choose_nested if self.cfg["nested"] else flatten
        return [choose(found.values()) for found in best]

    def _readings(self, texts: list[Text]) -> Iterator[tuple[list[Text], tuple[str, ...]]]:
        """The texts with their vectors, and the labels that those answer to."""
        if self.shares_encoding:
            yield texts, self.labels
        else:
            yield from ((self._ask(texts, [index]), (name,)) for index, name in enumerate(self.labels))

    def _ask(self, texts: list[Text], labels: Iterable[int]) -> list[Text]:
        """For each label, each text encoded together with that label's question."""
        pairs = list(product(labels, [(text.doc, [token.text for token in text.doc]) for text in texts]))
        vectors = self.encoder(
            [words for _, (_, words) in pairs], [self.cfg["questions"][q] for q, _ in pairs]
        )
        docs = [doc for _, (doc, _) in pairs]
        return list(map(Text, docs, vectors.split(list(map(len, docs)))))

    def _answers(
        self, texts: list[Text], names: tuple[str, ...], stretches: list[Stretch]
    ) -> list[tuple[int, Mention]]:
        tokens, matches, limits, offsets = self._join(texts, stretches)
        boundaries, found = self.network(tokens), []
        for spans in self.network.candidates(boundaries, limits).split(self.CHUNK):
            scores, labels = self.network.score_spans(tokens, matches, boundaries, spans).sigmoid().max(dim=1)
            keep = scores > self.threshold
            answers = zip(spans[keep].tolist(), labels[keep].tolist(), scores[keep].tolist(), strict=True)
            for (start, end), label, score in answers:
                owner = bisect_right(offsets, start) - 1
                index, shift = stretches[owner].text, stretches[owner].start - offsets[owner]
                first, last = texts[index].tokens[[start + shift, end - 1 + shift]].tolist()
                mention = Mention(first, last + 1, names[label], score=round(score, SCORE_DIGITS))
                found.append((index, mention))
        return found

    def _join(
        self, texts: list[Text], stretches: list[Stretch], targets: list[Answers] | None = None
    ) -> tuple[Tensor, Matches | None, Tensor, list[int]]:
        """The stretches' vectors and matches, the furthest end of a span from each row, and their offsets."""
        longest = self.cfg["max_length"]
        # The words after a stretch come along, for the spans that end there.
        wider = [
            stretch._replace(end=min(stretch.end + longest, len(texts[stretch.text])))
            for stretch in stretches
        ]
        lengths = [stretch.end - stretch.start for stretch in wider]
        offsets = [0, *accumulate(lengths[:-1])]
        limits = []
        for (_, start, end), rows, offset in zip(stretches, map(np.arange, lengths), offsets, strict=True):
            limits.append(np.where(rows < end - start, offset + np.minimum(rows + longest, len(rows)), 0))
        tokens, matches = self.read(texts, wider, targets)
        return self.network.attend(tokens, lengths), matches, self.tensor(np.concatenate(limits)), offsets


def _answers_to(label: int, answers: Answers) -> Answers:
    own = answers.labels == label
    return Answers(answers.spans[own], 0 * answers.labels[own], answers.known[:, [label]], answers.keys)
