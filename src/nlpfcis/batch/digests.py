"""Knowing files again by their content. Dates would miss some changes, and see one in every copy."""

import hashlib
import os
from functools import cache
from pathlib import Path

_BLOCK = 1 << 20


def digest(path: Path) -> str:
    """Of a file, or of all that is in a folder but its hidden files. Empty where there is neither."""
    state = hashlib.sha256()
    try:
        with path.open("rb", buffering=0) as file:
            while block := file.read(_BLOCK):
                state.update(block)
    except OSError:
        if not path.is_dir():
            return ""
        names = sorted(name for name in os.listdir(path) if not name.startswith((".", "__pycache__")))  # noqa: PTH208
        return combine(*((name, digest(path / name)) for name in names))
    return state.hexdigest()[:32]


def combine(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:32]


@cache
def own_code() -> str:
    """Stands for the version of nlpfcis, and also tells two checkouts apart."""
    return combine(*map(digest, sorted(Path(__file__).parents[1].rglob("*.py"))))
