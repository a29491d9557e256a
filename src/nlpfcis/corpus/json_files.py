"""What the JSON formats share: objects from a list or from lines, with errors that say where."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import accumulate, chain
from typing import Any, TextIO

from . import limits
from .errors import CorpusError
from .record import Record
from .source import Source

Json = dict[str, Any]
_BLOCK = 1 << 20
# Some corpora have raw line breaks inside their strings.
_DECODER = json.JSONDecoder(strict=False)
_BETWEEN_OBJECTS = re.compile(r"[\s\ufeff,\[\]]*")
_TOO_DEEP = f"the JSON is nested more than {limits.JSON_DEPTH} levels deep"


def objects(source: Source) -> Iterator[tuple[int, Json, str]]:
    """Each top-level object with its line and its text, be they in a list or on lines. One at a time."""
    with source.open() as file:
        text, at, line, depth = "", 0, 1, 0
        while True:
            between = _BETWEEN_OBJECTS.match(text, at).group()  # type: ignore[union-attr]
            at += len(between)
            line += between.count("\n")
            depth += between.count("[") - between.count("]")
            try:
                value, end = _DECODER.raw_decode(text, at)
            except json.JSONDecodeError as error:
                # Only an error near the end of what was read can be mended by reading more.
                cut_short = len(text) - error.pos < 16 or error.msg.startswith("Unterminated")
                limits.check_json(len(text) - at if cut_short else 0, source.path, line)
                wanted = min(max(_BLOCK, len(text) - at), limits.JSON_CHARACTERS + 1 - (len(text) - at))
                if cut_short and (more := file.read(wanted)):
                    text, at = text[at:] + more, 0
                    continue
                if at == len(text) and not depth:
                    return
                cause = "the file ends too early" if error.pos == len(text) else error.msg.removesuffix(" at")
                line += text.count("\n", at, error.pos)
                raise CorpusError(f"not valid JSON: {cause}.", source.path, line) from None
            except RecursionError:
                raise CorpusError(f"{_TOO_DEEP}.", source.path, line) from None
            except ValueError:
                raise CorpusError("a number in the JSON is too long.", source.path, line) from None
            if not isinstance(value, dict):
                raise CorpusError("expected a JSON object for each document.", source.path, line)
            yield line, value, text[at:end]
            line += text.count("\n", at, end)
            at = end


def excerpts(source: Source) -> Iterator[tuple[tuple[int, int, str], int]]:
    """Each object's number, line and text, and its length."""
    for number, (line, _, text) in enumerate(objects(source), 1):
        yield (number, line, text), len(text)


def parse_objects(
    source: Source, parse: Callable[[Json, str], Record | Iterable[Record]]
) -> Iterator[Record]:
    """The Records that `parse` makes of each object, given an id to use if the object has none."""
    numbered = (
        ((number, line, data) for number, (line, data, _) in enumerate(objects(source), 1))
        if source.excerpts is None
        else ((number, line, _DECODER.decode(text)) for number, line, text in source.excerpts)
    )
    for number, line, data in numbered:
        try:
            parsed = parse(data, f"{source.stem}-{number}")
            records = [parsed] if isinstance(parsed, Record) else list(parsed)
            for record in records:
                _check(record)
        except RecursionError:
            raise CorpusError(f"{_TOO_DEEP}.", source.path, line) from None
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            cause = str(error).removesuffix(".")
            if isinstance(error, KeyError):
                cause = f"the field {error} is missing"
            elif not isinstance(error, ValueError):
                cause = f"a field has the wrong kind of value, such as null or a number in quotes ({error})"
            raise CorpusError(f"record {number}: {cause}.", source.path, line) from None
        yield from records


def other_fields(data: Json, known: Collection[str]) -> Json:
    return {key: value for key, value in data.items() if key not in known}


def dumps(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False)


def write_list(file: TextIO, items: Iterable[Json]) -> None:
    """A JSON list with an item a line."""
    file.write("[")
    for index, item in enumerate(items):
        file.write(",\n" if index else "\n")
        file.write(dumps(item))
    file.write("\n]")


def sentence_record(doc_id: object, sentences: list[list[str]]) -> Record:
    if not all(sentence and isinstance(sentence, list) for sentence in sentences):
        raise ValueError("each sentence must be a list of one or more tokens")
    starts = [*accumulate(map(len, sentences), initial=0)][:-1]
    return Record(str(doc_id), list(chain.from_iterable(sentences)), starts)


def _check(record: Record) -> None:
    """JSON can hold any value anywhere, so nothing about a Record made from it is certain."""
    if limits.is_too_deep(record.meta):
        raise ValueError(_TOO_DEEP)
    mentions, relations = record.mentions or [], record.relations or []
    strings = [*record.tokens, *record.labels()]
    if not all(isinstance(string, str) and string for string in strings):
        raise ValueError("each token and label must be a string that is not empty")
    columns = (record.lemmas, record.tags, record.morphs, record.deps, record.sids, record.tids, record.extra)
    others = [record.id, dumps(record.meta), *(mention.entity for mention in mentions)]
    # A lone surrogate raises.
    "".join(chain(strings, others, *filter(None, columns), *record.extra.values())).encode()
    for start, end, label, *_ in mentions:
        if not (type(start) is type(end) is int and 0 <= start < end <= len(record.tokens)):
            raise ValueError(
                f"the {label} mention at {start}-{end} is outside the {len(record.tokens)} tokens"
            )
    entities, sentences = record.entities(), range(len(record.sentences()))
    for relation in relations:
        if relation.head not in entities or relation.tail not in entities:
            raise ValueError(f"a {relation.label} relation names an entity that has no mention")
        if not all(sentence in sentences for sentence in relation.evidence):
            raise ValueError(f"a {relation.label} relation cites a sentence that is not there")
