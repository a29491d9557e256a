"""Turn the downloaded corpora into the tables that the ready-made pipeline is trained and scored on."""

import json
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

# Of Re-DocRED's 500 dev documents. The rest are held out for scoring.
REDOCRED_TRAINING = 400


def main(downloads: Path, output: Path) -> None:
    names = json.loads(checked(downloads, "docred/rel_info.json").read_text("utf-8"))

    def read(name: str) -> list[Record]:
        return list(with_readable_labels(read_records(Input(Source(checked(downloads, name)))), names))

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
    }
    for name, records in corpora.items():
        write_records(records, output / f"{name}.tsv", "tsv")
        print(f"{name}: {len(records)} documents")


def with_readable_labels(records: Iterable[Record], names: dict[str, str]) -> Iterator[Record]:
    for record in records:
        relations = [
            replace(fact, label=names.get(fact.label, fact.label)) for fact in record.relations or []
        ]
        yield replace(record, relations=relations)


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
