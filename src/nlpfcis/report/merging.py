"""Which entities of different documents are the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache

from ..components.entity_coref.abbreviations import find_abbreviations
from ..corpus.record import GENERIC, best_name

# These are common nouns, so a final s is a plural. In a proper name it is not: William, Williams.
COMMON_NOUNS = frozenset({"Task", "Method", "Metric", "Material", "OtherScientificTerm"})
_WORD = re.compile(r"\w+|\S")
_INNER_HYPHEN = re.compile(r"(?<=[^\W\d]) [-‐–] (?=\w)")
_BRACKETED = re.compile(r" \( ([^()]*) \)")
_SPACE = re.compile(r"(?<!\d) | (?!\d)")


class Entities:
    """The corpus's entities, numbered from 0. Those with the same type and name are one."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self._types: list[str] = []
        self._names: list[Counter[str]] = []

    def add(self, mentions: Sequence[tuple[str, str]]) -> int:
        """The number of a document's entity, given the text and label of each of its mentions."""
        name, label = best_name(mentions)
        key = len(self._numbers) if label == GENERIC else (label, name_key(name, label))
        number = self._numbers.setdefault(key, len(self._numbers))
        if number == len(self._names):
            self._types.append(label)
            self._names.append(Counter())
        self._names[number][name] += len(mentions)
        return number

    def named(self) -> Iterable[tuple[str, str]]:
        """Each one's most used name, and its type."""
        return zip((names.most_common(1)[0][0] for names in self._names), self._types, strict=True)


@lru_cache(maxsize=1 << 16)
def name_key(name: str, label: str) -> str:
    """The name without case, spacing, hyphens, a leading "the" or its own abbreviation in brackets."""
    words = _WORD.findall(unicodedata.normalize("NFKC", name).casefold())
    defined = find_abbreviations(words)
    key = _BRACKETED.sub(
        lambda found: "" if "".join(filter(str.isalnum, found[1])) in defined else found[0], " ".join(words)
    )
    key = _SPACE.sub("", _INNER_HYPHEN.sub("", key.removeprefix("the ")))
    return key.removesuffix("s") if label in COMMON_NOUNS and len(key) > 3 else key
