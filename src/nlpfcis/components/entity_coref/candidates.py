"""The earlier mentions that each mention might refer back to, and what their strings have in common."""

import re
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ...encoder.wordpieces import TREEBANK_ESCAPES
from ..text import Ints, Text
from .abbreviations import find_abbreviations

FEATURES = 12
# The places of two of them.
SAME_NAME, ABBREVIATES = 1, 2
_ARTICLES = frozenset({"the", "a", "an"})
_LINKING_WORDS = frozenset({"of", "for", "and", "in", "the", "s"})
_WORD = re.compile(r"[^\W_]+")


class Candidates(NamedTuple):
    """pairs: (k, 2), a mention and an earlier one, sorted; features: (k, FEATURES)."""

    pairs: Ints
    features: NDArray[np.bool_]


class _Strings(NamedTuple):
    """Views of a mention that are equal for mentions that match in some way."""

    exact: str
    # Without case, hyphens, article, plural or a closing parenthesis, and with abbreviations spelled out.
    canonical: str
    first: str
    last: str
    letters: str
    initials: str
    stem: str
    # A bit for each word.
    words: int


def find_candidates(text: Text, spans: Ints, *, nearest: int) -> Candidates:
    """The `nearest` previous mentions, and at any distance the first and latest that match."""
    words = [TREEBANK_ESCAPES.get(token.text, token.text).lower() for token in text.doc if not token.is_space]
    expansions = {_singular(short): _canonical(long) for short, long in find_abbreviations(words).items()}
    views = [_strings(words[start:end], expansions) for start, end in spans.tolist()]
    codes: dict[Hashable, int] = {}
    table = np.array([[codes.setdefault(view, len(codes)) for view in strings[:-1]] for strings in views])
    exact, canonical, first, last, letters, initials, stem = table.T
    bits = np.array([strings.words for strings in views])

    index = np.arange(len(spans))
    earlier = [index - distance for distance in range(1, min(nearest, len(spans)) + 1)]
    for own, other in [(exact,) * 2, (canonical,) * 2, (first,) * 2, (last,) * 2, (letters, initials)]:
        earlier += _first_and_latest(own.tolist(), other.tolist())
    keys = np.unique((index * len(spans) + np.array(earlier))[np.array(earlier) >= 0])
    new, old = np.divmod(keys, len(spans))

    shared = bits[new] & bits[old]
    features = [
        exact[new] == exact[old],
        canonical[new] == canonical[old],
        (canonical[new] == canonical[old]) & (letters[new] != letters[old]),
        first[new] == first[old],
        last[new] == last[old],
        stem[new] == stem[old],
        letters[new] == initials[old],
        initials[new] == letters[old],
        shared == bits[new],
        shared == bits[old],
        shared != 0,
        spans[new, 0] < spans[old, 1],
    ]
    return Candidates(np.stack([new, old], axis=1), np.stack(features, axis=1))


def _first_and_latest(wanted: Iterable[int], offered: Iterable[int]) -> list[Ints]:
    """For each position, the first and the latest earlier one that offers what it wants, or -1."""
    first: dict[int, int] = {}
    latest: dict[int, int] = {}
    found = []
    for position, (want, offer) in enumerate(zip(wanted, offered, strict=True)):
        found.append((first.get(want, -1), latest.get(want, -1)))
        first.setdefault(offer, position)
        latest[offer] = position
    return list(np.array(found).T)


def _strings(words: Sequence[str], expansions: dict[str, str]) -> _Strings:
    parts = _parts(words)
    letters = _canonical(words)
    initials = "".join(part[0] for part in parts if part not in _LINKING_WORDS)
    return _Strings(
        exact=" ".join(words),
        canonical=expansions.get(letters, letters),
        first=parts[0],
        last=_singular(parts[-1]),
        letters=letters,
        initials=_singular(initials) if len(parts) > 1 else "",
        stem=letters[:4],
        words=sum({1 << crc32(_singular(part).encode()) % 63 for part in parts}),
    )


def _parts(words: Sequence[str]) -> list[str]:
    if words[-1] == ")" and "(" in words[1:]:
        words = words[: words.index("(", 1)]
    parts = _WORD.findall(" ".join(words)) or list(words)
    return parts[1:] if parts[0] in _ARTICLES and len(parts) > 1 else parts


def _canonical(words: Sequence[str]) -> str:
    return _singular("".join(_parts(words)))


def _singular(word: str) -> str:
    return word.removesuffix("s") if len(word) > 3 else word
