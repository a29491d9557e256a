"""Choosing among scored spans."""

from collections.abc import Iterable

from ...corpus.record import Mention


def choose_nested(mentions: Iterable[Mention]) -> list[Mention]:
    """Take mentions best first. One may lie inside another, but none may cross another's edge."""
    latest_end: dict[int, int] = {}
    earliest_start: dict[int, int] = {}
    chosen = []
    for mention in sorted(mentions, key=lambda mention: (-(mention.score or 0), mention.start, mention.end)):
        start, end = mention.start, mention.end
        inside = range(start + 1, end)
        if all(latest_end.get(at, end) <= end and earliest_start.get(at, start) >= start for at in inside):
            latest_end[start] = max(end, latest_end.get(start, end))
            earliest_start[end] = min(start, earliest_start.get(end, start))
            chosen.append(mention)
    return chosen
