"""One document as columns: what every format reads and writes."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from operator import add
from typing import Any, NamedTuple

# The universal tags, and the two that spaCy adds.
UPOS = frozenset({
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN", "PUNCT",
    "SCONJ", "SYM", "VERB", "X", "CONJ", "SPACE",
})  # fmt: skip
# The label of mentions that refer to an entity without naming it, such as "it" and "the model".
GENERIC = "Generic"


class Mention(NamedTuple):
    """Tokens `start` to `end`, end exclusive. Coreferent mentions share `entity`, which is "" if unknown."""

    start: int
    end: int
    label: str
    entity: str = ""
    score: float | None = None

    def at(self, start: int, end: int) -> "Mention":
        return Mention(start, end, self.label, self.entity, self.score)


@dataclass(frozen=True, slots=True)
class Relation:
    """A fact about two entities.

    head, tail: entity ids. An `Entity` may be passed in place of its id.
    score: None where the relation was given rather than predicted.
    evidence: the sentences that state it, counted from 0.
    """

    head: str
    tail: str
    label: str
    score: float | None = None
    evidence: Sequence[int] = ()

    def __post_init__(self) -> None:
        for end in ("head", "tail"):
            entity = getattr(self, end)
            object.__setattr__(self, end, str(getattr(entity, "id", entity)))
        object.__setattr__(self, "score", None if self.score is None else float(self.score))
        object.__setattr__(self, "evidence", tuple(map(int, self.evidence or ())))


@dataclass(slots=True)
class Record:
    """A document. Columns have a value a token; a layer that is None is not annotated."""

    id: str
    tokens: list[str]
    sentence_starts: list[int] | None = None
    # The whitespace after each token, and before the first.
    spacing: list[str] | None = None
    indent: str = ""
    lemmas: list[str] | None = None
    pos: list[str] | None = None
    tags: list[str] | None = None
    morphs: list[str] | None = None
    deps: list[str] | None = None
    # The position of each token's syntactic head; a root's is its own.
    heads: list[int] | None = None
    # The source's names for its sentences and tokens. None means counting from 1.
    sids: list[str] | None = None
    tids: list[str] | None = None
    # The source's further columns, carried along unread.
    extra: dict[str, list[str]] = field(default_factory=dict)
    mentions: list[Mention] | None = None
    # A view of the mentions in which none overlap.
    flat: list[Mention] | None = None
    relations: list[Relation] | None = None
    # The source's further fields for the whole document, as JSON values.
    meta: dict[str, Any] = field(default_factory=dict)
    # Whether the source was a table whose pos column held `tags`. It keeps them when UPOS is added.
    tags_in_pos: bool = field(default=False, compare=False)
    # How many of each kind of thing in the source found no place here. Reported, never stored.
    unread: dict[str, int] = field(default_factory=dict, compare=False)

    def set_pos(self, values: list[str]) -> None:
        """Take a column that may hold UPOS or tags of some other set."""
        if UPOS.issuperset(filter(None, values)):
            self.pos = values
        elif self.tags is None:
            self.tags = values
        else:
            self.pos = [value if value in UPOS else "" for value in values]

    def all_mentions(self) -> list[Mention] | None:
        """The mentions, or the flat view where the source had only that."""
        return self.flat if self.mentions is None else self.mentions

    def labels(self) -> set[str]:
        """Those of the mentions and the relations."""
        return {m.label for m in self.all_mentions() or ()} | {r.label for r in self.relations or ()}

    def flat_mentions(self) -> list[Mention]:
        return flatten(self.all_mentions() or (), self.flat or ())

    def text(self) -> tuple[str, list[int], list[int]]:
        """The text, and the offsets at which the tokens start and end. Unknown spacing is one space."""
        gaps = self.spacing or [" "] * (len(self.tokens) - 1) + [""]
        parts = list(map(add, self.tokens, gaps))
        starts = list(accumulate(map(len, parts), initial=len(self.indent)))[:-1]
        return self.indent + "".join(parts), starts, list(map(add, starts, map(len, self.tokens)))

    def sentences(self) -> list[tuple[int, int]]:
        """Each sentence's start and end. Without boundaries the document is one sentence."""
        return list(pairwise([*(self.sentence_starts or [0]), len(self.tokens)])) if self.tokens else []

    def sentence_of(self, token: int) -> int:
        return bisect_right(self.sentence_starts or [0], token) - 1

    def sentence_ids(self) -> list[str]:
        """One sid a sentence."""
        return self.sids or [str(number) for number in range(1, len(self.sentences()) + 1)]

    def token_ids(self) -> list[str]:
        """One tid a token."""
        if self.tids:
            return self.tids
        lengths = [end - start for start, end in self.sentences()]
        numbers = [str(number) for number in range(1, max(lengths, default=0) + 1)]
        return [tid for length in lengths for tid in numbers[:length]]

    def mention_text(self, mention: Mention) -> str:
        """The mention on one line."""
        start, last = mention.start, mention.end - 1
        gaps = self.spacing[start:last] if self.spacing else " " * (last - start)
        inner = (token + " " * bool(gap) for token, gap in zip(self.tokens[start:last], gaps, strict=True))
        return "".join(inner) + self.tokens[last]

    def entities(self) -> dict[str, list[Mention]]:
        return group_by_entity(self.mentions or [])

    def name_of(self, mentions: Iterable[Mention]) -> tuple[str, str]:
        """An entity's name and label."""
        return best_name((self.mention_text(mention), mention.label) for mention in mentions)

    def entity_names(self) -> dict[str, str]:
        return {entity: self.name_of(mentions)[0] for entity, mentions in self.entities().items()}


def group_by_entity(mentions: Iterable[Mention]) -> dict[str, list[Mention]]:
    """The mentions of each entity. Those that name no entity are not among them."""
    entities: dict[str, list[Mention]] = {}
    for mention in mentions:
        if mention.entity:
            entities.setdefault(mention.entity, []).append(mention)
    return entities


def uncrossed(starts: Iterable[int], mentions: Iterable[Mention]) -> list[int]:
    """Sentence starts, less those that would cut a mention in two."""
    inside = {token for mention in mentions for token in range(mention.start + 1, mention.end)}
    return [start for start in starts if start not in inside]


def best_name(mentions: Iterable[tuple[str, str]]) -> tuple[str, str]:
    """The text and label that name an entity best: a full form, unless another is far more frequent."""
    mentions = list(mentions)
    counts = Counter(text for text, _ in mentions)
    return max(mentions, key=lambda own: (own[1] != GENERIC, len(own[0]) ** 2 * counts[own[0]]))


def flatten(mentions: Iterable[Mention], prefer: Iterable[Mention] = ()) -> list[Mention]:
    """The best mentions that do not overlap: preferred ones, then given ones, then by score and length."""
    preferred = {mention[:3] for mention in prefer}

    def rank(mention: Mention) -> tuple[bool, float, int]:
        score = float("inf") if mention.score is None else mention.score
        return mention[:3] not in preferred, -score, mention.start - mention.end

    taken: set[int] = set()
    chosen = []
    for mention in sorted(mentions, key=rank):
        tokens = range(mention.start, mention.end)
        if taken.isdisjoint(tokens):
            taken.update(tokens)
            chosen.append(mention)
    return sorted(chosen)
