"""How a word becomes another string: a change of case, then new ends around the part that stays."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Where two do equally well, the earlier is taken.
CASES: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "keep": str,
    "capitalize": str.capitalize,
    "upper": str.upper,
}


class Script(NamedTuple):
    """keeps: whether anything is left between the two cuts. If not, the script is for one word alone."""

    case: str
    cut_front: str = ""
    cut_back: str = ""
    add_front: str = ""
    add_back: str = ""
    keeps: bool = True

    def apply(self, word: str) -> str:
        word = CASES[self.case](word)
        return self.add_front + word[len(self.cut_front) : len(word) - len(self.cut_back)] + self.add_back


# It fits every word.
COPY = Script("keep")


@lru_cache(maxsize=200_000)
def derive(word: str, target: str) -> Script:
    """The script that keeps the longest stretch of the word."""
    best, kept = Script("lower", cut_back=word.lower(), add_back=target, keeps=False), 0
    for case, change in CASES.items():
        source = change(word)
        if source == target:
            return Script(case)
        start, at, size = SequenceMatcher(None, source, target, autojunk=False).find_longest_match()
        if size > kept:
            best = Script(case, source[:start], source[start + size :], target[:at], target[at + size :])
            kept = size
    return best


class ScriptIndex:
    """Finds the scripts that fit a word."""

    CACHE_SIZE = 20_000

    def __init__(self, scripts: Sequence[Script]) -> None:
        self.scripts = scripts
        self.places = {script: place for place, script in enumerate(scripts)}
        # A bit for each script, by its case and its cut at the back, and then by its cut at the front.
        # That is None for a script that keeps nothing.
        self._by_cuts: dict[tuple[str, str], dict[str | None, int]] = defaultdict(dict)
        for place, script in enumerate(scripts):
            by_front = self._by_cuts[script.case, script.cut_back]
            front = script.cut_front if script.keeps else None
            by_front[front] = by_front.get(front, 0) | 1 << place
        self._longest_back = max(len(script.cut_back) for script in scripts)
        self._longest_front = max(len(script.cut_front) for script in scripts)
        self._cache: dict[str, bytes] = {}

    def fitting(self, words: Sequence[str]) -> NDArray[np.bool_]:
        """Returns (words, scripts)."""
        if len(self._cache) > self.CACHE_SIZE:
            self._cache = {}
        cache, size = self._cache, -(-len(self.scripts) // 8)
        for word in set(words).difference(cache):
            cache[word] = self._bits(word).to_bytes(size, "little")
        rows = np.frombuffer(b"".join(map(cache.__getitem__, words)), np.uint8).reshape(-1, size)
        return np.unpackbits(rows, axis=1, count=len(self.scripts), bitorder="little").view(bool)

    def _bits(self, word: str) -> int:
        bits = 0
        for case, change in CASES.items():
            source = change(word)
            bits |= self._by_cuts.get((case, source), {}).get(None, 0)
            for cut in range(max(1, len(source) - self._longest_back), len(source) + 1):
                if by_front := self._by_cuts.get((case, source[cut:])):
                    for start in range(min(cut, self._longest_front + 1)):
                        bits |= by_front.get(source[:start], 0)
        return bits
