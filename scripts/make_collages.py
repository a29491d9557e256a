"""Make training data: DocRED with its missing facts filled in, and collages of excerpts.

A model that has seen only whole Wikipedia introductions relies on their shape, and misses a fact that stands
alone or in the middle of other text. The added facts are model-labelled.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import spacy
import typer

from nlpfcis.annotations import to_doc
from nlpfcis.corpus.record import Record
from nlpfcis.corpus.source import Source
from nlpfcis.files.inputs import Input
from nlpfcis.files.reading import read_records
from nlpfcis.files.writing import write_records

# Low, because the model was first taught that DocRED's missing facts are false.
THRESHOLD = 0.2
SENTENCES = (1, 1, 1, 2, 3)
EXCERPTS = (1, 1, 2, 4, 8, 12)
# What text extracted from PDFs is strewn with. The encoder has no piece for any of it.
DEBRIS = ("\uf0b7", "\uf02d \uf03d", "\ufffd")
DEBRIS_SHARE = 0.1


def main(model: Path, corpus: Path, output: Path, documents: int = 3052) -> None:
    """DOCUMENTS is how many of DocRED's to use. A third of them stay whole."""

    def read(name: str) -> list[Record]:
        return read_table(corpus / f"{name}.tsv")

    rng = random.Random(0)
    docred = list(with_predicted_facts(read("docred")[-documents:], model))
    whole, rest = docred[: documents // 3], docred[documents // 3 :]
    general = [part for record in rest + read("redocred-train") for part in excerpts(record, rng)]
    scientific = [part for record in read("scierc-train") for part in excerpts(record, rng)]
    # With other text among them, terms are known by their own sentence rather than by the document's subject.
    scientific += [
        replace(part, mentions=[], relations=[]) for part in rng.sample(general, len(scientific) // 3)
    ]
    write_records([*whole, *collages(general, rng)], output / "general.tsv", "tsv")
    write_records(collages(scientific, rng), output / "scientific.tsv", "tsv")


def read_table(path: Path) -> list[Record]:
    return list(read_records(Input(Source(path))))


def with_predicted_facts(records: list[Record], model: Path) -> Iterator[Record]:
    nlp = spacy.load(model, config={"components.doc_relations.threshold": THRESHOLD})
    docs = nlp.pipe(to_doc(replace(record, relations=None), nlp.vocab) for record in records)
    for record, doc in zip(records, docs, strict=True):
        facts = {(fact.head, fact.tail, fact.label): fact for fact in (*doc._.relations, *record.relations)}
        yield replace(record, relations=list(facts.values()))


def excerpts(record: Record, rng: random.Random) -> Iterator[Record]:
    """Runs of a few sentences, each with the facts that it has evidence for."""
    sentences = record.sentences()
    first = 0
    while first < len(sentences):
        last = min(first + rng.choice(SENTENCES), len(sentences))
        start, end = sentences[first][0], sentences[last - 1][1]
        mentions = [
            m.at(m.start - start, m.end - start) for m in record.mentions if start <= m.start < m.end <= end
        ]
        present = {mention.entity for mention in mentions}
        relations = []
        for fact in record.relations:
            evidence = [sentence - first for sentence in fact.evidence if first <= sentence < last]
            if {fact.head, fact.tail} <= present and (evidence or not fact.evidence):
                relations.append(replace(fact, evidence=evidence))
        starts = [own - start for own, _ in sentences[first:last]]
        yield Record(record.id, record.tokens[start:end], starts, mentions=mentions, relations=relations)
        first = last


def collages(parts: list[Record], rng: random.Random) -> Iterator[Record]:
    rng.shuffle(parts)
    first = 0
    while first < len(parts):
        last = first + rng.choice(EXCERPTS)
        yield join(f"collage-{first}", parts[first:last], rng)
        first = last


def join(doc_id: str, parts: Sequence[Record], rng: random.Random) -> Record:
    whole = Record(doc_id, [], [], mentions=[], relations=[])
    # The same name in two excerpts is taken for the same entity.
    ids: dict[str, str] = {}
    for part in parts:
        entity = {own: ids.setdefault(name, f"e{len(ids) + 1}") for own, name in part.entity_names().items()}
        sentences = len(whole.sentence_starts)
        whole.sentence_starts.append(len(whole.tokens))
        whole.tokens += rng.choice(DEBRIS).split() if rng.random() < DEBRIS_SHARE else []
        shift = len(whole.tokens)
        whole.tokens += part.tokens
        whole.sentence_starts += [shift + start for start in part.sentence_starts[1:]]
        whole.mentions += [
            m.at(shift + m.start, shift + m.end)._replace(entity=entity[m.entity]) for m in part.mentions
        ]
        whole.relations += [
            replace(r, head=entity[r.head], tail=entity[r.tail], evidence=[sentences + s for s in r.evidence])
            for r in part.relations
        ]
    return whole


if __name__ == "__main__":
    typer.run(main)
