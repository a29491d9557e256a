"""A Record as a Doc, and back.

A Record keeps the whitespace between tokens beside them, where a Doc makes tokens of all but single
spaces. So a Record's tokens, called rows here, are some of the Doc's.
"""

import json
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..corpus.errors import CorpusError
from ..corpus.record import Mention, Record
from .layers import SPANS, get_mentions, get_relations, sentence_starts, set_mentions, set_relations
from .store import recall, remember

Positions = NDArray[np.intp]
ATTRIBUTES = {"lemmas": "LEMMA", "pos": "POS", "tags": "TAG", "morphs": "MORPH", "deps": "DEP"}


def to_doc(record: Record, vocab: Vocab) -> Doc:
    """The Doc of a Record, with the Record's mentions and relations marked as given."""
    words, spaces, rows = _words(record)
    doc = Doc(vocab, words=words, spaces=spaces)
    if len(rows):
        _set_columns(doc, record, rows)
    _remember_source(doc, record, rows)

    def place(mentions: list[Mention]) -> list[Mention]:
        return [mention.at(int(rows[mention.start]), int(rows[mention.end - 1]) + 1) for mention in mentions]

    if record.mentions is not None:
        set_mentions(doc, place(record.mentions), flat=place(record.flat or []), given=True)
    elif record.flat is not None:
        doc.set_ents([Span(doc, *mention[:3]) for mention in place(record.flat)])
    set_relations(doc, record.relations)
    return doc


def to_record(doc: Doc) -> Record:
    """The Record of a Doc. Its id is empty unless the Doc was read from a file."""
    words = _strings(doc, "ORTH")
    offsets = doc.to_array("IDX").astype(np.intp)
    is_blank = np.fromiter(map(str.isspace, words), bool, len(words))
    rows = np.flatnonzero(~is_blank | np.isin(offsets, recall(doc, "blank_rows", [])))
    record = Record(recall(doc, "id", ""), _take(words, rows))
    if len(rows) < len(doc) or not doc.has_unknown_spaces:
        _read_spacing(doc, record, words, rows)
    for name, attribute in ATTRIBUTES.items():
        if len(rows) and doc.has_annotation(attribute):
            setattr(record, name, _take(_strings(doc, attribute), rows))
    if record.deps:
        heads = rows + doc.to_array("HEAD").astype(np.int64)[rows]
        record.heads = np.searchsorted(rows, heads).clip(max=len(rows) - 1).tolist()
    starts = sentence_starts(doc)
    start_rows = np.searchsorted(rows, starts or [0])
    if starts is not None:
        record.sentence_starts = np.unique(start_rows[start_rows < len(rows)]).tolist()
    _recall_source(doc, record, offsets[rows])
    _read_mentions(doc, record, rows)
    if (relations := get_relations(doc)) is not None:
        sentences = [record.sentence_of(row) for row in start_rows.tolist()]
        record.relations = [
            replace(relation, evidence=[*dict.fromkeys(sentences[index] for index in relation.evidence)])
            for relation in relations
        ]
    return record


def numbering(length: int, starts: list[int] | None, sids: list[str] | None, tids: list[str] | None) -> dict:
    """A source's own numbers, as a Doc keeps them."""
    return {"length": length, "starts": starts, "sids": sids, "tids": tids}


def _words(record: Record) -> tuple[list[str], list[bool] | None, Positions]:
    """The Doc's words and spaces, and where the rows are among them."""
    if record.spacing is None:
        return record.tokens, None, np.arange(len(record.tokens))
    words, spaces, rows = ([record.indent], [False], []) if record.indent else ([], [], [])
    for token, gap in zip(record.tokens, record.spacing, strict=True):
        rows.append(len(words))
        words.append(token)
        spaces.append(gap.startswith(" "))
        if rest := gap.removeprefix(" "):
            words.append(rest)
            spaces.append(False)
    return words, spaces, np.array(rows, dtype=np.intp)


def _set_columns(doc: Doc, record: Record, rows: Positions) -> None:
    vocab = doc.vocab
    coders: dict[str, Any] = {
        "POS": POS_IDS.__getitem__,
        "MORPH": partial(_morph_code, vocab, record),
    }
    columns: dict[Any, Any] = {}
    for name, attribute in ATTRIBUTES.items():
        if (values := getattr(record, name)) is not None:
            coder = coders.get(attribute, vocab.strings.add)
            codes = {value: coder(value) for value in set(values)}
            columns[attribute] = np.zeros(len(doc), dtype=np.uint64)
            columns[attribute][rows] = np.fromiter(map(codes.__getitem__, values), np.uint64, len(rows))
    if record.heads is not None:
        # Whitespace hangs from the token before it, so that it does not become a sentence.
        heads = rows[(np.searchsorted(rows, np.arange(len(doc)), side="right") - 1).clip(min=0)]
        heads[rows] = rows[record.heads]
        columns["HEAD"] = (heads - np.arange(len(doc))).astype(np.uint64)
        columns["DEP"][np.isin(np.arange(len(doc)), rows, invert=True)] = vocab.strings.add("dep")
    if columns:
        table: Any = np.stack(list(columns.values()), axis=1)
        doc.from_array(list(columns), table)
    # Last, because setting heads makes a sentence of each tree, and a partial parse has too many.
    if record.sentence_starts is not None:
        flags: Any = np.full(len(doc), -1)
        flags[[0, *rows[record.sentence_starts[1:]]]] = 1
        doc.from_array(["SENT_START"], flags.astype(np.uint64))


