"""The record, in an output folder, of the work that is finished."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..corpus.errors import CorpusError
from ..corpus.target import Target
from ..files.formats import WRITABLE
from ..files.inputs import Input
from .digests import digest

NAME = ".nlpfcis-done"


class Entry(NamedTuple):
    """One finished output. `files` has the digest of each file, by its path from the output's folder."""

    stamp: str
    input: str
    files: dict[str, str]

    @classmethod
    def of(cls, stamp: str, source: Path, output: Path, written: Iterable[Path]) -> "Entry":
        above = len(output.parts) - 1
        return cls(stamp, source.name, {"/".join(path.parts[above:]): digest(path) for path in written})

    def is_intact(self, output: Path) -> bool:
        return all(digest(output.parent / name) == saved for name, saved in self.files.items())


class Journal:
    """A line an output, added once the output is whole. A line that a kill has cut short says nothing."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / NAME
        self._above = len(folder.parts)
        self._entries: dict[str, Entry] = {}
        lines = self.path.read_bytes().split(b"\n") if self.path.is_file() else []
        for line in lines:
            with suppress(ValueError, TypeError):
                name, stamp, source, files = json.loads(line)
                self._entries[name] = Entry(stamp, source, dict(files))
        if sum(map(bool, lines)) > 3 * len(self._entries):
            with Target(self.path) as target:
                target.open(self.path).write(_lines(self._entries))

    def add(self, entries: dict[Path, Entry]) -> None:
        if not entries:
            return
        try:
            with self.path.open("ab") as file:
                file.write(_lines({self._name(path): entry for path, entry in entries.items()}).encode())
        except OSError as error:
            cause = f"{error.strerror}. Once that is mended, the same command goes on from here."
            raise CorpusError(cause, self.path) from None

    def get(self, output: Path) -> Entry | None:
        return self._entries.get(self._name(output))

    def create(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()

    def without_outputs(self, inputs: list[Input], format: str) -> list[Input]:
        """Where outputs are written beside their inputs, the next run is not to take them for inputs."""
        folder = self.path.parent.resolve()
        if folder not in {path.resolve() for path in {item.folder for item in inputs} if path}:
            return inputs
        written: set[Path] = set()
        for name, entry in self._entries.items():
            output = folder / name
            if (
                name.endswith(WRITABLE[format])
                and (output.parent / entry.input).exists()
                and entry.is_intact(output)
            ):
                written.update(output.parent / file for file in entry.files)
        return [
            item
            for item in inputs
            if not item.folder or written.isdisjoint([path := item.source.path.resolve(), path.parent])
        ]

    def _name(self, output: Path) -> str:
        return "/".join(output.parts[self._above :])


def _lines(entries: dict[str, Entry]) -> str:
    return "\n" + "".join(json.dumps([name, *entry]) + "\n" for name, entry in entries.items())
