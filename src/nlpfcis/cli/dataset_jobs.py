"""The part of `annotate` for pipelines that were trained with --datasets."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..batch.settings import Settings, pipeline_folder
from ..batch.totals import Totals
from ..corpus.errors import CorpusError
from ..corpus.source import stem
from ..corpus.target import Target
from ..files.inputs import Input

if TYPE_CHECKING:
    from ..training.datasets.shapes import Shape


class DatasetRun:
    """Takes the inputs that have a dataset's shape, and leaves the `others` to an ordinary run."""

    def __init__(
        self, inputs: list[Input], to: str | None, settings: Settings | None, dataset: str | None
    ) -> None:
        self.totals = Totals()
        self.failures: list[str] = []
        self.others = inputs
        # What the others' Docs are marked with, if a dataset was chosen.
        self.membership: tuple[Any, ...] | None = None
        self._inputs = inputs
        self._own: list[tuple[Input, Shape]] = []
        folder = pipeline_folder(settings.model) if settings and settings.model else None
        # Other pipelines should not wait for torch to be imported.
        if folder and "nlpfcis.Datasets.v1" in (folder / "config.cfg").read_text("utf-8"):
            self._sort(folder, to, dataset)
        elif dataset:
            raise CorpusError("--dataset needs a --model that was trained with --datasets.")

    def finish(self, folder: Path, settings: Settings | None) -> None:
        if not (self._own and settings and settings.model):
            return
        from ..batch.loading import load_pipeline
        from ..training.datasets.predicting import predict_file

        if settings.labels or settings.min_score or settings.dictionaries:
            raise CorpusError("--labels, --min-score and --dictionary do not apply to a dataset's files.")
        outputs = [_output(item, folder) for item, _ in self._own]
        outputs += [_output(item, folder).with_name(f"{stem(item.source.path)}.tsv") for item in self.others]
        claims = Counter(str(path).casefold() for path in outputs)
        protected = {path.resolve() for item in self._inputs for path in item.paths()}
        nlp = load_pipeline(
            settings.model, settings.encoder, precision=settings.precision, gpu_id=settings.gpu_id
        )
        for (item, shape), output in zip(self._own, outputs, strict=False):
            counts = Totals(files=1)
            try:
                if claims[str(output).casefold()] > 1:
                    raise CorpusError(
                        "its output would be that of another input. Rename one.", item.source.path
                    )
                with Target(output, protected) as target:
                    for doc in predict_file(nlp, item.source, shape, target):
                        counts.count(doc)
            except CorpusError as error:
                self.failures.append(str(error))
            else:
                self.totals.add(counts)

    def _sort(self, pipeline: Path, to: str | None, dataset: str | None) -> None:
        from spacy.util import load_config

        from ..training.datasets.shapes import choose_dataset, datasets_of, shape_of

        datasets = datasets_of(load_config(pipeline / "config.cfg", interpolate=True))
        if dataset:
            chosen = choose_dataset(datasets, dataset)
            datasets, self.membership = dict([chosen]), tuple(chosen.membership)
        self.others = []
        for item in self._inputs:
            is_free = not item.format and not item.source.columns and to in (None, "tsv")
            try:
                if is_free and (shape := shape_of(item.source, datasets, known_formats=to is None)):
                    self._own.append((item, shape))
                else:
                    self.others.append(item)
            except CorpusError as error:
                self.failures.append(str(error))


def _output(item: Input, folder: Path) -> Path:
    """The file keeps its name, and its place in the folder that was named."""
    path = item.source.path
    return folder / (path.relative_to(item.folder) if item.folder else path.name)
