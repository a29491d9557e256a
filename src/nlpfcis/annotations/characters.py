"""A tokenizer for Chinese."""

import re
from collections.abc import Callable

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import DummyTokenizer, registry
from spacy.vocab import Vocab

_TOKEN = re.compile(r"(\S|\s+)( ?)")


class CharacterTokenizer(DummyTokenizer):
    """One token a character, and one for each run of whitespace beyond a single space."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        tokens = _TOKEN.findall(text)
        return Doc(self.vocab, [word for word, _ in tokens], [bool(space) for _, space in tokens])


@registry.tokenizers("nlpfcis.Characters.v1")
def create_character_tokenizer() -> Callable[[Language], CharacterTokenizer]:
    return lambda nlp: CharacterTokenizer(nlp.vocab)
