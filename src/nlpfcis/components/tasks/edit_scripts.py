"""How a word becomes another string: a change of case, then new ends around the part that stays."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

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

    # A word takes over a kilobyte.
    CACHE_SIZE = 20_000

    def __init__(self, scripts: Sequence[Script]) -> None:
        self.scripts = scripts
        self.places = {script: place for place, script in enumerate(scripts)}
        self._by_ending: dict[tuple[str, str], list[int]] = defaultdict(list)
        for place, script in enumerate(scripts):
            self._by_ending[script.case, script.cut_back].append(place)
        self._longest = max(len(script.cut_back) for script in scripts)
        self._cache: dict[str, list[int]] = {}

    def fitting(self, word: str) -> list[int]:
        if word not in self._cache:
            if len(self._cache) > self.CACHE_SIZE:
                self._cache.clear()
            self._cache[word] = [place for case in CASES for place in self._fitting(case, CASES[case](word))]
        return self._cache[word]

    def _fitting(self, case: str, word: str) -> list[int]:
        places = []
        for cut in range(max(0, len(word) - self._longest), len(word) + 1):
            for place in self._by_ending.get((case, word[cut:]), ()):
                script = self.scripts[place]
                has_stem = cut > len(script.cut_front) and word.startswith(script.cut_front)
                if has_stem if script.keeps else not cut:
                    places.append(place)
        return places
