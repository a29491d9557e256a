"""Laying Records out as the three tables."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..record import UPOS, Record
from ..source import companion
from ..spool import Spool
from ..tags import to_tags
from ..target import Target
from . import columns as names

Columns = list[Sequence[Any]]


class Table(NamedTuple):
    name: str
    header: Sequence[str]
    rows: Callable[[Record], list[tuple[Any, ...]]]


class Tables:
    """Records set aside until the last has shown which columns and tables there are."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._spool = Spool()
        own: dict[str, None] = {}
        added: set[str] = set()
        present: set[str] = set()
        lacking: set[str] = set()
        for record in records:
            own.update(dict.fromkeys(record.extra))
            added.update(_added_columns(record))
            for layer, value in _layers(record).items():
                (lacking if value is None else present).add(layer)
            self._spool.add(record)
        self._present = present
        self._marked = lacking & {*present, "sentences"}
        if self._marked:
            added.add(names.UNANNOTATED)
        self.token_header = [*names.TOKENS, *own, *(name for name in names.ADDED if name in added)]

    def __iter__(self) -> Iterator[Record]:
        return iter(self._spool)

    def others(self) -> list[Table]:
        """The tables that there are beside the tokens."""
        return [table for table in OTHER_TABLES if table.name in self._present]

    def companions(self, target: Target) -> Iterator[tuple[Table, Path]]:
        """Each other table with its file. The file of one that this corpus lacks is removed."""
        for table in OTHER_TABLES:
            if table in self.others():
                yield table, companion(target.path, table.name)
            else:
                target.remove(companion(target.path, table.name))

    def token_columns(self, record: Record) -> Columns:
        """Strings, in the order of `token_header`."""
        length = len(record.tokens)
        sids: list[str] = []
        for sid, (start, end) in zip(record.sentence_ids(), record.sentences(), strict=True):
            sids += [sid] * (end - start)
        tags_in_pos = _has_tags_in_pos(record)
        columns: dict[str, list[str] | None] = {
            **record.extra,
            "id": [record.id] * (length or 1),
            "sid": sids,
            "tid": record.token_ids(),
            "token": record.tokens,
            "lemma": record.lemmas,
            "pos": record.tags if tags_in_pos else record.pos,
            names.POS: record.pos if tags_in_pos else None,
            names.TAG: None if tags_in_pos else record.tags,
            names.MORPH: record.morphs,
            names.HEAD: record.heads and list(map(str, record.heads)),  # type: ignore[dict-item]
            names.DEP: record.deps,
            names.SPACING: _spacing(record),
        }
        if names.ENT in _added_columns(record):
            columns[names.ENT] = to_tags(record.flat_mentions(), length)
        if record.meta:
            columns[names.META] = [json.dumps(record.meta, ensure_ascii=False)] + [""] * (length - 1)
        layers = _layers(record)
        if lacking := sorted(layer for layer in self._marked if layers[layer] is None):
            columns[names.UNANNOTATED] = [",".join(lacking)] + [""] * (length - 1)
        return [columns.get(name) or [""] * (length or 1) for name in self.token_header]


def entity_rows(record: Record) -> list[tuple[Any, ...]]:
    if not record.mentions:
        return []
    sids, tids = record.sentence_ids(), record.token_ids()
    return [
        (
            record.id,
            sids[record.sentence_of(m.start)],
            tids[m.start],
            m.start,
            m.end,
            record.mention_text(m),
            *m[2:],
        )
        for m in record.mentions
    ]


def relation_rows(record: Record) -> list[tuple[Any, ...]]:
    if not record.relations:
        return []
    sids, name = record.sentence_ids(), record.entity_names()
    return [
        (
            record.id,
            r.head,
            r.tail,
            r.label,
            name[r.head],
            name[r.tail],
            r.score,
            ",".join(sids[s] for s in r.evidence),
        )
        for r in record.relations
    ]


OTHER_TABLES = (
    Table("entities", names.ENTITIES, entity_rows),
    Table("relations", names.RELATIONS, relation_rows),
)


def _layers(record: Record) -> dict[str, object]:
    return {"sentences": record.sentence_starts, "entities": record.mentions, "relations": record.relations}


def _added_columns(record: Record) -> list[str]:
    needs = {
        names.ENT: record.all_mentions() is not None,
        names.META: record.meta,
        names.SPACING: bool(record.spacing or record.indent),
        names.POS: record.pos and _has_tags_in_pos(record),
        names.TAG: record.tags and not _has_tags_in_pos(record),
        names.MORPH: record.morphs,
        names.HEAD: record.heads,
        names.DEP: record.deps,
    }
    return [name for name, needed in needs.items() if needed]


def _has_tags_in_pos(record: Record) -> bool:
    """The pos column holds the tags only where they cannot be taken for UPOS."""
    has_room = record.tags_in_pos or not record.pos
    return has_room and not UPOS.issuperset(filter(None, record.tags or ()))


def _spacing(record: Record) -> list[str] | None:
    if not record.spacing and not record.indent:
        return None
    escaped = {gap: names.escape_spacing(gap) for gap in set(record.spacing or ())}
    column = list(map(escaped.__getitem__, record.spacing or ())) or ["_"]
    if record.indent:
        column[0] = f"{names.escape_spacing(record.indent)}|{column[0]}"
    return column
