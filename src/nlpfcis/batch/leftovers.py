"""The hidden files of unfinished outputs."""

import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..corpus.target import delete, hidden_prefix


def find_leftovers(outputs: Iterable[Path]) -> dict[Path, list[Path]]:
    """Those of each output. Another command may be writing other outputs to the same folders."""
    by_folder = defaultdict(list)
    for output in outputs:
        by_folder[output.parent].append(output)
    found: dict[Path, list[Path]] = {}
    for folder, own in by_folder.items():
        hidden = defaultdict(list)
        with suppress(OSError):
            for name in os.listdir(folder):  # noqa: PTH208
                if name.startswith(".nlpfcis-"):
                    hidden[name.rpartition("-")[0]].append(folder / name)
        hidden.pop(".nlpfcis", None)
        found |= {output: hidden[hidden_prefix(output)] for output in own} if hidden else {}
    return found


def parts_folder(output: Path, stamp: str) -> Path:
    return output.with_name(f"{hidden_prefix(output)}-{stamp}.parts")


def clear(paths: Iterable[Path]) -> None:
    for path in paths:
        # A cluster's worker may still be at it.
        with suppress(OSError):
            delete(path)
