"""Each miss and false hit, in its context, as a table."""

import csv
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from spacy.training import Example

from ..annotations.layers import Layer
from ..annotations.store import recall
from ..components.findings import Findings
from ..components.scorers import comparable
from ..corpus.errors import CorpusError
from ..corpus.record import Mention, best_name
from ..corpus.target import Target

CONTEXT_TOKENS = 12
# With these a spreadsheet would take a cell for a formula, or for the start of a quotation.
_ACTIVE = ("=", "+", "-", "@", '"')


class Mistake(NamedTuple):
    """start, end: the characters of `text` in its document. tail: a relation's other end."""

    id: str
    layer: str
    error: str
    label: str
    text: str
    tail: str
    start: int
    end: int
    score: float | None
    note: str
    context: str


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in (".tsv", ".csv", ".txt", ""):
        raise CorpusError("the table of errors is written as .tsv or .csv. Use one of these suffixes.", path)


def write_mistakes(examples: Iterable[Example], layers: Collection[Layer], target: Target) -> int:
    """Returns the number of rows."""
    rows = [list(map(_as_text, row)) for example in examples for row in find_mistakes(example, layers)]
    file = target.open(target.path)
    if target.path.suffix.lower() == ".csv":
        # Without the mark, Excel reads the file in the system's encoding.
        file.write("\ufeff")
        csv.writer(file).writerows([Mistake._fields, *rows])
    else:
        file.writelines("\t".join(row) + "\n" for row in (Mistake._fields, *rows))
    return len(rows)


def find_mistakes(example: Example, layers: Collection[Layer]) -> Iterator[Mistake]:
    finders = {"mentions": _mentions, "entities": _entities, "relations": _relations}
    for layer in layers:
        for found, gold in comparable([example], layer):
            rows = [*finders[layer](gold, found, "miss"), *finders[layer](found, gold, "false hit")]
            name = recall(example.reference, "id", "")
            yield from (row._replace(id=name) for row in sorted(rows, key=lambda row: (row.start, row.end)))


def _mentions(own: Findings, other: Findings, error: str) -> Iterator[Mistake]:
    wrong = sorted(other.mentions.keys() - own.mentions.keys())
    longest = max((end - start for (start, end), _ in wrong), default=0)
    for key, mention in own.mentions.items():
        if key not in other.mentions:
            start, end = key[0]
            near = wrong[bisect_left(wrong, ((start - longest,),)) : bisect_left(wrong, ((end,),))]
            rivals = [other.mentions[rival] for rival in near if rival[0][1] > start]
            note = _instead(error, [f"{_text(other, rival)} ({rival.label})" for rival in rivals])
            yield _row(own, "mention", error, mention.label, [mention], score=mention.score, note=note)


def _entities(own: Findings, other: Findings, error: str) -> Iterator[Mistake]:
    """Those that are split or joined wrongly. A missing or spare mention is a mistake of the mentions."""
    theirs = {place: group for group in other.entities for place in group.places}
    ours = {place for group in own.entities for place in group.places}
    for group, mentions in own.entities.items():
        rivals = list(dict.fromkeys(theirs[place] for place in sorted(group.places) if place in theirs))
        is_joined = any((rival.places - group.places) & ours for rival in rivals)
        if group not in other.entities and (rivals[1:] or is_joined):
            note = _instead(error, [_names(other, other.entities[rival]) for rival in rivals])
            row = _row(own, "entity", error, mentions[0].label, mentions[:1], note=note)
            yield row._replace(text=_names(own, mentions))


def _relations(own: Findings, other: Findings, error: str) -> Iterator[Mistake]:
    labels: dict[object, list[str]] = {}
    for fact in other.facts:
        if fact not in own.facts:
            labels.setdefault(fact[:2], []).append(fact.label)
    for fact, (relation, *_) in own.facts.items():
        if fact not in other.facts:
            ends = own.mentions_of(relation.head), own.mentions_of(relation.tail)
            nearest = min(product(*ends), key=lambda pair: abs(pair[0].start - pair[1].start))
            inexact = [end for end in ("head", "tail") if getattr(fact, end) not in other.entities]
            note = _instead(error, labels.get(fact[:2], []))
            if inexact:
                note = (
                    f"no {_other_side(error)} entity has exactly the mentions of the {' or '.join(inexact)}"
                )
            head, tail = (best_name((_text(own, m), m.label) for m in mentions)[0] for mentions in ends)
            row = _row(own, "relation", error, fact.label, list(nearest), score=relation.score, note=note)
            yield row._replace(text=head, tail=tail)


def _row(
    own: Findings,
    layer: str,
    error: str,
    label: str,
    shown: list[Mention],
    *,
    note: str,
    score: float | None = None,
) -> Mistake:
    span = own.doc[shown[0].start : shown[0].end]
    return Mistake(
        "",
        layer,
        error,
        label,
        span.text,
        "",
        span.start_char,
        span.end_char,
        score,
        note,
        _context(own, shown),
    )


def _context(own: Findings, shown: list[Mention]) -> str:
    """The words around the mentions, which stand in square brackets."""
    around = (
        range(max(m.start - CONTEXT_TOKENS, 0), min(m.end + CONTEXT_TOKENS, len(own.doc))) for m in shown
    )
    indices = sorted({index for stretch in around for index in stretch})
    parts = []
    for index, following in zip(indices, [*indices[1:], indices[-1] + 1], strict=True):
        token = own.doc[index]
        opens, closes = sum(m.start == index for m in shown), sum(m.end == index + 1 for m in shown)
        gap = token.whitespace_ if following == index + 1 else " ... "
        parts.append("[" * opens + token.text + "]" * closes + gap)
    return "".join(parts)


def _instead(error: str, rivals: list[str]) -> str:
    return f"{_other_side(error)}: {'; '.join(rivals)}" if rivals else ""


def _other_side(error: str) -> str:
    return "predicted" if error == "miss" else "gold"


def _names(own: Findings, mentions: list[Mention]) -> str:
    return " | ".join(dict.fromkeys(_text(own, mention) for mention in mentions))


def _text(own: Findings, mention: Mention) -> str:
    return own.doc[mention.start : mention.end].text


def _as_text(value: object) -> str:
    text = "" if value is None else " ".join(str(value).split())
    return f"'{text}" if text.startswith(_ACTIVE) else text
