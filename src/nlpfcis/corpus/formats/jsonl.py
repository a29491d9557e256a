"""JSON lines with a text and character spans. Reads spaCy's, Prodigy's and doccano's spellings too."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

from ..json_files import Json, dumps, other_fields, parse_objects
from ..links import Link, add_links
from ..raw_text import Edges, check_quote, from_edges, from_text
from ..record import UPOS, Mention, Record, Relation
from ..source import Source
from ..tags import from_tags
from ..target import Target, concatenate

DROPS = ()
SPAN_FIELDS = ("entities", "spans", "ents", "entity_mentions", "label", "labels")
_COLUMNS = ("lemmas", "pos", "tags", "morphs", "deps", "heads", "sids", "tids")
_FIELDS = ("id", "text", "tokens", "sents", "relations", "columns")


def read(source: Source) -> Iterator[Record]:
    def parse(data: Json, fallback_id: str) -> Record:
        field = next((name for name in SPAN_FIELDS if _are_spans(data, name)), None)
        items = [_as_object(item) for item in data[field]] if field else []
        spans = list(map(_span, items)) if field else None
        doc_id = data.get("id", fallback_id)
        if "text" not in data:
            record = _from_tokens(doc_id, data["tokens"], spans)
        elif "tokens" in data:
            sentences = data.get("sents") and [sentence["start"] for sentence in data["sents"]]
            record = from_edges(doc_id, data["text"], _edges(data["text"], data["tokens"]), sentences, spans)
        else:
            record = from_text(doc_id, data["text"], source.splitter(), spans)
        for item, span in zip(items, spans or (), strict=True) if "text" in data else ():
            check_quote(data["text"], span.start, span.end, item.get("text"))
        if any(item.get("nested") for item in items):
            record.flat = [
                m for m, item in zip(record.mentions or (), items, strict=True) if not item.get("nested")
            ]
        record.meta = other_fields(data, (*_FIELDS, field or "")) | data.get("columns", {}).get("meta", {})
        if (
            spans is None
            and "text" not in data
            and all(isinstance(tag, str) for tag in data.get("ner_tags", [0]))
        ):
            if len(data["ner_tags"]) != len(record.tokens):
                raise ValueError("there must be as many ner_tags as tokens")
            record.mentions = from_tags(record.meta.pop("ner_tags"))
        _read_relations(record, data.get("relations"), items)
        _read_columns(record, data)
        return record

    return parse_objects(source, parse)


def write(records: Iterable[Record], target: Target) -> None:
    file = target.open(target.path)
    for record in records:
        file.write(dumps(_object(record)) + "\n")


join = concatenate


def _are_spans(data: Json, field: str) -> bool:
    value = data.get(field)
    # An empty list of labels may as well be one of categories.
    if field.startswith("label") and not value:
        return False
    return isinstance(value, list) and all(isinstance(item, dict | list) for item in value)


def _as_object(item: Any) -> Json:
    return item if isinstance(item, dict) else dict(zip(("start", "end", "label"), item, strict=True))


def _span(item: Json) -> Mention:
    def first(*names: str) -> Any:
        return item[next((name for name in names if name in item), names[0])]

    label = first("label", "type", "entity_type", "labels")
    (label,) = label if isinstance(label, list) else [label]
    score = None if item.get("score") is None else float(item["score"])
    return Mention(
        first("start", "start_offset"), first("end", "end_offset"), label, str(item.get("entity", "")), score
    )


def _from_tokens(doc_id: object, tokens: list[str], spans: list[Mention] | None) -> Record:
    """Without a text, spans count tokens."""
    if not isinstance(tokens, list):
        raise ValueError("the tokens must be a list")
    return Record(str(doc_id), tokens, [0] if tokens else [], mentions=spans)


def _edges(text: str, tokens: list[Any]) -> Edges:
    edges: Edges = []
    for token in tokens:
        if isinstance(token, str):
            start = text.find(token, edges[-1][1] if edges else 0)
            token = {"start": start, "end": start + len(token)}
        # spaCy lists line breaks as tokens; here they are spacing.
        if token.get("blank") or not text[token["start"] : token["end"]].isspace():
            edges.append((token["start"], token["end"]))
    for (_, end), (start, _) in pairwise([(0, 0), *edges, (len(text), 0)]):
        if end > start or text[end:start].strip():
            raise ValueError(f"the tokens do not follow the text at character {end}")
    return edges


def _read_relations(record: Record, relations: list[Json] | None, items: list[Json]) -> None:
    if relations is None:
        return
    if not any("from_id" in item or "head_span" in item for item in relations):
        record.relations = [
            Relation(r["head"], r["tail"], r["label"], r.get("score"), r.get("evidence", ()))
            for r in relations
        ]
        return
    # doccano names spans by id, and Prodigy repeats them.
    places: dict[Any, int] = {_span(item)[:2]: index for index, item in enumerate(items)}
    places |= {item["id"]: index for index, item in enumerate(items) if "id" in item}
    links = []
    for item in relations:
        ends = (
            (item["from_id"], item["to_id"])
            if "from_id" in item
            else [(item[end]["start"], item[end]["end"]) for end in ("head_span", "child_span")]
        )
        if not all(end in places for end in ends):
            raise ValueError(f"the relation between {ends[0]} and {ends[1]} names a span that has no label")
        links.append(Link(places[ends[0]], places[ends[1]], item.get("type") or item["label"]))
    add_links(record, None, links)


def _read_columns(record: Record, data: Json) -> None:
    columns = data.get("columns", {})
    record.extra = dict(columns.get("extra", {}))
    for name, values in [
        *((name, columns[name]) for name in _COLUMNS if name in columns),
        *record.extra.items(),
    ]:
        length = len(record.sentences() if values is columns.get("sids") else record.tokens)
        allowed = range(length) if values is columns.get("heads") else None
        if not isinstance(values, list) or len(values) != length:
            raise ValueError(f"the column {name} does not fit the tokens")
        if not all(
            type(value) is int and value in allowed if allowed else isinstance(value, str) for value in values
        ):
            raise ValueError(f"the column {name} has a value of the wrong kind")
    for name in _COLUMNS:
        setattr(record, name, columns.get(name))
    if not UPOS.issuperset(filter(None, record.pos or ())) or bool(record.heads) != bool(record.deps):
        raise ValueError("the column pos must hold UPOS tags, and heads and deps must come together")
    if columns.get("spacing") == "unknown":
        record.spacing = None
    own = ("id", "text", "start", "end", "ws", "blank")
    tokens = [token for token in data.get("tokens", ()) if isinstance(token, dict)]
    record.unread = {"further fields of tokens": sum(len(other_fields(token, own)) for token in tokens)}


def _object(record: Record) -> Json:
    text, starts, ends = record.text()
    data: Json = {"id": record.id, "text": text}
    if (mentions := record.all_mentions()) is not None:
        flat = set(record.flat_mentions())
        data["entities"] = [
            {"start": starts[m.start], "end": ends[m.end - 1], "label": m.label}
            | _present(entity=m.entity or None, score=m.score, nested=m not in flat or None)
            for m in mentions
        ]
    if record.relations is not None:
        data["relations"] = [
            _present(head=r.head, tail=r.tail, label=r.label, score=r.score, evidence=r.evidence)
            for r in record.relations
        ]
    if record.sentence_starts is not None:
        data["sents"] = [{"start": starts[start], "end": ends[end - 1]} for start, end in record.sentences()]
    data["tokens"] = [
        {"start": start, "end": end, "blank": True} if token.isspace() else {"start": start, "end": end}
        for token, start, end in zip(record.tokens, starts, ends, strict=True)
    ]
    free = other_fields(
        record.meta,
        (*_FIELDS, "ner_tags", *(f for f in SPAN_FIELDS if _are_spans(record.meta, f) or f in data)),
    )
    columns = _present(
        **{name: getattr(record, name) for name in _COLUMNS},
        extra=record.extra or None,
        spacing="unknown" if record.spacing is None else None,
        # Fields whose names mean something else at the top level.
        meta=other_fields(record.meta, free) or None,
    )
    return data | _present(columns=columns or None) | free


def _present(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
