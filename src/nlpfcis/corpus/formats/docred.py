"""DocRED's JSON: a list of documents with `sents`, `vertexSet` and `labels`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..json_files import Json, other_fields, parse_objects, sentence_record, write_list
from ..losses import CROSSED, TOKEN_LAYERS, Layer
from ..record import Mention, Record, Relation, uncrossed
from ..source import Source
from ..target import Target

DROPS = (*TOKEN_LAYERS, Layer.SCORES)
_FIELDS = ("title", "sents", "vertexSet", "labels")


def read(source: Source) -> Iterator[Record]:
    return parse_objects(source, _parse)


def write(records: Iterable[Record], target: Target) -> None:
    write_list(target.open(target.path), (_document(record, target) for record in records))


def _parse(data: Json, fallback_id: str) -> Record:
    record = sentence_record(data.get("title", fallback_id), data["sents"])
    record.meta = other_fields(data, _FIELDS)
    if "vertexSet" in data:
        sentences = dict(enumerate(record.sentences()))
        mentions = []
        for index, vertex in enumerate(data["vertexSet"]):
            for mention in vertex:
                start, end = mention["pos"]
                first, last = sentences.get(mention["sent_id"], (0, 0))
                if not 0 <= start < end <= last - first:
                    raise ValueError(f"the mention at {start}-{end} is outside sentence {mention['sent_id']}")
                mentions.append(Mention(first + start, first + end, mention["type"], _entity(index)))
        # The corpus lists some mentions twice.
        record.mentions = sorted(set(mentions))
        record.unread = {"repeats of a mention": len(mentions) - len(record.mentions)}
    if "labels" in data:
        record.relations = [
            Relation(_entity(fact["h"]), _entity(fact["t"]), fact["r"], evidence=fact.get("evidence", ()))
            for fact in data["labels"]
        ]
    return record


def _entity(index: int) -> str:
    return f"e{index + 1}"


def _document(original: Record, target: Target) -> Json:
    mentions = original.all_mentions()
    # A mention must lie in one sentence.
    record = replace(original, sentence_starts=uncrossed(original.sentence_starts or [0], mentions or ()))
    sentences = record.sentences()
    target.left_out[CROSSED] += len(original.sentences()) - len(sentences)
    data: Json = {"title": record.id, "sents": [record.tokens[start:end] for start, end in sentences]}
    vertices: dict[str | int, list[Json]] = {}
    for index, mention in enumerate(mentions or ()):
        sentence = record.sentence_of(mention.start)
        position = [edge - sentences[sentence][0] for edge in mention[:2]]
        vertices.setdefault(mention.entity or index, []).append(
            {
                "name": record.mention_text(mention),
                "sent_id": sentence,
                "pos": position,
                "type": mention.label,
            }
        )
    # Entities that were read from this format keep their numbers.
    numbered = [_entity(index) for index in range(len(vertices))]
    number = {
        key: index for index, key in enumerate(numbered if vertices.keys() == set(numbered) else vertices)
    }
    if mentions is not None:
        data["vertexSet"] = [vertices[key] for key in number]
    if record.relations is not None:
        joined = [record.sentence_of(start) for start, _ in original.sentences()]
        data["labels"] = [
            {
                "h": number[r.head],
                "t": number[r.tail],
                "r": r.label,
                "evidence": [*dict.fromkeys(joined[s] for s in r.evidence)],
            }
            for r in record.relations
        ]
    return data | other_fields(record.meta, _FIELDS)
