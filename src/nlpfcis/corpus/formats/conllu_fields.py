"""How CoNLL-U spells the fields of a word."""

import re
from collections.abc import Callable
from typing import NamedTuple

from ..record import UPOS
from ..tables.columns import escape_spacing, unescape_spacing

_FEATURES = re.compile(r"[^=|]+=[^=|]+(\|[^=|]+=[^=|]+)*")
_OWN_KEYS = ("SpaceAfter=", "SpacesAfter=", "NE=")


class Column(NamedTuple):
    """A field and its conversions. A value that they would not bring back is also kept as it came."""

    place: int
    name: str
    parse: Callable[[str], str]
    format: Callable[[str], str] = lambda value: value or "_"

    @property
    def verbatim(self) -> str:
        """The further column for such values."""
        return f"conllu.{self.name}"


def _known(value: str) -> str:
    return "" if value == "_" else value


def _sorted_features(features: str, key: Callable[[str], str] = str) -> str:
    return "|".join(sorted(features.split("|"), key=lambda feature: key(feature.partition("=")[0])))


COLUMNS = (
    Column(2, "lemmas", _known),
    Column(3, "pos", lambda value: value if value in UPOS else ""),
    Column(4, "tags", _known),
    # spaCy sorts features with regard to case, and Universal Dependencies without.
    Column(
        5,
        "morphs",
        lambda value: _sorted_features(value) if _FEATURES.fullmatch(value) else "",
        lambda value: _sorted_features(value, str.lower) or "_",
    ),
    Column(
        7,
        "deps",
        lambda v: "ROOT" if v == "root" else _known(v),
        lambda v: "root" if v == "ROOT" else v or "_",
    ),
)


def parse_misc(misc: str) -> tuple[str, str]:
    """The whitespace after the word, and its entity tag or ""."""
    values = dict(item.partition("=")[::2] for item in misc.strip().split("|"))
    spacing = (
        "" if values.get("SpaceAfter") == "No" else unescape_spacing(values.get("SpacesAfter", "")) or " "
    )
    return spacing, values.get("NE", "")


def format_misc(misc: str, spacing: str | None, tag: str) -> str:
    """`misc` with this spacing and tag. None leaves its spacing as it is."""
    had = parse_misc(misc)
    spacing = had[0] if spacing is None else spacing
    if had == (spacing, tag):
        return misc
    items = [item for item in misc.split("|") if item != "_" and not item.startswith(_OWN_KEYS)]
    if spacing != " ":
        items.append(f"SpacesAfter={escape_spacing(spacing)}" if spacing else "SpaceAfter=No")
    return "|".join(items + [f"NE={tag}"] * bool(tag)) or "_"
