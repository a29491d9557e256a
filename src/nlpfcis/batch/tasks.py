"""What a worker is handed, and what it hands back."""

from dataclasses import dataclass, field
from pathlib import Path

from ..corpus.errors import CorpusError
from .journal import Entry
from .parts import Parts
from .pieces import Piece
from .plan import Job
from .totals import Totals


@dataclass
class Task:
    jobs: list[Job]
    # Its share of the run's work.
    weight: float
    # How often a worker has died of it, or at least during it.
    deaths: int = field(default=0, kw_only=True)


@dataclass
class Files(Task):
    """Whole files, of which small ones go through the pipeline together."""


@dataclass
class Part(Task):
    """One piece of a large file."""

    parts: Parts
    number: int
    piece: Piece


@dataclass
class Join(Task):
    """The output of a large file, from its parts."""

    parts: Parts
    stamp: str
    totals: Totals


@dataclass
class Outcome:
    """`done` and `failures` are by output."""

    totals: Totals = field(default_factory=Totals)
    done: dict[Path, Entry] = field(default_factory=dict)
    failures: dict[Path, str] = field(default_factory=dict)
    # The failures that another try would not mend.
    hopeless: set[Path] = field(default_factory=set)
    notes: list[tuple[str, type[Warning]]] = field(default_factory=list)


def describe(error: Exception, source: Path, output: Path | None = None) -> str:
    """One message that names the file."""
    if isinstance(error, CorpusError):
        return str(error) if error.path else f"{source}: {error}"
    if isinstance(error, OSError) and error.strerror:
        place = error.filename if error.filename and ".nlpfcis-" not in str(error.filename) else output
        return f"{source}: {error.strerror}" + (
            f" ({place})." if place and str(place) != str(source) else "."
        )
    return f"{source}: {type(error).__name__}: {error}"
