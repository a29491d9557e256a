"""Turn the downloaded corpora into the tables that the ready-made pipeline is trained and scored on."""

import json
import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import typer
from check_assets import checked

from nlpfcis.corpus.record import Record
from nlpfcis.corpus.source import Source
from nlpfcis.files.inputs import Input
from nlpfcis.files.reading import read_records
from nlpfcis.files.writing import write_records
from nlpfcis.training.pieces import cut

# Of Re-DocRED's 500 dev documents. The rest are held out for scoring.
REDOCRED_TRAINING = 400
# The most tokens in a piece of the treebank: a sentence or two, a paragraph, a page.
PIECE_LENGTHS = (50, 150, 300)


def main(downloads: Path, output: Path, docred_dev: Path | None = None) -> None:
    """DOCRED_DEV is a file of DocRED's dev documents, for the models that learn from DocRED alone."""
    names = json.loads(checked(downloads, "docred/rel_info.json").read_text("utf-8"))

    def read(name: str | Path) -> list[Record]:
        path = name if isinstance(name, Path) else checked(downloads, name)
        return list(with_readable_labels(read_records(Input(Source(path))), names))

    redocred = read("re-docred/dev_revised.json")
    scierc = read("scierc/train.json")
    # One of Re-DocRED's documents is also among DocRED's.
    titles = {record.id for record in redocred}
    corpora = {
        "docred": [record for record in read("docred/train_annotated.json.gz") if record.id not in titles],
        "redocred-train": redocred[:REDOCRED_TRAINING],
        "redocred-dev": redocred[REDOCRED_TRAINING:],
        "scierc-train": scierc + [split_at_hyphens(record) for record in scierc],
        "scierc-dev": read("scierc/dev.json"),
        "ewt-train": list(in_pieces(map(tagged, read("ud-en-ewt/en_ewt-ud-train.conllu")))),
        "ewt-dev": (ewt := list(map(tagged, read("ud-en-ewt/en_ewt-ud-dev.conllu")))),
        "ewt-dev-lower": list(map(lower_cased, ewt)),
    }
    if docred_dev:
        corpora["docred-dev"] = read(docred_dev)
    for name, records in corpora.items():
        write_records(records, output / f"{name}.tsv", "tsv")
        print(f"{name}: {len(records)} documents")


def with_readable_labels(records: Iterable[Record], names: dict[str, str]) -> Iterator[Record]:
    for record in records:
        relations = [
            replace(fact, label=names.get(fact.label, fact.label)) for fact in record.relations or []
        ]
        yield replace(record, relations=relations)


def tagged(record: Record) -> Record:
    return Record(record.id, record.tokens, record.sentence_starts, lemmas=record.lemmas, pos=record.pos)


def lower_cased(record: Record) -> Record:
    tokens, lemmas = ([text.lower() for text in column] for column in (record.tokens, record.lemmas))
    return replace(record, tokens=tokens, lemmas=lemmas)


def in_pieces(records: Iterable[Record]) -> Iterator[Record]:
    """Some are lower-cased. They have no mentions, which counts for the labels that they are `free_of`."""
    rng = random.Random(0)
    for record in records:
        for number, piece in enumerate(cut(record, rng.choice(PIECE_LENGTHS))):
            piece = replace(piece, id=f"{record.id}-{number}", mentions=[])
            yield lower_cased(piece) if rng.random() < 0.35 else piece


def split_at_hyphens(record: Record) -> Record:
    """SciERC keeps `low-rank` whole, where spaCy and most users' tables have three tokens."""
    parts = [re.split(r"(?<=\w)([-/])(?=[^\W\d])", token) for token in record.tokens]
    at = list(accumulate(map(len, parts), initial=0))
    return Record(
        f"{record.id}-split",
        [part for token in parts for part in token],
        [at[start] for start in record.sentence_starts or []],
        mentions=[m._replace(start=at[m.start], end=at[m.end]) for m in record.mentions or []],
        relations=record.relations,
    )


if __name__ == "__main__":
    typer.run(main)
