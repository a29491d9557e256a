"""`nlpfcis.show` and `nlpfcis.explore`."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from os import PathLike
from pathlib import Path

from spacy import displacy
from spacy.tokens import Doc

from ..annotations import to_record
from ..corpus.record import Record
from . import MAX_TOKENS
from .colours import colours_of
from .contents import Contents
from .display import beginning, with_spacing
from .page import check_name, fill, render, save

SHOWN_TOKENS = 2_000


@dataclass(frozen=True, repr=False)
class View:
    """HTML that a notebook displays."""

    html: str
    # A whole page, which must be kept apart from the notebook's own.
    framed: bool = False

    def _repr_html_(self) -> str:
        return fill("frame.html", page=self.html) if self.framed else self.html

    def save(self, path: str | PathLike[str]) -> None:
        check_name(Path(path))
        save(
            self.html if self.framed else f'<!doctype html>\n<meta charset="utf-8">\n{self.html}', Path(path)
        )


def show(doc: Doc, *, max_tokens: int = SHOWN_TOKENS) -> View:
    """A Doc's text with its mentions, nested ones too, and a table of its relations with their evidence."""
    if not isinstance(doc, Doc):
        raise TypeError(f"show takes one Doc, not a {type(doc).__name__}. nlpfcis.explore takes several.")
    whole = with_spacing(to_record(doc))
    record = beginning(whole, max_tokens) if len(whole.tokens) > max_tokens else whole
    text, starts, ends = record.text()
    sentences = [text[starts[start] : ends[end - 1]] for start, end in record.sentences()]
    names = whole.entity_names()
    relations = [
        (names[r.head], r.label, names[r.tail], r.score, [sentences[index] for index in r.evidence])
        for r in record.relations or ()
    ]
    return View(fill("doc.html", text=_marked(record), relations=relations, record=record, whole=whole))


def explore(docs: Doc | Iterable[Doc], *, title: str = "Report", max_tokens: int = MAX_TOKENS) -> View:
    """The report of `nlpfcis report`, for Docs."""
    contents = Contents(map(to_record, [docs] if isinstance(docs, Doc) else docs), max_tokens)
    return View(render(contents, title), framed=True)


def _marked(record: Record) -> str:
    text, starts, ends = record.text()
    mentions = record.mentions or []
    # displaCy puts a space after each token, so it gets the stretches between the mentions' edges instead.
    cuts = sorted({0, len(record.tokens), *(edge for mention in mentions for edge in mention[:2])})
    places = {cut: place for place, cut in enumerate(cuts)}
    # It escapes the text, but not the labels.
    spans = [
        {"start_token": places[m.start], "end_token": places[m.end], "label": escape(m.label)}
        for m in mentions
    ]
    colours = colours_of({mention.label for mention in mentions})
    return displacy.render(
        {"tokens": [text[starts[start] : ends[end - 1]] for start, end in pairwise(cuts)], "spans": spans},
        style="span",
        manual=True,
        jupyter=False,
        options={
            "top_offset": 32,
            "colors": {escape(name): f"color-mix(in srgb, {c} 45%, white)" for name, c in colours.items()},
        },
    )
