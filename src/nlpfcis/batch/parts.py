"""The finished pieces of a file that is shared out. They wait on disk, so that a later run can use them."""

import gzip
import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ..corpus.record import Mention, Record, Relation
from ..corpus.target import Target
from ..files.formats import module
from ..files.writing import report, write_records
from .digests import digest
from .totals import Totals


@dataclass(frozen=True)
class Parts:
    """kind: "records", "docs", or the output's own format where its files can be joined."""

    folder: Path
    count: int
    kind: str

    def save(self, number: int, items: Iterable[Any], totals: Totals) -> None:
        """`totals` is read once the items have run out."""
        path, receipt = self._paths(number)
        with Target(path) as target:
            if self.kind == "records":
                content = gzip.compress("".join(map(_dump, items)).encode(), compresslevel=1)
                target.reserve(path).write_bytes(content)
            elif self.kind == "docs":
                content = module("spacy").to_bytes(items, totals.left_out)
                target.reserve(path).write_bytes(content)
            else:
                module(self.kind).write(items, target)
        receipt.write_text(json.dumps([digest(path), vars(totals)]))

    def finished(self, number: int) -> Totals | None:
        path, receipt = self._paths(number)
        try:
            saved, totals = json.loads(receipt.read_text())
        except (OSError, ValueError):
            return None
        return Totals(**totals) if saved == digest(path) else None

    def join(
        self, output: Path, format: str, protected: Collection[Path], left_out: Counter[str]
    ) -> list[Path]:
        paths = [self._paths(number)[0] for number in range(self.count)]
        if self.kind == "records":
            return write_records(
                (record for path in paths for record in _load(path)), output, format, protected
            )
        with Target(output, protected) as target:
            target.left_out.update(left_out)
            if self.kind == "docs":
                from spacy.vocab import Vocab

                docbin = module("spacy")
                docs = (doc for path in paths for doc in docbin.from_bytes(path.read_bytes(), Vocab()))
                docbin.write_docs(docs, target)
            else:
                module(format).join(paths, target)
        return report(target, format)

    def _paths(self, number: int) -> tuple[Path, Path]:
        return self.folder / f"{number}.part", self.folder / f"{number}.json"


def _dump(record: Record) -> str:
    values = {field.name: getattr(record, field.name) for field in fields(record)}
    if record.relations:
        values["relations"] = [(r.head, r.tail, r.label, r.score, r.evidence) for r in record.relations]
    return json.dumps(values) + "\n"


def _load(path: Path) -> Iterator[Record]:
    for line in gzip.decompress(path.read_bytes()).splitlines():
        values = json.loads(line)
        for name, kind in (("mentions", Mention), ("flat", Mention), ("relations", Relation)):
            values[name] = values[name] and [kind(*item) for item in values[name]]
        yield Record(**values)
