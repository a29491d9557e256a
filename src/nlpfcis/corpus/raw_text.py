"""Records from text with character offsets."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from .limits import check_text
from .record import Mention, Record, uncrossed
from .source import Splitter

Edges = list[tuple[int, int]]
PARAGRAPH = re.compile(r"\n[^\S\n]*\n")
_HAN = re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af]")


def from_text(doc_id: object, text: str, split: Splitter, spans: Sequence[Mention] | None = None) -> Record:
    """`spans` count characters. A token that one of them begins or ends in is split there."""
    if not isinstance(text, str):
        raise ValueError("the text must be a string")
    check_text(len(text))
    edges, sentences = split(text)
    record = from_edges(doc_id, text, edges, sentences, spans)
    if record.sentence_starts and record.mentions:
        # These sentences are only a guess, and the mentions are not.
        record.sentence_starts = uncrossed(record.sentence_starts, record.mentions)
    return record


def from_edges(
    doc_id: object, text: str, edges: Edges, sentences: list[int] | None, spans: Sequence[Mention] | None
) -> Record:
    """edges: each token's start and end; sentences: the offset of each. Mentions keep their order."""
    starts, ends = {start for start, _ in edges}, {end for _, end in edges}
    spans = spans and [_trimmed(text, span, starts, ends) for span in spans]
    if cuts := sorted({at for span in spans or () for at in span[:2]} - starts - ends):
        edges = [
            part
            for start, end in edges
            for part in pairwise([start, *cuts[bisect_left(cuts, start) : bisect_left(cuts, end)], end])
        ]
    offsets = [start for start, _ in edges] + [len(text)]
    record = Record(
        str(doc_id),
        [text[start:end] for start, end in edges],
        spacing=[text[end:following] for (_, end), following in zip(edges, offsets[1:], strict=True)],
        indent=text[: offsets[0]],
    )
    if sentences is not None:
        if max(sentences, default=0) > len(text):
            raise ValueError(f"a sentence starts beyond the text's {len(text)} characters")
        record.sentence_starts = sorted({0, *(bisect_left(offsets, at) for at in sentences)} - {len(edges)})
    if spans is not None:
        record.mentions = [
            span.at(bisect_left(offsets, span.start), bisect_left(offsets, span.end)) for span in spans
        ]
    return record


def check_span(text: str, span: Mention, *, blank: bool = False) -> None:
    start, end, label = span[:3]
    if not type(start) is type(end) is int:
        raise ValueError(f"the offsets of the {label} span {start!r}-{end!r} must be whole numbers")
    if not 0 <= start < end <= len(text):
        raise ValueError(
            f"the {label} span {start!r}-{end!r} is not within the text's {len(text)} characters"
        )
    if text[start:end].isspace() and not blank:
        raise ValueError(f"the {label} span {start}-{end} is only whitespace")
    if not label:
        raise ValueError(f"the span {start}-{end} has no label")


def check_quote(text: str, start: int, end: int, quote: str | None) -> None:
    """Offsets that disagree with the text quoted beside them were counted some other way."""
    if quote is not None and text[start:end].split() != quote.split():
        raise ValueError(
            f"the span {start}-{end} should read {quote!r}, but the text there is {text[start:end]!r}"
        )


def is_chinese(text: str) -> bool:
    sample = "".join(text[:5000].split())
    return len(_HAN.findall(sample)) * 5 > len(sample)


def _trimmed(text: str, span: Mention, starts: set[int], ends: set[int]) -> Mention:
    check_span(text, span, blank=span.start in starts)
    start, end = span[:2]
    while start < end and text[start].isspace() and start not in starts:
        start += 1
    while start < end and text[end - 1].isspace() and end not in ends:
        end -= 1
    return span._replace(start=start, end=end)
