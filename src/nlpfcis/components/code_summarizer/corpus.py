"""A corpus reader for `spacy train` that holds a hundred thousand functions in little memory."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry
from spacy.vocab import Vocab

from ...annotations.summary import set_summary
from ...corpus.errors import CorpusError


@registry.readers("nlpfcis.CodeCorpus.v1")
def create_code_corpus(path: Path | None, limit: int = 0) -> Callable[[Language], Iterator[Example]]:
    """The functions that have a summary, from a source tree or any format that nlpfcis reads.

    limit: read only this many, if not 0.
    """
    if path is None:
        raise ValueError("A corpus has no path. Set it in the config's [paths], or with --paths.NAME FILE.")

    def read(nlp: Language) -> Iterator[Example]:
        # Each function is one token, which the pipeline's own vocabulary would save with the model.
        vocab = Vocab()
        for code, summary in islice(read_pairs(Path(path)), limit or None):
            predicted, reference = (Doc(vocab, words=[code], spaces=[False]) for _ in range(2))
            set_summary(reference, summary)
            yield Example(predicted, reference)

    return read


def read_pairs(path: Path) -> Iterator[tuple[str, str]]:
    """Each function's code and summary."""
    from ...files.inputs import find_inputs
    from ...files.reading import read_records
    from ...files.splitter import Splitters

    is_tree = path.is_dir() and any(path.rglob("*.py"))
    inputs = find_inputs([path], Splitters(), format="python" if is_tree else None)
    for item in inputs:
        item.source.splitter = lambda lang=None: lambda text: ([(0, len(text))] if text else [], None)
    found = False
    for record in chain.from_iterable(map(read_records, inputs)):
        if record.tokens and isinstance(summary := record.meta.get("summary"), str) and summary.strip():
            found = True
            yield record.text()[0], summary
    if not found:
        raise CorpusError('no function here has a docstring, or a field named "summary".', path)
