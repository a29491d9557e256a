"""Records set aside, for writers that must see them all before they begin."""

import pickle
from collections.abc import Iterator
from tempfile import TemporaryFile

from .record import Record


class Spool:
    """Keeps the latest Records in memory and the rest in a private temporary file. Is read once."""

    TOKENS_IN_MEMORY = 200_000

    def __init__(self) -> None:
        self._recent: list[Record] = []
        self._tokens = 0
        self._batches = 0

    def add(self, record: Record) -> None:
        if self._tokens > self.TOKENS_IN_MEMORY:
            if not self._batches:
                self._file = TemporaryFile()  # noqa: SIM115
            pickle.dump(self._recent, self._file)
            self._recent, self._tokens, self._batches = [], 0, self._batches + 1
        self._recent.append(record)
        self._tokens += len(record.tokens) + 20

    def __iter__(self) -> Iterator[Record]:
        if self._batches:
            with self._file:
                self._file.seek(0)
                for _ in range(self._batches):
                    yield from pickle.load(self._file)
        yield from self._recent
