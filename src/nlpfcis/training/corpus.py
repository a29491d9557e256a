"""Corpus readers for `spacy train` that keep the files' tokens and sentences."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry
from spacy.vocab import Vocab

from ..annotations import COREFERENCE, set_known_labels, to_doc
from ..components.scorers import mark_trained_facts, statements_in
from ..corpus.errors import warn
from ..corpus.record import Record
from ..files.inputs import find_inputs
from ..files.reading import read_records
from ..files.splitter import Splitters
from .pieces import cut

Reader = Callable[[Language], Iterable[Example]]
Given = Literal["sentences", "lemmas", "pos", "mentions", "entities"]


@registry.readers("nlpfcis.Corpus.v1")
def create_corpus(
    path: Path | str | list[str] | None,
    given: Sequence[Given] = ("sentences",),
    free_of: Sequence[str] = (),
    repeat: int = 1,
    limit: int = 0,
    max_length: int = 0,
    trained_on: Path | str | list[str] | None = None,
    encoding: str = "utf-8",
    columns: Sequence[str] | None = None,
) -> Reader:
    """Examples from files or folders in any format that nlpfcis reads. They are read once and kept.

    given: the layers that the pipeline gets with the tokens. `entities` are mentions with coreference.
    free_of: labels that are known not to occur. Other labels that the corpus never uses are unknown in it.
    repeat: how often each document comes in an epoch.
    limit: read only this many documents, if not 0.
    max_length: cut longer documents into pieces, if not 0.
    trained_on: for a dev corpus, the training files, whose facts Ign F1 leaves out.
    columns: the names of the columns of a table that has no header.
    """
    if path is None:
        raise ValueError("A corpus has no path. Set it in the config's [paths], or with --paths.NAME FILE.")

    @lru_cache(maxsize=1)
    def read(nlp: Language) -> list[Example]:
        splitters = Splitters(nlp=nlp)
        records = list(islice(read_corpus(path, splitters, encoding, columns), limit or None))
        known = annotated_labels(records).union(free_of)
        if max_length:
            records = _cut_all(records, max_length)
        examples = [to_example(record, nlp.vocab, given, known) for record in records]
        if trained_on:
            mark_trained(examples, read_corpus(trained_on, splitters, encoding, columns), nlp.vocab)
        return examples

    return lambda nlp: (example for example in read(nlp) for _ in range(repeat))


@registry.readers("nlpfcis.Mixture.v1")
def create_mixture(corpora: dict[str, Any]) -> Reader:
    """Several corpora as one. Each keeps its own set of known labels."""
    return lambda nlp: (example for corpus in corpora.values() for example in corpus(nlp))


def read_corpus(
    path: Path | str | Sequence[Path | str],
    splitters: Splitters,
    encoding: str,
    columns: Sequence[str] | None = None,
) -> Iterator[Record]:
    paths = [path] if isinstance(path, Path | str) else path
    for item in find_inputs(paths, splitters, encoding=encoding, columns=columns):
        yield from read_records(item)


def mark_trained(examples: Iterable[Example], training: Iterable[Record], vocab: Vocab) -> None:
    statements = statements_in(to_doc(record, vocab) for record in training if record.relations)
    for example in examples:
        mark_trained_facts(example.reference, statements)


def annotated_labels(records: Iterable[Record]) -> set[str]:
    """The labels found anywhere in a corpus, and COREFERENCE if any entity has two mentions."""
    labels: set[str] = set()
    for record in records:
        labels |= record.labels()
        if any(mentions[1:] for mentions in record.entities().values()):
            labels.add(COREFERENCE)
    return labels


def to_example(
    record: Record, vocab: Vocab, given: Collection[Given], known: Collection[str] | None
) -> Example:
    """known: the labels whose absence from the record means something. None stands for all."""
    reference = with_spans(record, vocab)
    if known is not None:
        set_known_labels(reference, known)
    return Example(to_doc(_only(record, given), vocab), reference)


def with_spans(record: Record, vocab: Vocab) -> Doc:
    """A Doc that has its mentions in `doc.spans`, even if the file has only tags for them."""
    return to_doc(replace(record, mentions=record.all_mentions()), vocab)


def _only(record: Record, given: Collection[Given]) -> Record:
    mentions = record.all_mentions()
    if mentions and "entities" not in given:
        mentions = [mention._replace(entity="") for mention in mentions]
    return Record(
        record.id,
        record.tokens,
        record.sentence_starts if "sentences" in given else None,
        record.spacing,
        record.indent,
        lemmas=record.lemmas if "lemmas" in given else None,
        pos=record.pos if "pos" in given else None,
        tags=record.tags if "pos" in given else None,
        mentions=mentions if "mentions" in given or "entities" in given else None,
    )


def _cut_all(records: list[Record], max_length: int) -> list[Record]:
    def facts(parts: list[Record]) -> int:
        return len({(r.head, r.tail, r.label) for part in parts for r in part.relations or ()})

    pieces, lost = [], 0
    for record in records:
        pieces += (own := cut(record, max_length))
        lost += facts([record]) - facts(own)
    if lost:
        warn(
            None,
            f"documents of over {max_length:,} tokens are cut for training, which parts head from tail "
            f"in {lost:,} relations. Raise the corpus's max_length to learn from those too.",
        )
    return pieces
