"""Writing one output."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from ..corpus.errors import counted, warn
from ..corpus.losses import COUNTERS
from ..corpus.record import Record
from ..corpus.target import Target
from .formats import module

if TYPE_CHECKING:
    from spacy.tokens import Doc


def write_records(
    records: Iterable[Record], path: Path, format: str, inputs: Collection[Path] = ()
) -> list[Path]:
    """`inputs` are resolved paths that must not be replaced. Returns the files and folders written."""
    writer = module(format)

    def tallied() -> Iterator[Record]:
        for record in with_distinct_ids(records, path):
            target.left_out.update(record.unread)
            for layer in writer.DROPS:
                target.left_out[layer.value] += COUNTERS[layer](record)
            yield record

    with Target(path, inputs) as target:
        # A DocBin holds everything, and keeps documents apart without ids.
        writer.write(records if format == "spacy" else tallied(), target)
    return report(target, format)


def write_docs(docs: Iterable["Doc"], path: Path, format: str, inputs: Collection[Path] = ()) -> list[Path]:
    from ..annotations import docbin, to_record

    if format != "spacy":
        return write_records(map(to_record, docs), path, format, inputs)
    with Target(path, inputs) as target:
        docbin.write_docs(docs, target)
    return report(target, format)


def with_distinct_ids(records: Iterable[Record], path: Path | None = None) -> Iterator[Record]:
    """Documents that shared an id would be read back as one."""
    seen: dict[str, int] = {}
    renamed = []
    for number, record in enumerate(records, 1):
        name = base = record.id if record.id.strip() else f"doc{number}"
        if name in seen:
            seen[base] = next(n for n in count(seen[base] + 1) if f"{base}~{n}" not in seen)
            renamed.append(name := f"{base}~{seen[base]}")
        seen[name] = 1
        yield record if name == record.id else replace(record, id=name)
    if renamed:
        warn(
            path,
            f"{len(renamed):,} documents repeat an earlier id and were renamed, the first to {renamed[0]}.",
        )


def report(target: Target, format: str) -> list[Path]:
    if +target.left_out:
        warn(target.path, f"left out, as {format} cannot hold them: {counted(target.left_out)}.")
    return target.written
