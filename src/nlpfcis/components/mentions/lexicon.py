"""A component's dictionaries, and where their terms occur."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from ...corpus.dictionary import Term

# The name of the dictionary that is made of the training data's mentions.
MENTIONS = "training mentions"


def term_key(text: str) -> str:
    """Terms match whole tokens, whatever their letter case and the spaces between them."""
    return "".join(text.split()).casefold()


class Lexicon:
    """Each type of each dictionary is a channel, which the network learns to trust as far as it deserves.

    `state` is plain data, which its owner saves.
    """

    # A channel that knows this share of the names that only one training document has was made from them.
    SUSPECT_COVERAGE = 0.9

    def __init__(self, state: dict[str, Any]) -> None:
        self.state = state
        self.channels: list[dict[str, Any]] = state.setdefault("channels", [])
        self._keys: list[str] | None = None
        self._rare = set(state.setdefault("rare", []))

    def add(self, name: str, terms: Iterable[Term], *, new_channels: bool) -> None:
        by_type: dict[str, list[Term]] = defaultdict(list)
        for term in terms:
            by_type[term.type].append(term)
        # All are looked up first, so that a refusal changes nothing.
        channels = [self._channel(name, kind, new_channels) for kind in by_type]
        for channel, own in zip(channels, by_type.values(), strict=True):
            highest = math.log(2 + max(term.frequency or 0 for term in own))
            for text, _, frequency in own:
                strength = 1 if frequency is None else round(0.5 + 0.5 * math.log(2 + frequency) / highest, 2)
                channel["terms"][term_key(text)] = strength
            channel["terms"].pop("", None)
        self._keys = None

    def study(self, documents: Collection[Collection[Term]], *, remember: bool) -> None:
        """Given each training document's mentions, find the channels that give the answers away.

        remember: make a dictionary of the mentions. A name that only one document has is left out, since it
        would give that document's answer away, and could identify the document to whoever gets the pipeline.
        """
        counts = Counter(key for terms in documents for key in {term_key(term.text) for term in terms})
        rare: dict[str, set[str]] = {}
        for text, label, _ in sorted(
            {term for terms in documents for term in terms}, key=lambda term: term[:2][::-1]
        ):
            own, key = rare.setdefault(label, set()), term_key(text)
            remembered = self._channel(MENTIONS, label, True)["terms"] if remember else {}
            if counts[key] == 1:
                own.add(key)
            elif key:
                remembered[key] = 1
        for channel in self.channels:
            channel["guarded"] = any(
                sum(key in channel["terms"] for key in keys) >= self.SUSPECT_COVERAGE * len(keys)
                for keys in rare.values()
                if keys
            )
        guarded = [channel["terms"] for channel in self.channels if channel["guarded"]]
        self._rare = {key for keys in rare.values() for key in keys if any(key in terms for terms in guarded)}
        self.state["rare"] = sorted(self._rare)
        self._keys = None

    def find(
        self, words: Sequence[str], answers: Collection[str] = ()
    ) -> Iterator[tuple[int, int, int, float]]:
        """The start, end, channel and strength of every match.

        answers: in training, the keys of the document's own mentions. A guarded channel does not match those
        that no other document has, just as it will not know the new names in a new document.
        """
        if self._keys is None:
            # The last entry is above every key, so that a search always ends on one.
            self._keys = [*sorted(set().union(*(c["terms"] for c in self.channels))), "\U0010ffff" * 9]
        keys, folded = self._keys, list(map(term_key, words))
        hidden = self._rare.intersection(answers)
        for start in range(len(folded)):
            prefix, at = "", 0
            for end in range(start, len(folded)):
                prefix += folded[end]
                at = bisect_left(keys, prefix, at, len(keys) - 1)
                if not keys[at].startswith(prefix):
                    break
                if keys[at] == prefix:
                    for index, channel in enumerate(self.channels):
                        if prefix in channel["terms"] and not (prefix in hidden and channel["guarded"]):
                            yield start, end + 1, index, channel["terms"][prefix]

    def _channel(self, name: str, kind: str, may_be_new: bool) -> dict[str, Any]:
        alike = [channel for channel in self.channels if channel["type"].casefold() == kind.casefold()]
        for channel in alike:
            if channel["dictionary"] == name and (channel["type"] == kind or name != MENTIONS):
                return channel
        if may_be_new:
            self.channels.append({"dictionary": name, "type": kind, "guarded": False, "terms": {}})
            return self.channels[-1]
        if alike and (kind or len(alike) == 1):
            return alike[0]
        types = sorted({channel["type"] for channel in self.channels} - {""})
        untyped = [channel["dictionary"] for channel in self.channels if not channel["type"]]
        remedies = [f"give the terms one of the types {', '.join(types)}"] * bool(types)
        remedies += [f"name their file after one of the dictionaries {', '.join(untyped)}"] * bool(untyped)
        raise ValueError(
            f"This component was not trained with {f'terms of the type {kind!r}' if kind else repr(name)}. "
            f"You can {', or '.join(remedies) or 'train it with a dictionary'}."
        )
