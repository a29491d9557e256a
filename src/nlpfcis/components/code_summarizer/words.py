"""The words of code and of comments."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

_CODE = re.compile(
    r"(?P<comment>#[^\r\n]*)"
    r"|(?:\b[rRbBuUfF]{1,2})?(?P<string>(?P<quote>'''|\"\"\"|'|\")(?:\\.|[^\\])*?(?P=quote))"
    # Of the brackets only the opening ones say much, and commas, colons and dots say nothing.
    r"|(?P<name>\w+)|(?P<operator>[-+*/%&|^~<>=!@]+|[(\[{])",
    re.DOTALL,
)
_WORD = re.compile(r"\\.|(\w+)")
_PART = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[A-Z]|\d+")
_COMMENT = re.compile(r"(?:[ei]\.[ge]\.|n't\b|(?<=\w)'(?:s|re|ve|ll)\b)|\w+(?=n't\b)|\w+|\S")
_NO_SPACE = re.compile(r" (?=[.,;:!?)\]}]|n't\b|'(?:s|re|ve|ll)\b)|(?<=[(\[{]) | (?=\(\s\))")
_JOINED = re.compile(r"(?<=\w) ([-/.]) (?=\w)")
_QUOTED = re.compile(r"(?<!\S)(['\"]) (.+?) \1(?!\S)")
STRING = '"'


def code_words(code: str) -> list[str]:
    words: list[str] = []
    for _, string, _, name, operator in _CODE.findall(code):
        if name:
            words += name_words(name)
        elif string:
            words += (STRING, *string_words(string))
        elif operator:
            words.append(operator)
    return words


def string_words(string: str) -> list[str]:
    return [word for name in _WORD.findall(string) for word in name_parts(name)]


@lru_cache(maxsize=1 << 16)
def name_parts(name: str) -> tuple[str, ...]:
    """`get`, `http` and `header` for getHTTPHeader and for get_http_header."""
    return tuple(part.lower() for part in _PART.findall(name))


@lru_cache(maxsize=1 << 16)
def name_words(name: str) -> tuple[str, ...]:
    """The parts, and then the whole name if it is more than one, so that either can be copied."""
    parts = name_parts(name)
    return parts if parts == (name.lower(),) else (*parts, name)


def comment_words(comment: str) -> list[str]:
    """In lower case, but for identifiers of several parts, which are spelled as `name_words` spells them."""
    return [_folded(word) for word in _COMMENT.findall(comment)]


def usual_spellings(comments: Iterable[str]) -> dict[str, str]:
    """Such as `URL` for url, for the words that mostly have capitals inside a sentence."""
    counts = Counter(word for comment in comments for word in _COMMENT.findall(comment)[1:])
    commonest = {_folded(word): word for word, count in counts.most_common()[::-1] if count > 1}
    return {word: spelling for word, spelling in commonest.items() if word != spelling}


def join_comment(words: list[str], spellings: dict[str, str]) -> str:
    spelled = [spellings.get(word, word) for word in words]
    if spelled and spelled[0].isalpha() and spelled[0].islower():
        spelled[0] = spelled[0].capitalize()
    return _NO_SPACE.sub("", _JOINED.sub(r"\1", _QUOTED.sub(r"\1\2\1", " ".join(spelled))))


def _folded(word: str) -> str:
    return name_words(word)[-1] if word.isidentifier() else word.lower()