def _morph_code(vocab: Vocab, record: Record, features: str) -> int:
    try:
        return vocab.morphology.add(features) if features else 0
    except ValueError:
        raise CorpusError(
            f"document {record.id!r} has the features {features!r}. Write them as in Case=Nom|Number=Sing."
        ) from None


def _remember_source(doc: Doc, record: Record, rows: Positions) -> None:
    remember(doc, "id", record.id)
    remember(doc, "tags_in_pos", record.tags_in_pos or None)
    meta = dict(record.meta)
    if _are_categories(meta.get("cats")):
        doc.cats = dict(meta.pop("cats"))
    # As JSON, whose integers can be larger than a DocBin's.
    remember(doc, "meta", json.dumps(meta) if meta else None)
    if any(map(str.isspace, record.tokens)):
        remember(doc, "blank_rows", doc.to_array("IDX")[rows[[*map(str.isspace, record.tokens)]]].tolist())
    if record.sids or record.tids:
        remember(doc, "numbering", numbering(len(rows), record.sentence_starts, record.sids, record.tids))
    if record.extra:
        remember(doc, "extra", {"offsets": doc.to_array("IDX")[rows].tolist(), "columns": record.extra})


def _are_categories(value: object) -> bool:
    return isinstance(value, dict) and bool(value) and all(map(_is_score, value.values()))


def _is_score(value: object) -> bool:
    """A larger integer would not come back from a float."""
    return isinstance(value, float) or (isinstance(value, int) and abs(value) <= 2**53)


def _recall_source(doc: Doc, record: Record, offsets: Positions) -> None:
    record.tags_in_pos = recall(doc, "tags_in_pos", False)
    record.meta = json.loads(recall(doc, "meta", "{}"))
    if doc.cats:
        record.meta["cats"] = {label: float(score) for label, score in doc.cats.items()}
    others = {(s.start, s.end, s.label_) for key, group in doc.spans.items() if key != SPANS for s in group}
    if others:
        others.difference_update(mention[:3] for mention in get_mentions(doc) or ())
    record.unread = {
        "spans outside doc.spans['entities']": len(others),
        "knowledge base ids": sum(bool(span.kb_id) for span in doc.spans.get(SPANS, doc.ents)),
        "values of custom extensions": sum(value is not None for value in doc.user_data.values()),
    }
    # The source's numbers hold only as long as its sentences and tokens do.
    own = recall(doc, "numbering")
    if own and (own["length"], own["starts"]) == (len(offsets), record.sentence_starts):
        record.sids, record.tids = own["sids"], own["tids"]
    if extra := recall(doc, "extra"):
        # After retokenizing, a token takes the values of the row in which it begins.
        sources = np.searchsorted(extra["offsets"], offsets, side="right") - 1
        record.extra = {name: [values[row] for row in sources] for name, values in extra["columns"].items()}


def _read_spacing(doc: Doc, record: Record, words: list[str], rows: Positions) -> None:
    spaces = [" " * space for space in doc.to_array("SPACY").tolist()]
    record.spacing = _take(spaces, rows)
    gaps = np.setdiff1d(np.arange(len(doc)), rows)
    for gap, row in zip(gaps.tolist(), (np.searchsorted(rows, gaps) - 1).tolist(), strict=True):
        if row < 0:
            record.indent += words[gap] + spaces[gap]
        else:
            record.spacing[row] += words[gap] + spaces[gap]


def _read_mentions(doc: Doc, record: Record, rows: Positions) -> None:
    if (mentions := get_mentions(doc)) is None:
        return
    in_ents = {(span.start, span.end, span.label_) for span in doc.ents}
    record.mentions, record.flat = [], []
    bounds = np.searchsorted(rows, [mention[:2] for mention in mentions]).tolist()
    for mention, (start, end) in zip(mentions, bounds, strict=True):
        if start == end:
            raise CorpusError(
                f"the {mention.label} mention at token {mention.start} is only whitespace. Remove it."
            )
        record.mentions.append(mention.at(start, end))
        if mention[:3] in in_ents:
            in_ents.remove(mention[:3])
            record.flat.append(record.mentions[-1])


def _strings(doc: Doc, attribute: str) -> list[str]:
    codes, positions = np.unique(doc.to_array(attribute), return_inverse=True)
    strings = np.array([doc.vocab.strings[code] for code in codes.tolist()], dtype=object)
    return strings[positions].tolist()


def _take(values: list[str], rows: Positions) -> list[str]:
    return values if len(rows) == len(values) else [values[row] for row in rows.tolist()]
