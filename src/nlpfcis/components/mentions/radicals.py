"""The parts of Chinese characters: the Kangxi radical, and the shapes that the Cangjie code spells out."""

import gzip
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ...layers.features import PARTS, RADICALS
from ..text import Ints

TABLE = Path(__file__).with_name("radicals.tsv.gz")
FIRST_HAN = "\u3400"


def find_parts(words: Sequence[str]) -> tuple[Ints, Ints]:
    """The parts of each distinct Chinese character: (characters, PARTS), padded with 0.

    And where they occur: rows of a word's index and a character's.
    """
    known: dict[str, int] = {}
    places = [
        (index, known.setdefault(character, len(known)))
        for index, word in enumerate(words)
        if not word.isascii()
        for character in word
        if character >= FIRST_HAN and character in _table()
    ]
    parts = np.array([_parts(character) for character in known], dtype=np.int64)
    return parts.reshape(-1, PARTS), np.array(places, dtype=np.int64).reshape(-1, 2)


@cache
def _parts(character: str) -> list[int]:
    radical, letters = _table()[character].split("\t")
    parts = [int(radical), *(RADICALS + 1 + ord(letter) - ord("A") for letter in letters)]
    return parts + [0] * (PARTS - len(parts))


@cache
def _table() -> dict[str, str]:
    return {line[0]: line[2:] for line in gzip.decompress(TABLE.read_bytes()).decode().splitlines()}
