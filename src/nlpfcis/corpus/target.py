"""Output files that appear whole or not at all."""

import gzip
import hashlib
import os
import secrets
import shutil
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, Self, TextIO

from .errors import CorpusError


class Target:
    """Files are written under temporary names, and renamed only if the `with` block succeeds."""

    def __init__(self, path: Path, inputs: Collection[Path] = ()) -> None:
        """inputs: resolved paths that must be left as they are."""
        self.path = path
        # How many of each kind of thing the format had no place for.
        self.left_out: Counter[str] = Counter()
        self._inputs = inputs
        self._temporary: dict[Path, Path] = {}
        self._outdated: set[Path] = set()
        self._files = ExitStack()

    @property
    def written(self) -> list[Path]:
        return list(self._temporary)

    def reserve(self, path: Path, replacing: Callable[[Path], bool] | None = None) -> Path:
        """Where to write what is to become `path`. A folder there must hold only what `replacing` knows."""
        self._check(path)
        if path.is_dir():
            if replacing is None or not all(map(replacing, path.iterdir())):
                raise CorpusError("a folder is in the way of this output.", path)
            for file in path.iterdir():
                self._check(file)
        if not self._temporary or path.parent != self.path.parent:
            path.parent.mkdir(parents=True, exist_ok=True)
        self._temporary[path] = self._hidden()
        return self._temporary[path]

    def open(self, path: Path) -> TextIO:
        opener: Any = partial(gzip.open, compresslevel=6) if path.suffix.lower() == ".gz" else open
        return self._files.enter_context(opener(self.reserve(path), "wt", encoding="utf-8", newline=""))

    def remove(self, path: Path) -> None:
        """Delete a file from an earlier run, which would be taken for part of this output."""
        self._check(path)
        self._outdated.add(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        is_complete = False
        try:
            self._files.close()
            is_complete = error is None
        finally:
            for path in () if is_complete else self._temporary.values():
                delete(path)
        if is_complete:
            self._commit()

    def _commit(self) -> None:
        """The main file goes first and comes last, so it never stands beside another run's companions."""
        stands_alone = {*self._temporary, *self._outdated} <= {self.path}
        has_folders = self.path.is_dir() or (
            self.path in self._temporary and self._temporary[self.path].is_dir()
        )
        old = None
        if (has_folders or not stands_alone) and self.path in {*self._temporary, *self._outdated}:
            old = self.path.rename(self._hidden()) if self.path.exists() else None
        for path in self._outdated.difference(self._temporary):
            path.unlink(missing_ok=True)
        for path in sorted(self._temporary, key=lambda path: path == self.path):
            self._temporary[path].replace(path)
        if old:
            delete(old)

    def _hidden(self) -> Path:
        return self.path.with_name(f"{hidden_prefix(self.path)}-{secrets.token_hex(8)}.tmp")

    def _check(self, path: Path) -> None:
        if self._inputs and path.resolve() in self._inputs:
            raise CorpusError("the output would replace this input. Write somewhere else.", path)


def concatenate(parts: Sequence[Path], target: Target, *, header: bool = False) -> None:
    """header: whether each part begins with the same line, which is then written once."""
    with target.reserve(target.path).open("wb") as whole:
        for part in parts:
            with part.open("rb") as file:
                if header and whole.tell():
                    file.readline()
                shutil.copyfileobj(file, whole)


def hidden_prefix(output: Path) -> str:
    """What the names of an output's unfinished files begin with, so that a later run can clear them away."""
    return f".nlpfcis-{hashlib.sha256(os.fsencode(output.name)).hexdigest()[:16]}"


def delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
