"""Naming the entities that linked mentions form."""

from collections.abc import Iterable
from itertools import count

from ..corpus.record import GENERIC, Mention


def link_mentions(mentions: list[Mention], links: Iterable[tuple[int, int]]) -> list[Mention]:
    """Give every mention an entity id, shared along `links`, which pair a mention with an earlier one.

    Each mention has at most one link, and they come in order. Ids that mentions already have are kept,
    so a link between two such entities is ignored.
    """
    roots = list(range(len(mentions)))
    ids = {index: mention.entity for index, mention in enumerate(mentions) if mention.entity}
    taken = set(ids.values())
    for new, old in links:
        root = roots[old]
        if new not in ids or ids.setdefault(root, ids[new]) == ids[new]:
            roots[new] = root
    fresh = (name for number in count(1) if (name := f"e{number}") not in taken)
    for root in roots:
        if root not in ids:
            ids[root] = next(fresh)
    return [mention._replace(entity=ids[root]) for mention, root in zip(mentions, roots, strict=True)]


def is_predicted_generic(mention: Mention) -> bool:
    """Such as "the model", which names nothing by itself. A user's own mentions have no score."""
    return mention.label == GENERIC and mention.score is not None
