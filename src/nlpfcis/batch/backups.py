"""Copies of what a run replaces and could not make again: corrections, and files that it never wrote."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..corpus.errors import warn
from ..corpus.source import companion
from ..corpus.target import delete
from .digests import digest
from .plan import Job


@contextmanager
def backed_up(job: Job, format: str) -> Iterator[None]:
    """Around the writing of an output. A copy stays only if the file has really been changed or removed."""
    copies: list[tuple[Path, str, Path]] = []
    try:
        for path in filter(Path.exists, _at_risk(job.output, format)):
            if (content := digest(path)) not in job.known:
                copies.append(
                    (path, content, copy := path.with_name(f".{path.name[-60:]}.{content[:8]}.old"))
                )
                delete(copy)
                (shutil.copytree if path.is_dir() else shutil.copyfile)(path, copy)
        yield
    finally:
        for path, content, copy in copies:
            if digest(path) == content:
                delete(copy)
            else:
                warn(path, f"was not as an earlier run left it, and is replaced. A copy is kept as {copy}.")


def _at_risk(output: Path, format: str) -> list[Path]:
    if format in ("tsv", "parquet"):
        return [output, companion(output, "entities"), companion(output, "relations")]
    if format == "brat":
        return [output, output.with_suffix(".txt"), *output.with_suffix(".brat").glob("[!.]*")]
    return [output]
