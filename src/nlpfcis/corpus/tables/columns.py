"""The tables' columns, and how values are spelled in them."""

import re

TOKENS = ("id", "sid", "tid", "token", "lemma", "pos")
ENTITIES = ("id", "sid", "tid", "start", "end", "text", "label", "entity", "score")
RELATIONS = ("id", "head", "tail", "label", "head_text", "tail_text", "score", "evidence")

# Further columns of the token table, each written only when some document needs it.
ENT = "ent"
SPACING = "spacing"
POS = "token.pos"
TAG = "token.tag"
MORPH = "token.morph"
HEAD = "token.head"
DEP = "token.dep"
# On a document's first row: the layers that it lacks although the tables have a place for them.
UNANNOTATED = "unannotated"
# On a document's first row: its further fields, as JSON.
META = "doc.meta"
ADDED = (ENT, SPACING, POS, TAG, MORPH, HEAD, DEP, UNANNOTATED, META)

_ESCAPES = {" ": r"\s", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
_CHARACTERS = {escape: character for character, escape in _ESCAPES.items()}
_ESCAPE = re.compile(r"\\[stnr]|\\u[0-9a-f]{4}")


def escape_spacing(whitespace: str) -> str:
    """Never empty, since editors trim empty fields from the ends of lines."""
    return "".join(_ESCAPES.get(character) or f"\\u{ord(character):04x}" for character in whitespace) or "_"


def unescape_spacing(value: str) -> str | None:
    """None if `value` does not stand for whitespace."""
    if value == "_":
        return ""
    whitespace = _ESCAPE.sub(lambda found: _CHARACTERS.get(found[0]) or chr(int(found[0][2:], 16)), value)
    return whitespace if whitespace.isspace() else None
