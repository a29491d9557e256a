"""Summarizing the functions of a source file."""

from collections.abc import Iterator
from typing import Any

from spacy.language import Language
from spacy.util import minibatch

from ...corpus.errors import CorpusError
from ...corpus.functions import read_functions
from ...corpus.source import Source
from .pipe import CodeSummarizer

# Functions whose views are held at once.
BATCH = 256


def find_summarizer(nlp: Language, name: str) -> CodeSummarizer:
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, CodeSummarizer):
            return pipe
    raise CorpusError(
        f"The pipeline {name!r} has no code_summarizer. Train one with `spacy project run code`."
    )


def summarize_file(summarizer: CodeSummarizer, source: Source) -> Iterator[dict[str, Any]]:
    """A row for each function. Lines are those of the file."""
    for functions in minibatch(read_functions(source), BATCH):
        summaries = summarizer.summarize([function.text for function in functions])
        for function, summary in zip(functions, summaries, strict=True):
            text, statements = summary or (None, [])
            yield {
                "file": str(source.path),
                "name": function.name,
                "line": function.line,
                "summary": text,
                "statements": [row | {"line": row["line"] + function.first_line - 1} for row in statements],
            }
