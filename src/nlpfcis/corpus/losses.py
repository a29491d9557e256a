"""Counting what a format has no place for."""

from collections.abc import Callable, Iterable
from enum import Enum

from .record import Record


class Layer(Enum):
    """Each value names the layer's items in a message."""

    SENTENCES = "sentence boundaries"
    LEMMAS = "lemmas"
    POS = "POS tags"
    MORPHS = "sets of morphological features"
    DEPS = "dependency arcs"
    COLUMNS = "values in further columns"
    META = "document fields"
    NESTED = "overlapping mentions"
    COREFERENCE = "coreference links"
    SCORES = "scores"
    RELATIONS = "relations"
    EVIDENCE = "evidence sentences"


CROSSED = "sentence boundaries inside a mention"
TOKEN_LAYERS = (Layer.LEMMAS, Layer.POS, Layer.MORPHS, Layer.DEPS, Layer.COLUMNS)


def _filled(*columns: Iterable[str] | None) -> int:
    return sum(value not in ("", "_") for column in columns for value in column or ())


def _scores(record: Record) -> int:
    return sum(item.score is not None for item in (*(record.mentions or ()), *(record.relations or ())))


COUNTERS: dict[Layer, Callable[[Record], int]] = {
    Layer.SENTENCES: lambda record: len((record.sentence_starts or [])[1:]),
    Layer.LEMMAS: lambda record: _filled(record.lemmas),
    Layer.POS: lambda record: _filled(record.pos, record.tags),
    Layer.MORPHS: lambda record: _filled(record.morphs),
    Layer.DEPS: lambda record: _filled(record.deps),
    Layer.COLUMNS: lambda record: _filled(*record.extra.values()),
    Layer.META: lambda record: len(record.meta),
    Layer.NESTED: lambda record: len(record.all_mentions() or ()) - len(record.flat_mentions()),
    Layer.COREFERENCE: lambda record: sum(len(mentions) - 1 for mentions in record.entities().values()),
    Layer.SCORES: _scores,
    Layer.RELATIONS: lambda record: len(record.relations or ()),
    Layer.EVIDENCE: lambda record: sum(len(relation.evidence) for relation in record.relations or ()),
}
