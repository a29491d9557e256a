"""Output files that appear whole or not at all."""

import gzip
import secrets
import shutil
from collections import Counter
from collections.abc import Callable, Collection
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

    def reserve(self, path: Path, replacing: Callable[[Path], bool] | None = None) -> Path:
        """Where to write what is to become `path`. A folder there must hold only what `replacing` knows."""
        self._check(path)
        if path.is_dir():
            if replacing is None or not all(map(replacing, path.iterdir())):
                raise CorpusError("a folder is in the way of this output.", path)
            for file in path.iterdir():
                self._check(file)
        path.parent.mkdir(parents=True, exist_ok=True)
        self._temporary[path] = _hidden(path)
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
        leftovers = list(self._temporary.values())
        try:
            self._files.close()
            if error is not None:
                return
            for path in self._outdated.difference(self._temporary):
                path.unlink(missing_ok=True)
            # The main file comes last: once it is there, so are its companions.
            for path in sorted(self._temporary, key=lambda path: path == self.path):
                if path.exists() and (path.is_dir() or self._temporary[path].is_dir()):
                    leftovers.append(path.rename(_hidden(path)))
                self._temporary[path].replace(path)
        finally:
            for path in leftovers:
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                else:
                    path.unlink(missing_ok=True)

    def _check(self, path: Path) -> None:
        if path.resolve() in self._inputs:
            raise CorpusError("the output would replace this input. Write somewhere else.", path)


def _hidden(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(8)}.tmp")
