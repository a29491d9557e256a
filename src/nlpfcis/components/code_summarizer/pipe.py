"""The `code_summarizer` component."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer

from ...annotations.summary import get_summary, set_summary
from ...corpus.errors import warn
from ...corpus.grouping import like_lengths
from ...layers.search import beam_search
from ..base import SCORE_DIGITS, Scorer
from .features import Features, Lexicon, choose_words
from .stages import Stages
from .views import Statement, make_views


@Language.factory(
    "code_summarizer",
    assigns=["doc._.summary", "doc._.summary_statements"],
    default_config={
        "model": {"@architectures": "nlpfcis.CodeSummarizer.v1"},
        "beams": 4,
        "max_length": 30,
        "statements": 3,
        "likelihood_steps": 10_000,
        "critic_steps": 100,
        "samples": 4,
        "likelihood_weight": 0.01,
        "scorer": {"@scorers": "nlpfcis.summary_scorer.v1"},
    },
    default_score_weights={"summary_bleu": 0.0, "summary_sentence_bleu": 1.0, "summary_rouge_l": 0.0},
)
def make_code_summarizer(
    nlp: Language,
    name: str,
    model: Model,
    beams: int,
    max_length: int,
    statements: int,
    likelihood_steps: int,
    critic_steps: int,
    samples: int,
    likelihood_weight: float,
    scorer: Scorer | None,
) -> "CodeSummarizer":
    if min(beams, max_length, samples) < 1:
        raise ValueError(f"The beams, max_length and samples of {name!r} must each be at least 1.")
    stages = Stages(likelihood_steps, critic_steps, samples, likelihood_weight, max_length)
    return CodeSummarizer(
        nlp.vocab,
        model,
        name,
        beams=beams,
        max_length=max_length,
        statements=statements,
        stages=stages,
        scorer=scorer,
    )


class Summary(NamedTuple):
    """statements: those that got most attention, each with its line, text and weight."""

    text: str
    statements: list[dict[str, Any]]


class CodeSummarizer(TrainablePipe):
    """Writes a comment for a Doc whose text is one Python function."""

    # Padded words that go through the network at once.
    BATCH_WORDS = 16_000
    # Functions whose features are kept from one epoch to the next.
    CACHED = 200_000
    # No pair of words comes twice in a comment.
    NO_REPEAT = 2
    # At 1, beam search prefers comments that are too short.
    LENGTH_PENALTY = 1.5

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str = "code_summarizer",
        *,
        beams: int,
        max_length: int,
        statements: int,
        stages: Stages,
        scorer: Scorer | None,
    ) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {"steps": 0}
        self.beams = beams
        self.max_length = max_length
        self.statements = statements
        self.stages = stages
        self.scorer = scorer
        self._lexicon: Lexicon | None = None
        self._cache: dict[str, Features | None] = {}

    @property
    def network(self) -> Any:
        return self._shim.network

    @property
    def lexicon(self) -> Lexicon:
        # Initializing and loading both replace the words.
        if self._lexicon is None or self._lexicon.saved is not self.cfg["words"]:
            self._lexicon = Lexicon(self.cfg["words"])
            self._cache = {}
        return self._lexicon

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        code_words: int = 10_000,
        comment_words: int = 2_500,
    ) -> None:
        """code_words, comment_words: how many of the commonest words get a vector."""
        validate_get_examples(get_examples, "CodeSummarizer.initialize")
        pairs = list(_pairs(get_examples()))
        if not pairs:
            raise ValueError(f"{self.name!r} has nothing to learn. Train on examples with doc._.summary.")
        self.cfg = {"steps": 0, "words": choose_words(pairs, code_words, comment_words)}
        self._shim.build(code_words=len(self.lexicon.code), comment_words=len(self.lexicon.comments))

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples = list(examples)
        validate_examples(examples, "CodeSummarizer.update")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        network, lexicon = self.network.train(), self.lexicon
        pairs = [(found, summary) for code, summary in _pairs(examples) if (found := self._features(code))]
        for group in like_lengths([len(function.copies) for function, _ in pairs], self.BATCH_WORDS):
            functions, summaries = zip(*(pairs[index] for index in group), strict=True)
            loss = self.stages.loss(network, lexicon, functions, summaries, self.cfg["steps"], drop)
            (loss / len(pairs)).backward()
            losses[self.name] += loss.item() / len(pairs)
        self.cfg["steps"] += bool(pairs)
        if sgd and pairs:
            self.finish_update(sgd)
        return losses

    def predict(self, docs: Iterable[Doc]) -> list[Summary | None]:
        return self.summarize([doc.text for doc in docs])

    def set_annotations(self, docs: Iterable[Doc], scores: list[Summary | None]) -> None:
        for doc, summary in zip(docs, scores, strict=True):
            set_summary(doc, *(summary or [None]))

    def summarize(self, codes: Sequence[str]) -> list[Summary | None]:
        """A summary of each function's source, or None for what is not one function."""
        network, lexicon = self.network.eval(), self.lexicon
        parsed = [(index, views) for index, code in enumerate(codes) if (views := self._views(code))]
        features = [lexicon.features(views) for _, views in parsed]
        summaries: list[Summary | None] = [None] * len(codes)
        for group in like_lengths([len(function.copies) for function in features], self.BATCH_WORDS):
            with torch.inference_mode():
                memory, attention = network([features[member] for member in group])
                outputs = beam_search(
                    network.decoder,
                    memory,
                    beams=self.beams,
                    min_length=1,
                    max_length=self.max_length,
                    no_repeat=self.NO_REPEAT,
                    length_penalty=self.LENGTH_PENALTY,
                )
            weights = [iter(view.tolist()) for view in attention]
            for member, output in zip(group, outputs, strict=True):
                index, views = parsed[member]
                text = lexicon.comment(output, features[member])
                summaries[index] = Summary(text, _most_attended(views, weights, self.statements))
        return summaries

    def _views(self, code: str) -> list[list[Statement]] | None:
        try:
            return make_views(code, self.network.views)
        except SyntaxError as error:
            if code.strip():
                warn(None, f"{self.name} skipped the code that begins {code.strip()[:40]!r}: {error}.")
            return None

    def _features(self, code: str) -> Features | None:
        if code in self._cache:
            return self._cache[code]
        features = self.lexicon.features(views) if (views := self._views(code)) else None
        if len(self._cache) < self.CACHED:
            self._cache[code] = features
        return features

    @property
    def _shim(self) -> Any:
        return self.model.shims[0]


def _pairs(examples: Iterable[Example]) -> Iterator[tuple[str, str]]:
    for example in examples:
        if (summary := get_summary(example.reference)) and summary.strip():
            yield example.predicted.text, summary


def _most_attended(views: list[list[Statement]], weights: list[Iterator[float]], count: int) -> list[dict]:
    """By the mean over the views. Takes each view's weights from the front of its iterator."""
    totals: defaultdict[tuple[int, str], float] = defaultdict(float)
    for view, own in zip(views, weights, strict=True):
        for statement, weight in zip(view, own, strict=False):
            totals[statement.line, statement.text] += weight / len(views)
    best = sorted(totals.items(), key=lambda item: -item[1])[:count]
    return [
        {"line": line, "text": text, "weight": round(weight, SCORE_DIGITS)} for (line, text), weight in best
    ]
