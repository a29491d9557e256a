"""`nlpfcis.read`, `nlpfcis.write` and `nlpfcis.to_frames`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakSet

from spacy.tokens import Doc
from spacy.util import get_lang_class
from spacy.vocab import Vocab, create_vocab

from .annotations import to_record
from .corpus.tables import columns as names
from .corpus.tables.writing import Tables, entity_rows, relation_rows
from .files.converting import convert
from .files.formats import format_to_write
from .files.inputs import Input, find_inputs
from .files.reading import read_docs
from .files.splitter import Splitters
from .files.writing import with_distinct_ids, write_docs

if TYPE_CHECKING:
    from pandas import DataFrame

StrPath = str | PathLike[str]


class Corpus(Iterator[Doc]):
    """The Docs of some files, made as they are asked for."""

    def __init__(self, inputs: list[Input], vocab: Vocab) -> None:
        self.inputs = inputs
        self.started = False
        self._docs = chain.from_iterable(read_docs(item, vocab) for item in inputs)
        _UNFINISHED.add(self)

    def __next__(self) -> Doc:
        self.started = True
        try:
            return next(self._docs)
        except BaseException:
            _UNFINISHED.discard(self)
            raise


# Their files are inputs to whatever is being written, even by way of `nlp.pipe`.
_UNFINISHED: WeakSet[Corpus] = WeakSet()


class Frames(NamedTuple):
    tokens: "DataFrame"
    entities: "DataFrame"
    relations: "DataFrame"


def read(
    paths: StrPath | Iterable[StrPath],
    vocab: Vocab | None = None,
    *,
    format: str | None = None,
    lang: str | None = None,
    encoding: str = "utf-8",
    columns: Sequence[str] | str | None = None,
) -> Corpus:
    """The documents of a file, a folder or a list of them, lazily.

    vocab: that of the pipeline which is to process them.
    format: by default told from each file's content.
    lang: for tokenizing raw text; by default the vocabulary's.
    columns: the columns of a table that has no header, such as ["token", "pos", "lemma"].
    """
    paths = [paths] if isinstance(paths, str | PathLike) else paths
    splitters = Splitters(lang or (vocab.lang if vocab is not None else None))
    columns = columns.split(",") if isinstance(columns, str) else columns
    inputs = find_inputs(map(Path, paths), splitters, format=format, encoding=encoding, columns=columns)
    if vocab is None:
        vocab = create_vocab(lang or "en", get_lang_class(lang or "en").Defaults)
    return Corpus(inputs, vocab)


def write(docs: Doc | Iterable[Doc], path: StrPath, *, format: str | None = None) -> None:
    """Write documents in the format that the suffix names. The files appear whole or not at all."""
    path = Path(path)
    format = format_to_write(path, format)
    sources = {file.resolve() for corpus in _UNFINISHED for item in corpus.inputs for file in item.paths()}
    if isinstance(docs, Corpus) and not docs.started:
        # No one has seen these Docs, so they need not be made.
        _UNFINISHED.discard(docs)
        convert(docs.inputs, path, format, sources)
        return
    write_docs([docs] if isinstance(docs, Doc) else docs, path, format, sources)


def to_frames(docs: Doc | Iterable[Doc]) -> Frames:
    """The three tables as DataFrames, with the columns that `write` gives them."""
    from pandas import DataFrame

    tables = Tables(with_distinct_ids(map(to_record, [docs] if isinstance(docs, Doc) else docs)))
    tokens: dict[str, list[str]] = {name: [] for name in tables.token_header}
    entities, relations = [], []
    for record in tables:
        for column, values in zip(tokens.values(), tables.token_columns(record), strict=True):
            column += values
        entities += entity_rows(record)
        relations += relation_rows(record)
    return Frames(
        DataFrame(tokens, dtype=str),
        DataFrame(entities, columns=list(names.ENTITIES)).astype({"start": int, "end": int, "score": float}),
        DataFrame(relations, columns=list(names.RELATIONS)).astype({"score": float}),
    )
