"""What labelled files hold, and whether that is enough to train on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..annotations import COREFERENCE
from ..corpus.errors import CorpusError, counted, warn
from ..corpus.raw_text import is_chinese
from ..corpus.record import Record
from .components import KINDS
from .corpus import annotated_labels


class Survey:
    def __init__(self, paths: Sequence[Path], records: Iterable[Record]) -> None:
        self.name = ", ".join(map(str, paths))
        self.documents = self.words = self.longest_mention = 0
        self.layers: set[str] = set()
        self.mention_labels: set[str] = set()
        self.labels: set[str] = set()
        self._texts: Counter[int] = Counter()
        self._counts: Counter[str] = Counter()
        self._chinese_words = 0
        for record in records:
            self._add(record)
        if COREFERENCE in self.labels:
            self.layers.add("coreference")
        if not self.words:
            raise CorpusError(f"{self.name} holds no text.")

    @property
    def lang(self) -> str:
        return "zh" if 2 * self._chinese_words > self.words else "en"

    @property
    def usable(self) -> list[str]:
        """The components that could learn from it."""
        return [name for name, kind in KINDS.items() if kind.layer in self.layers]

    def summary(self) -> str:
        return f"{counted({'documents': self.documents, 'tokens': self.words, **self._counts})}."

    def offer(self) -> str:
        return f"labels for {', '.join(self.usable)}" if self.usable else "no labels at all"

    def require(self, factory: str) -> None:
        if factory not in self.usable:
            layer = KINDS[factory].layer
            raise CorpusError(f"{self.name} has no {layer}, which {factory} needs. It has {self.offer()}.")

    def compare(self, dev: "Survey") -> None:
        """Say what would make the dev scores mislead."""
        shared = sum(count for text, count in dev._texts.items() if text in self._texts)
        # A few short texts recur in any corpus.
        if shared > dev.documents / 20:
            warn(
                None,
                f"{shared:,} of the {dev.documents:,} dev documents are also training documents, "
                "so the scores will be higher than on new text.",
            )
        if unseen := sorted(dev.labels - self.labels - {COREFERENCE}):
            warn(None, f"these labels are in {dev.name} but not in the training data: {', '.join(unseen)}.")

    def _add(self, record: Record) -> None:
        text, mentions = "".join(record.tokens), record.all_mentions() or []
        self.documents += 1
        self.words += len(record.tokens)
        self._counts.update(mentions=len(mentions), relations=len(record.relations or ()))
        self._texts[hash(text)] += 1
        self._chinese_words += len(record.tokens) * is_chinese(text)
        self.labels |= annotated_labels([record])
        self.mention_labels.update(mention.label for mention in mentions)
        self.longest_mention = max([self.longest_mention, *(m.end - m.start for m in mentions)])
        layers = {
            "sentences": (record.sentence_starts or [])[1:],
            "tags": record.tags,
            "parts of speech": record.pos,
            "lemmas": record.lemmas,
            "dependencies": record.deps,
            "categories": record.meta.get("cats"),
            "mentions": mentions,
            "relations": record.relations,
        }
        self.layers.update(name for name, values in layers.items() if any(values or ()))
