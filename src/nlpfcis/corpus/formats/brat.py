"""brat's standoff format: a `.txt` and an `.ann` file a document."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from pathlib import Path
from urllib.parse import quote

from ..errors import CorpusError
from ..links import Link, add_links, clusters_of, links_of
from ..losses import TOKEN_LAYERS, Layer
from ..raw_text import check_quote, check_span, from_text
from ..record import Mention, Record
from ..source import Source
from ..target import Target

DROPS = (*TOKEN_LAYERS, Layer.SENTENCES, Layer.META, Layer.SCORES, Layer.EVIDENCE)
_MENTION = re.compile(r"(T\w+)\t(\S+) (\d+ \d+(?:;\d+ \d+)*)(?:\t(.*))?")
_RELATION = re.compile(r"R\w+\t(\S+) \w+:(\w+) \w+:(\w+)\s*")
_EQUIVALENCE = re.compile(r"\*\t\S+((?: \w+)+)\s*")
_UNREAD = {"E": "events", "A": "attributes", "M": "attributes", "N": "normalizations", "#": "notes"}


def read(source: Source) -> Iterator[Record]:
    text_path, path = source.path.with_suffix(".txt"), source.path.with_suffix(".ann")
    if not (text_path.is_file() and path.is_file()):
        raise CorpusError(f"brat needs both {text_path.name} and {path.name}.", source.path)
    text = Source(text_path, source.encoding).text()
    spans: dict[str, Mention] = {}
    relations, equivalences = [], []
    unread: Counter[str] = Counter()
    for number, line in Source(path, source.encoding).lines():
        try:
            if found := _MENTION.fullmatch(line):
                if found[1] in spans:
                    raise ValueError(f"{found[1]} is defined twice")
                spans[found[1]] = _span(text, found, unread)
            elif found := _RELATION.fullmatch(line):
                relations.append((number, found[1], found.groups()[1:]))
            elif found := _EQUIVALENCE.fullmatch(line):
                equivalences.append((number, "", tuple(found[1].split())))
            elif line[:1] in _UNREAD:
                unread[_UNREAD[line[0]]] += 1
            elif line.strip():
                raise ValueError("this is not a brat annotation. Its fields must be separated by tabs")
        except ValueError as error:
            raise CorpusError(f"{error}.", path, number) from None
    positions = {name: index for index, name in enumerate(spans)}
    for number, _, names in relations + equivalences:
        if unknown := [name for name in names if name not in positions and name[0] != "E"]:
            raise CorpusError(f"{unknown[0]} is not defined in this file.", path, number)
    links = [
        Link(positions[h], positions[t], label) for _, label, (h, t) in relations if {h, t} <= spans.keys()
    ]
    clusters = [[positions[name] for name in names if name in positions] for _, _, names in equivalences]
    record = from_text(source.stem, text, source.splitter(), list(spans.values()) or None)
    add_links(record, clusters or None, links or None)
    record.unread = {**unread, "relations of events": len(relations) - len(links)}
    yield record


def write(records: Iterable[Record], target: Target) -> None:
    """One document goes to `a.ann` and `a.txt`, and several to a folder `a.brat`."""
    records = iter(records)
    first = list(islice(records, 2))
    folder = target.path.with_suffix(".brat")
    for path in (*folder.glob("*.ann"), *([target.path] if target.path.is_file() else [])):
        target.remove(path)
        target.remove(path.with_suffix(".txt"))
    taken: set[str] = set()
    for record in chain(first, records):
        path = target.path if len(first) == 1 else folder / f"{_file_name(record.id, taken)}.ann"
        _write_document(record, path, target)


def _span(text: str, found: re.Match[str], unread: Counter[str]) -> Mention:
    edges = [int(edge) for edge in re.split("[ ;]", found[3])]
    span = Mention(min(edges), max(edges), found[2])
    check_span(text, span)
    if any(text[end:start].strip() for end, start in list(pairwise(edges))[1::2]):
        unread["gaps inside discontinuous mentions"] += 1
    else:
        check_quote(text, span.start, span.end, found[4])
    return span


def _file_name(doc_id: str, taken: set[str]) -> str:
    """Safe on any system, and unlike the others even where letter case does not count."""
    name = re.sub(r"[^\w.,()+ -]|^\.", lambda found: quote(found[0], safe="").replace(".", "%2E"), doc_id)
    name = name.encode()[:200].decode(errors="ignore")
    if name.casefold() in taken:
        name += f"~{len(taken)}"
    taken.add(name.casefold())
    return name


def _write_document(record: Record, path: Path, target: Target) -> None:
    text, starts, ends = record.text()
    beside = path.with_suffix(".txt")
    if beside.is_file() and not path.exists() and beside.read_bytes() != text.encode():
        raise CorpusError("brat's text would replace this file. Write somewhere else.", beside)
    labels = [*(m.label for m in record.all_mentions() or ()), *(r.label for r in record.relations or ())]
    target.left_out["labels' spaces, written as underscores"] += sum(_label(x) != x for x in labels)
    lines = []
    for number, (first, end, label, *_) in enumerate(record.all_mentions() or (), 1):
        # An annotation is one line, so a mention across a line break is written in fragments.
        parts = list(re.compile(r"[^\r\n]+").finditer(text, starts[first], ends[end - 1]))
        offsets = ";".join(f"{part.start()} {part.end()}" for part in parts)
        lines.append(f"T{number}\t{_label(label)} {offsets}\t{' '.join(part[0] for part in parts)}\n")
    for cluster in clusters_of(record).values():
        if len(cluster) > 1:
            lines.append(f"*\tEquiv {' '.join(f'T{index + 1}' for index in cluster)}\n")
    for number, (head, tail, label) in enumerate(links_of(record), 1):
        lines.append(f"R{number}\t{_label(label)} Arg1:T{head + 1} Arg2:T{tail + 1}\n")
    target.reserve(beside).write_text(text, "utf-8", newline="")
    target.reserve(path).write_text("".join(lines), "utf-8", newline="")


def _label(label: str) -> str:
    return "_".join(label.split())
