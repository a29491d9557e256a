"""Abbreviations that a document defines, as in "graph convolutional networks ( gcn )"."""

from collections.abc import Sequence

MAX_SHORT_TOKENS = 5
MAX_SHORT_LETTERS = 12


def find_abbreviations(words: Sequence[str]) -> dict[str, list[str]]:
    """Each short form, as its letters and digits, with its long form's words. `words` are lower-cased."""
    found: dict[str, list[str]] = {}
    for opening in [index for index, word in enumerate(words) if word == "("]:
        inside = words[opening + 1 : opening + MAX_SHORT_TOKENS + 2]
        if ")" not in inside:
            continue
        short = "".join(filter(str.isalnum, "".join(inside[: inside.index(")")])))
        if 2 <= len(short) <= MAX_SHORT_LETTERS and not short.isdigit():
            # Hyphens may be tokens, hence the allowance.
            before = words[max(0, opening - 2 * len(short) - 2) : opening]
            if long := _long_form(short, before):
                found.setdefault(short, long)
    return found


def _long_form(short: str, before: Sequence[str]) -> list[str]:
    """The last words that hold the short form's letters in order, the first at a word's start.

    After Schwartz and Hearst (2003), but initials are tried first, since the text may have no capitals.
    """
    solid = [index for index, word in enumerate(before) if word[0].isalnum()]
    for letters in (short, short.removesuffix("s")):
        initials = solid[-len(letters) :]
        if len(letters) > 1 and "".join(before[index][0] for index in initials) == letters:
            return list(before[initials[0] :])
    for start in reversed(solid):
        text = "".join(before[start:])
        rest = iter(text[1:])
        if text[0] == short[0] and len(text) > len(short) and all(letter in rest for letter in short[1:]):
            return list(before[start:])
    return []
