"""The vectors of the documents that are on their way through the pipeline."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

from spacy.tokens import Doc
from thinc.types import Floats2d


class VectorCache:
    """Kept beside the Docs rather than on them, so that no activation is ever saved with one."""

    # Tokens kept for listeners that never ask, as when they are disabled.
    SPARE_TOKENS = 100_000

    def __init__(self) -> None:
        self._entries: WeakKeyDictionary[Doc, tuple[bytes, Floats2d]] = WeakKeyDictionary()

    def get(self, docs: list[Doc], encode: Callable[[list[Doc]], list[Floats2d]]) -> list[Floats2d]:
        # A component may have retokenized a Doc since it was encoded.
        words = {doc: doc.to_array("ORTH").tobytes() for doc in docs}
        missing = [doc for doc in words if doc not in self._entries or self._entries[doc][0] != words[doc]]
        if missing:
            spare = [doc for doc in self._entries if doc not in words]
            if sum(map(len, spare)) > self.SPARE_TOKENS:
                self.discard(spare)
            for doc, vectors in zip(missing, encode(missing), strict=True):
                self._entries[doc] = words[doc], vectors
        return [self._entries[doc][1] for doc in docs]

    def discard(self, docs: list[Doc]) -> None:
        for doc in docs:
            self._entries.pop(doc, None)

    def clear(self) -> None:
        self._entries.clear()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return VectorCache, ()
