"""The `seq_bio` component: spans as BIO tags, of which a CRF allows only legal sequences."""

from collections.abc import Iterable
from functools import partial

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ...corpus.grouping import like_lengths
from ...corpus.tags import from_tags, to_tags
from ...encoder.listeners import Tok2Vec
from ...encoder.precision import Precision
from ...layers.crf import CRF
from ...layers.joining import join_rows
from ..base import with_network
from ..text import Ints, Text
from .base import task
from .metrics import LABEL_METRICS, span_f1
from .networks import TokenClassifier
from .token_task import UNLABELLED, TokenTask


@registry.architectures("nlpfcis.TokenCrf.v1")
def build_token_crf(tok2vec: Tok2Vec, hidden: int = 192, precision: Precision = "auto") -> Tok2Vec:
    return with_network("token_crf", tok2vec, partial(TokenCrf, hidden=hidden), precision)


class TokenCrf(TokenClassifier):
    def __init__(self, width: int, tags: list[str], datasets: int, *, hidden: int) -> None:
        super().__init__(width, len(tags), datasets, hidden=hidden)
        self.crf = CRF(tags)


@task("seq_bio", "nlpfcis.TokenCrf.v1", attribute="ents")
class SeqBio(TokenTask[Ints]):
    """Its labels are the tags. They are BIOES if the training data marks where spans end."""

    METRICS = {"span_f1": span_f1} | LABEL_METRICS
    ATTRIBUTES = ("ents",)
    # Other components add to the entities too.
    KEEPS_COLUMN = True

    def learn_labels(self, examples: Iterable[Example]) -> None:
        tags = {value for example in examples for value in self.gold(example)} - {""}
        self.cfg.setdefault("bioes", any(tag[0].upper() in "ESLU" for tag in tags))
        for label in sorted({mention.label for tag in tags for mention in from_tags([tag])}):
            for tag in ["O", *(f"{kind}-{label}" for kind in ("BIES" if self.cfg["bioes"] else "BI"))]:
                self.add_label(tag)

    def build(self, nlp: Language | None) -> None:
        self.require_labels(f"doc.ents, or BIO tags in doc._.tasks[{self.name!r}]")
        self.build_network(tags=list(self.labels))

    def encode_values(self, values: list[str], text: Text) -> Ints:
        # A span that opens with I- gets its B-, so that the path is legal.
        tags = to_tags(from_tags([value or "O" for value in values]), len(values), bioes=self.cfg["bioes"])
        return self.indices([value and tag for value, tag in zip(values, tags, strict=True)])

    def loss(self, texts: list[Text], targets: list[Ints]) -> Tensor:
        lengths = list(map(len, texts))
        emissions = self.network(*self.inputs(texts)).split(lengths)
        loss = self.tensor(0.0)
        for batch in like_lengths(lengths, self.CHUNK):
            gold = pad_sequence([self.tensor(targets[index]) for index in batch], batch_first=True)[..., None]
            allowed = (gold == self.tensor(range(len(self.labels)))) | (gold == UNLABELLED)
            padded = pad_sequence([emissions[index] for index in batch], batch_first=True)
            loss = loss + self.network.crf.loss(padded, allowed, [lengths[index] for index in batch])
        return loss

    def choose(self, texts: list[Text]) -> list[str]:
        lengths = list(map(len, texts))
        emissions = join_rows(self.chunks(texts), sum(lengths)).split(lengths)
        paths: dict[int, list[int]] = {}
        for batch in like_lengths(lengths, self.CHUNK):
            padded = pad_sequence([emissions[index] for index in batch], batch_first=True)
            best = self.network.crf.decode(padded, [lengths[index] for index in batch])
            paths.update(zip(batch, best.tolist(), strict=True))
        tags = self.labels
        return [tags[tag] for index, length in enumerate(lengths) for tag in paths[index][:length]]
