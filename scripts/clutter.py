"""Made-up author lists, references, citations, formulas and tables: what states nothing in a paper."""

import random
import re
import string
from collections.abc import Callable, Sequence
from pathlib import Path

import srsly

GRAMMAR = srsly.read_yaml(Path(__file__).with_suffix(".yml"))
_SLOT = re.compile(r"\{(\w+)\}")


class Clutter:
    def __init__(self, rng: random.Random, phrases: dict[str, Sequence[str]]) -> None:
        """phrases: real mentions by label, and under `fragment` runs of words from abstracts."""
        self._rng = rng
        names = [name.split() for name in phrases["PER"] if re.fullmatch(r"\w+ \w+", name)]
        syllables = GRAMMAR["pinyin"]
        names += [[one + other, rng.choice(syllables)] for one in syllables for other in ["", *syllables] * 2]
        self._choices = {
            **phrases,
            **GRAMMAR,
            "given": [name[0] for name in names],
            "family": [name[1] for name in names],
            "letter": string.ascii_lowercase,
            "word": [word for name in phrases["MISC"] for word in name.split() if word.isalpha()],
        }
        self._makers: dict[str, Callable[[], object]] = {
            "digit": lambda: rng.randint(1, 9),
            "small": lambda: rng.randint(1, 99),
            "large": lambda: rng.randint(100, 9999),
            "year": lambda: rng.randint(1985, 2026),
            "acronym": lambda: "".join(rng.choices("ACEILMNPRS", k=rng.randint(3, 5))),
            "authors": self._authors,
            "table": self._table,
        }

    def fill(self, pattern: str) -> str:
        return _SLOT.sub(lambda slot: self.make(slot[1]), pattern)

    def make(self, kind: str) -> str:
        if kind in self._makers:
            return str(self._makers[kind]())
        return self.fill(self._rng.choice(self._choices[kind]))

    def _authors(self) -> str:
        style = self._rng.choice(GRAMMAR["author"])
        *others, last = (self.fill(style) for _ in range(self._rng.choice((1, 2, 2, 3, 3, 4, 7))))
        ending = self._rng.choice((", and {}", " and {}", ", {}", ", {}, et al")).format(last)
        return ", ".join(others) + ending if others else last

    def _table(self) -> str:
        row = " ".join(self._rng.choices(GRAMMAR["figure"], k=1) * self._rng.randint(1, 5))
        names = self._rng.choices(("{acronym}", "{word}", "{letter}{letter}", ""), k=self._rng.randint(2, 6))
        return self.fill(" ".join(f"{name} {row}" for name in names))
