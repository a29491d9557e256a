"""Tokens and sentences for the formats that hold raw text."""

import re
from functools import partial
from typing import TYPE_CHECKING

from ..corpus.errors import CorpusError
from ..corpus.limits import check_document
from ..corpus.raw_text import PARAGRAPH, Edges, is_chinese
from ..corpus.source import Splitter

if TYPE_CHECKING:
    from spacy.language import Language

# spaCy's rules take quadratic time within a word, so a longer one stays whole.
LONGEST_WORD = 1000
_LONG_WORD = re.compile(rf"(?<!\S)\S{{{LONGEST_WORD + 1},}}")


class Splitters:
    """Uses the pipeline's tokenizer or the language's. With neither, text is Chinese or English."""

    def __init__(self, lang: str | None = None, *, nlp: "Language | None" = None) -> None:
        self._lang = lang
        self.nlp = nlp
        # Set when the pipeline is about to run on the text. Gold data needs its sentences at once.
        self.leaves_sentences = False
        self._blanks: dict[str, Language] = {}

    def __reduce__(self) -> tuple[type, tuple[str | None]]:
        """Tokenizers stay in the process that made them."""
        return Splitters, (self._lang,)

    def __call__(self, implied: str | None = None) -> Splitter:
        return partial(self._split, implied)

    def _split(self, implied: str | None, text: str) -> tuple[Edges, list[int] | None]:
        from spacy.pipeline import Sentencizer
        from spacy.tokenizer import Tokenizer  # type: ignore[import-not-found]

        lang = implied or self._lang or (self.nlp and self.nlp.lang) or ("zh" if is_chinese(text) else "en")
        nlp = self.nlp if self.nlp and self.nlp.lang == lang else self._blank(lang)
        if lang == "zh":
            check_document(len("".join(text.split())))
        if isinstance(nlp.tokenizer, Tokenizer):
            text = _LONG_WORD.sub(lambda word: "x" * len(word[0]), text)
        doc = nlp.tokenizer(text)
        if doc.text != text:
            raise CorpusError(f"the tokenizer for {lang!r} changes the text, so offsets would be wrong.")
        starts, lengths = (list(map(int, doc.to_array(name).tolist())) for name in ("IDX", "LENGTH"))
        edges = [
            (at, at + n) for at, n in zip(starts, lengths, strict=True) if not text[at : at + n].isspace()
        ]
        if self.leaves_sentences and any(_learns_sentences(nlp, name) for name in nlp.pipe_names):
            return edges, None
        flags = Sentencizer().predict([doc])[0]
        sentences = [start for start, is_first in zip(starts, flags, strict=True) if is_first]
        # A heading has no full stop.
        return edges, sentences + [found.end() for found in PARAGRAPH.finditer(text)]

    def _blank(self, lang: str) -> "Language":
        import spacy

        from ..annotations.characters import CharacterTokenizer

        # A vocabulary keeps every word that it meets, so a long run starts a new one now and then.
        if lang not in self._blanks or len(self._blanks[lang].vocab) > 500_000:
            try:
                self._blanks[lang] = spacy.blank(lang)
            except ImportError as error:
                raise CorpusError(f"Cannot tokenize the language {lang!r}: {error}") from None
            if lang == "zh":
                self._blanks[lang].tokenizer = CharacterTokenizer(self._blanks[lang].vocab)
        return self._blanks[lang]


def _learns_sentences(nlp: "Language", name: str) -> bool:
    meta = nlp.get_pipe_meta(name)
    return "token.is_sent_start" in meta.assigns and meta.factory != "sentencizer"
