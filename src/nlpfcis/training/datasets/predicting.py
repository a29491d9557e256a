"""Running a pipeline on files of its datasets' shape."""

from collections.abc import Iterable, Iterator
from sys import maxsize
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ...corpus.errors import CorpusError
from ...corpus.source import Source
from ...corpus.target import Target
from .cells import write_labels
from .instances import read_instances
from .reader import to_doc, to_example
from .shapes import Shape, choose_dataset, datasets_of, shape_of


def predict_file(nlp: Language, source: Source, shape: Shape, target: Target) -> Iterator[Doc]:
    """Copy the file with predictions in its tasks' columns, whatever they held. Yields each Doc when done."""
    name, dataset = shape
    # Columns are counted from the end before any is added, and tasks without one come last.
    order = sorted(dataset.tasks, key=lambda task: dataset.tasks[task].columns or [maxsize])
    pipes: dict[str, Any] = {task: nlp.get_pipe(task) for task in order}
    pairs = (
        (to_doc(nlp, instance, name, dataset, source.path) if instance.rows else Doc(nlp.vocab), instance)
        for instance in read_instances(source, dataset, labelled=False)
    )
    file = target.open(target.path)
    # No other component's work would reach the file.
    others = [other for other in nlp.pipe_names if other not in pipes and _listens(nlp, other)]
    for doc, instance in nlp.pipe(pairs, as_tuples=True, disable=others):
        if instance.rows:
            for task, pipe in pipes.items():
                labels = pipe.values(doc) if dataset.tasks[task].is_token_level else pipe.value(doc)
                write_labels(instance, task, dataset, labels)
            yield doc
        file.write(instance.text())


def score_files(nlp: Language, sources: Iterable[Source], dataset: str | None) -> dict[str, Any] | None:
    """The scores on labelled files, or None unless they have the shape of one of the pipeline's datasets."""
    datasets = datasets_of(nlp.config.interpolate())
    if dataset:
        datasets = dict([choose_dataset(datasets, dataset)])
    if not datasets:
        return None
    examples: list[Example] = []
    for source in sources:
        if (shape := shape_of(source, datasets)) is None:
            if dataset or examples:
                raise CorpusError("this file does not have the columns of the dataset.", source.path)
            return None
        instances = read_instances(source, shape.dataset, labelled=True)
        examples += [
            to_example(nlp, instance, *shape, source.path) for instance in instances if instance.rows
        ]
    return nlp.evaluate(examples)


def _listens(nlp: Language, name: str) -> bool:
    return any(name in getattr(pipe, "listening_components", ()) for _, pipe in nlp.pipeline)
