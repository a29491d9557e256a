"""Each token's wordpieces."""

from collections.abc import Sequence

from tokenizers import Tokenizer

# Treebanks spell these out; the encoder was trained on text that does not.
TREEBANK_ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "``": '"',
    "''": '"',
}


class Wordpieces:
    """Splits words one by one, so that no piece spans two tokens and each word is split only once."""

    CACHE_SIZE = 50_000

    def __init__(self, tokenizer: Tokenizer, *, unknown: int) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self.tokenizer = tokenizer
        self.unknown = unknown
        sample = tokenizer.encode("a")
        is_special = sample.special_tokens_mask
        self.prefix: list[int] = sample.ids[: is_special.index(0)]
        self.suffix: list[int] = sample.ids[len(is_special) - is_special[::-1].index(0) :]
        # What stands between the two texts of a pair, and the segment id of the second.
        pair = tokenizer.encode("a", "a")
        self.middle: list[int] = pair.ids[len(sample) - len(self.suffix) : -(len(sample) - len(self.prefix))]
        self.second_segment: int = pair.type_ids[-1]
        self._cache: dict[str, list[int]] = {}

    def split(self, words: Sequence[str]) -> list[list[int]]:
        """Whitespace has no piece. Every other word has at least one."""
        if len(self._cache) > self.CACHE_SIZE:
            self._cache = {}
        cache = self._cache
        for word in set(words).difference(cache):
            cache[word] = [] if word.isspace() else self._split(TREEBANK_ESCAPES.get(word, word))
        return list(map(cache.__getitem__, words))

    def _split(self, word: str) -> list[int]:
        pieces = self._encode(word)
        if self.unknown in pieces:
            # Some vocabularies lack capitals although their tokenizer keeps them.
            pieces = min(pieces, self._encode(word.lower()), key=lambda ids: ids.count(self.unknown))
        return pieces or [self.unknown]

    def _encode(self, word: str) -> list[int]:
        # A typed "[SEP]" is text. Set on each call because the flag is lost when a tokenizer is copied.
        self.tokenizer.encode_special_tokens = True
        return self.tokenizer.encode(" " + word, add_special_tokens=False).ids
