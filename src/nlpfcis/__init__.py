"""Entities and document-level relations with evidence, as spaCy components."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .corpus.errors import CorpusError, CorpusWarning
from .corpus.record import Relation

if TYPE_CHECKING:
    from .annotations import Entity
    from .api import read, to_frames, write
    from .pipelines import load
    from .report.notebook import explore, show

__all__ = [
    "CorpusError",
    "CorpusWarning",
    "Entity",
    "Relation",
    "explore",
    "load",
    "read",
    "show",
    "to_frames",
    "write",
]

# These need spaCy, which takes seconds to import.
_LAZY = {
    "Entity": "annotations",
    "explore": "report.notebook",
    "load": "pipelines",
    "read": "api",
    "show": "report.notebook",
    "to_frames": "api",
    "write": "api",
}

if "spacy" in sys.modules:
    # Registers the Doc extensions, which otherwise wait for the first pipeline.
    import_module(".annotations", __name__)


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_LAZY[name]}", __name__), name)
