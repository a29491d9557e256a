"""Mentions as one tag a token."""

import re
from collections.abc import Iterable, Sequence

from .record import Mention

TAG = re.compile(r"O|[BIMESLU][-_].*[\w)]")


class TagError(ValueError):
    def __init__(self, tag: str, position: int) -> None:
        super().__init__(f"{tag!r} is not an entity tag such as O, B-PER or I-PER")
        self.position = position


def to_tags(mentions: Iterable[Mention], length: int, *, bioes: bool = False) -> list[str]:
    """`mentions` must not overlap."""
    tags = ["O"] * length
    for start, end, label, *_ in mentions:
        tags[start:end] = [f"I-{label}"] * (end - start)
        if bioes:
            tags[end - 1] = f"E-{label}"
        tags[start] = f"S-{label}" if bioes and end - start == 1 else f"B-{label}"
    return tags


def from_tags(tags: Sequence[str]) -> list[Mention]:
    """Reads BIO, BIOES, BMES and BILUO. A mention that lacks its opening or closing tag is kept."""
    mentions: list[Mention] = []
    is_open = False
    for position, tag in enumerate(tags):
        if tag in ("O", "o"):
            is_open = False
            continue
        kind, label = tag[:1].upper(), tag[2:]
        if not label or tag[1] not in "-_" or kind not in "BIMELSU":
            raise TagError(tag, position)
        if is_open and kind in "IMEL" and mentions[-1].label == label:
            mentions[-1] = mentions[-1]._replace(end=position + 1)
        else:
            mentions.append(Mention(position, position + 1, label))
        is_open = kind in "BIM"
    return mentions
