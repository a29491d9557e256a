"""Corpus readers for `spacy train` that keep the files' tokens and sentences."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ..annotations import COREFERENCE, set_known_labels, to_doc
from ..corpus.record import Record
from ..files.inputs import find_inputs
from ..files.reading import read_records
from ..files.splitter import Splitters

Reader = Callable[[Language], Iterable[Example]]
Given = Literal["sentences", "lemmas", "pos", "mentions", "entities"]


@registry.readers("nlpfcis.Corpus.v1")
def create_corpus(
    path: Path | None,
    given: Sequence[Given] = ("sentences",),
    free_of: Sequence[str] = (),
    repeat: int = 1,
    limit: int = 0,
) -> Reader:
    """Examples from a file or folder in any format that nlpfcis reads.

    given: the layers that the pipeline gets with the tokens. `entities` are mentions with coreference.
    free_of: labels that are known not to occur. Other labels that the corpus never uses are unknown in it.
    repeat: how often each document comes in an epoch.
    limit: read only this many documents, if not 0.
    """
    if path is None:
        raise ValueError("A corpus has no path. Set it in the config's [paths], or with --paths.NAME FILE.")

    def read(nlp: Language) -> Iterator[Example]:
        inputs = find_inputs([path], Splitters(nlp=nlp))

        def records() -> Iterator[Record]:
            return islice(chain.from_iterable(map(read_records, inputs)), limit or None)

        known = set(free_of)
        for record in records():
            known |= record.labels()
            if any(mentions[1:] for mentions in record.entities().values()):
                known.add(COREFERENCE)
        for record in records():
            reference = to_doc(record, nlp.vocab)
            set_known_labels(reference, known)
            yield from [Example(to_doc(_only(record, given), nlp.vocab), reference)] * repeat

    return read


@registry.readers("nlpfcis.Mixture.v1")
def create_mixture(corpora: dict[str, Any]) -> Reader:
    """Several corpora as one. Each keeps its own set of known labels."""
    return lambda nlp: (example for corpus in corpora.values() for example in corpus(nlp))


def _only(record: Record, given: Sequence[Given]) -> Record:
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
