"""The words that a decoder can write, and their ids."""

from collections import Counter
from collections.abc import Iterable, Sequence

PAD, UNKNOWN, START, END = range(4)
RESERVED = 4


def commonest(counts: Counter[str], size: int | None = None, min_count: int = 1) -> list[str]:
    return [word for word, count in counts.most_common(size) if count >= min_count]


class Vocabulary:
    """Ids go to the reserved marks, then `words`, then an example's `extra` words, which are only copied."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.ids = {word: index for index, word in enumerate(self.words, RESERVED)}

    def __len__(self) -> int:
        return RESERVED + len(self.words)

    def extra(self, source: Iterable[str]) -> list[str]:
        """The distinct words of `source` that have no id."""
        return [word for word in dict.fromkeys(source) if word not in self.ids]

    def encode(self, words: Iterable[str], extra: Sequence[str] = ()) -> list[int]:
        own = {word: index for index, word in enumerate(extra, len(self))}
        return [self.ids.get(word) or own.get(word, UNKNOWN) for word in words]

    def decode(self, ids: Iterable[int], extra: Sequence[str] = ()) -> list[str]:
        """The reserved ids stand for no word."""
        size = len(self)
        return [self.words[i - RESERVED] if i < size else extra[i - size] for i in ids if i >= RESERVED]
