"""Make SciERC's abstracts look like pages of papers, whose clutter holds no mention.

Terms are swapped for others of their type, so that they must be known by their context. The numbers, places
and organisations in the abstracts are model-labelled.
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import spacy
import typer
from clutter import Clutter
from make_collages import read_table
from spacy.language import Language

from nlpfcis.annotations import get_mentions, to_doc
from nlpfcis.corpus.record import GENERIC, Mention, Record, Relation
from nlpfcis.files.writing import write_records

COPIES = 2
REFERENCE_LISTS = 220
TITLES = 300
SWAPPED_SHARE = 0.4
GENERAL_LABELS = ("NUM", "LOC", "ORG")
LEAST_SCORE = 0.9


class Edit(NamedTuple):
    """Tokens `start` to `end` become `tokens`, which may be a sentence of their own."""

    start: int
    end: int
    tokens: list[str]
    is_sentence: bool = False


def main(model: Path, corpus: Path, output: Path) -> None:
    nlp = spacy.load(model, enable=["encoder", "mrc_ner"])
    abstracts = read_table(corpus / "scierc-train.tsv")
    pages = Pages(nlp, abstracts, read_table(corpus / "docred.tsv"))
    labelled = list(with_general_mentions(abstracts, nlp))
    records = [
        *(pages.cluttered(pages.with_other_terms(record)) for record in labelled * COPIES),
        *(pages.references() for _ in range(REFERENCE_LISTS)),
        *(pages.title() for _ in range(TITLES)),
    ]
    write_records((replace(r, id=f"page-{number}") for number, r in enumerate(records)), output, "tsv")


def with_general_mentions(records: list[Record], nlp: Language) -> Iterator[Record]:
    docs = nlp.pipe(to_doc(Record(r.id, r.tokens, r.sentence_starts), nlp.vocab) for r in records)
    for record, doc in zip(records, docs, strict=True):
        general = [
            Mention(m.start, m.end, m.label, f"{m.label} {record.mention_text(m)}")
            for m in get_mentions(doc)
            if m.label in GENERAL_LABELS and m.score > LEAST_SCORE and not overlapping(m, record)
        ]
        yield replace(record, mentions=record.mentions + general)


def overlapping(mention: Mention, record: Record) -> list[Mention]:
    return [other for other in record.mentions if other.start < mention.end and mention.start < other.end]


def edited(record: Record, edits: list[Edit]) -> Record:
    """Edits lie outside mentions, or replace one whole."""
    cells = [[token] for token in record.tokens] + [[]]
    before: list[list[str]] = [[] for _ in cells]
    for start, end, tokens, _ in edits:
        if start == end:
            before[start] = tokens
        else:
            cells[start:end] = [tokens] + [[] for _ in range(end - start - 1)]
    ends = [0, *accumulate(len(added) + len(cell) for added, cell in zip(before, cells, strict=True))]
    starts = [end + len(added) for end, added in zip(ends, before, strict=False)]
    own = [starts[start] for start in record.sentence_starts]
    sentences = sorted({*own, *(ends[edit.start] for edit in edits if edit.is_sentence)})
    return Record(
        record.id,
        [token for added, cell in zip(before, cells, strict=True) for token in added + cell],
        sentences,
        mentions=[mention.at(starts[mention.start], ends[mention.end]) for mention in record.mentions],
        relations=[
            replace(r, evidence=[sentences.index(own[s]) for s in r.evidence]) for r in record.relations
        ],
    )


class Pages:
    def __init__(self, nlp: Language, abstracts: list[Record], articles: list[Record]) -> None:
        self._rng = random.Random(0)
        self._tokenizer = nlp.tokenizer
        self._phrases = defaultdict(list)
        for record in abstracts + articles:
            for mention in record.mentions:
                text = record.mention_text(mention).replace("-LRB-", "(").replace("-RRB-", ")")
                self._phrases[mention.label] += [] if "{" in text else [text]
        for record in abstracts:
            for mention in record.mentions[::3]:
                words = record.tokens[mention.start : mention.start + self._rng.randint(5, 12)]
                self._phrases["fragment"].append(" ".join(word for word in words if word[0].isalpha()))
        self._clutter = Clutter(self._rng, self._phrases)

    def with_other_terms(self, record: Record) -> Record:
        edits = []
        for mentions in record.entities().values():
            names = [mention for mention in mentions if mention.label not in (GENERIC, *GENERAL_LABELS)]
            is_plain = all(len(overlapping(mention, record)) == 1 for mention in names)
            if len(set(map(record.mention_text, names))) == 1 and is_plain and self._chance(SWAPPED_SHARE):
                other = self._tokens(f"{{{names[0].label}}}")
                edits += [Edit(mention.start, mention.end, other) for mention in names]
        return edited(record, edits)

    def cluttered(self, record: Record) -> Record:
        inside = {at for m in record.mentions for at in range(m.start + 1, m.end)}
        places = {m.end for m in record.mentions} | {end - 1 for _, end in record.sentences()}
        places -= {*inside, *record.sentence_starts, len(record.tokens)}
        edits = [Edit(at, at, self._tokens("{citation}")) for at in sorted(places) if self._chance(0.08)]
        for start in record.sentence_starts:
            if (
                record.tokens[start] == "We"
                and self._chance(0.3)
                and start not in {m.start for m in record.mentions}
            ):
                edits.append(Edit(start, start + 1, self._tokens("{citing}")))
            if start not in inside and self._chance(0.15):
                pattern = "{interruption}" if start else "{byline} Abstract:"
                edits.append(Edit(start, start, self._tokens(pattern), is_sentence=True))
        if self._chance(0.08):
            end = len(record.tokens)
            edits.append(Edit(end, end, self._tokens("References [1] {reference}"), is_sentence=True))
        return edited(record, edits)

    def references(self) -> Record:
        first = self._rng.randint(1, 40)
        mark = self._rng.choice(("[{}] ", "[{}] ", "{}. ", ""))
        entries = [
            self._tokens(mark.format(first + n) + "{reference}") for n in range(self._rng.randint(1, 9))
        ]
        starts = [0, *accumulate(map(len, entries[:-1]))]
        return Record("", [token for entry in entries for token in entry], starts, mentions=[], relations=[])

    def title(self) -> Record:
        """Unlike a title in a reference, a paper's own states a finding."""
        above = self._tokens("{masthead}") if self._chance(0.3) else []
        below = self._tokens("{byline}") if self._chance(0.6) else []
        link, labels = self._rng.choice(
            [(link, ("Task", "Method")) for link in ("with", "using", "based on")]
            + [("for", ("Method", "Task"))] * 2
        )
        tokens, mentions = list(above), []
        for label, following in zip(labels, (link.split(), below), strict=True):
            term = self._tokens(f"{{{label}}}")
            mentions.append(Mention(len(tokens), len(tokens) + len(term), label, label))
            tokens += term + following
        starts = sorted({0, len(above), len(tokens) - len(below)} - {len(tokens)})
        fact = Relation("Method", "Task", "USED-FOR", evidence=[starts.index(len(above))])
        return Record("", tokens, starts, mentions=mentions, relations=[fact])

    def _tokens(self, pattern: str) -> list[str]:
        text = self._clutter.fill(pattern)
        # Capitals change where spaCy splits.
        return [
            t.text for t in self._tokenizer(text.lower() if self._chance(0.5) else text) if not t.is_space
        ]

    def _chance(self, share: float) -> bool:
        return self._rng.random() < share


if __name__ == "__main__":
    typer.run(main)
