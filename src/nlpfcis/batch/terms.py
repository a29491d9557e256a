"""Marking the terms of typed dictionaries with spaCy's span ruler."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.pipeline import SpanRuler
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotations import add_mentions, is_given
from ..corpus.dictionary import read_terms
from ..corpus.errors import CorpusError
from ..corpus.raw_text import is_chinese
from ..corpus.record import Mention, flatten

# Thai, Lao, kana and Chinese characters, which are written without spaces.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
# Terms and texts are both cut finer than any tokenizer would, so it does not matter which made the corpus.
_PARTS = re.compile(rf"[^\W\d_{_UNSPACED}]+|\d+|\S")
_CHARACTERS = re.compile(r"\S")
# In small letters, these are often other words: IT, US, WHO. Longer ones are words typed in capitals.
_ACRONYM = re.compile("[A-Z]{1,4}")


class Terms:
    """Matches whole tokens, whatever their letter case and spacing. Of overlapping terms the longest wins."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._patterns: list[Any] = []
        for path in paths:
            for term in read_terms(path):
                if not term.type:
                    raise CorpusError(
                        f"the term {term.text!r} has no type to label it with. Put one after it and a tab.",
                        path,
                    )
                kind = "acronym" if _ACRONYM.fullmatch(term.text) else ""
                self._patterns.append({"label": term.type, "pattern": term.text, "id": kind})
        self.labels = {pattern["label"] for pattern in self._patterns}
        self._rulers: dict[re.Pattern[str], SpanRuler] = {}

    def mark(self, doc: Doc) -> None:
        """Add to the Doc's mentions, unless they are given."""
        if is_given(doc, "mentions"):
            return
        found = self._find(doc)
        longest = {mention[:2] for mention in flatten(found)}
        add_mentions(doc, (mention for mention in found if mention[:2] in longest))

    def _find(self, doc: Doc) -> list[Mention]:
        # A table with a row a character does not say where its Latin words end.
        by_character = doc.has_unknown_spaces and (doc.to_array("LENGTH") == 1).all()
        cut = _CHARACTERS if by_character else _PARTS
        text = doc.text
        has_case = not text.islower() and not is_chinese(text)
        parts = list(cut.finditer(text))
        found = set()
        for match in self._ruler(cut).match(Doc(doc.vocab, [part[0].casefold() for part in parts])):
            start, end = parts[match.start].start(), parts[match.end - 1].end()
            if match.id_ and has_case and not text[start:end].isupper():
                continue
            if span := doc.char_span(start, end):
                found.add(Mention(span.start, span.end, match.label_))
        return sorted(found)

    def _ruler(self, cut: re.Pattern[str]) -> SpanRuler:
        if cut not in self._rulers:
            # A vocabulary of its own, which no memory zone of the pipeline's can empty.
            nlp = Language(Vocab())
            nlp.tokenizer = lambda text: Doc(nlp.vocab, [part.casefold() for part in cut.findall(text)])
            self._rulers[cut] = SpanRuler(nlp)
            self._rulers[cut].add_patterns(self._patterns)
        return self._rulers[cut]
