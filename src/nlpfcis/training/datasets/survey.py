"""What the datasets hold, whether that can be trained on, and where in a Doc each task belongs."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

from ...corpus.errors import CorpusError, warn
from ...corpus.record import UPOS
from ...corpus.source import Source
from .cells import BLANK, read_inputs, read_labels
from .instances import CONLLU_COLUMNS
from .reader import SPLITS, Split, labelled_instances, source_of
from .spec import Dataset

_FEATURES = re.compile(r"_|[^=|,]+=[^=|]+(\|[^=|,]+=[^=|]+)*")
_CONLLU = {2: "lemma", 3: "pos", 4: "tag", 5: "morph"}
# What a task's name may say of it.
_NAMES = {"lemma": "lemma", "pos": "pos|^tags?$", "morph": "feat|morph"}
# A label that only the first of this many lines has is probably a header.
_HEADER_EVIDENCE = 20


class FileSurvey:
    """Reading a file through also finds its faults, before any model is loaded."""

    def __init__(self, source: Source, dataset: Dataset, split: Split) -> None:
        self.texts = self.words = self.columns = 0
        self.labels: dict[str, Counter[str]] = defaultdict(Counter)
        for instance in labelled_instances(source, dataset, split):
            inputs = read_inputs(instance, dataset, source.path)
            self.texts += 1
            self.words += len(inputs) if dataset.word_idx is not None else len(" ".join(inputs).split())
            self.columns = len(instance.rows[0].cells)
            for name in dataset.tasks:
                labels = read_labels(instance, name, dataset, source.path)
                self.labels[name].update(filter(None, [labels] if isinstance(labels, str) else labels))
        if not self.words:
            raise CorpusError("the file holds no text.", source.path)
        for name, task in dataset.tasks.items():
            counts = self.labels[name]
            if task.columns and not counts.keys() - {BLANK}:
                warn(source.path, f"the task {name!r} has no labels here.")
            elif task.task_type in ("classification", "seq") and not dataset.skip_first_line:
                lone = [label for label, count in counts.items() if count == 1]
                if lone == [next(iter(counts))] and counts.total() >= _HEADER_EVIDENCE * len(counts):
                    hint = 'If it is a header, set "skip_first_line": true.'
                    warn(source.path, f"only the first row has the label {lone[0]!r}. {hint}")


def survey_datasets(
    datasets: Mapping[str, Dataset], encoding: str, say: Callable[[str], None]
) -> dict[Split, dict[str, FileSurvey]]:
    surveys: dict[Split, dict[str, FileSurvey]] = {split: {} for split in SPLITS}
    for name, dataset in datasets.items():
        sizes = []
        for split in SPLITS:
            if source := source_of(dataset, split, encoding):
                survey = surveys[split][name] = FileSurvey(source, dataset, split)
                sizes.append(f"{split} {survey.texts:,} texts, {survey.words:,} words")
        say(f"{name} ({', '.join(dataset.tasks)}): {'; '.join(sizes)}.")
    return surveys


def choose_attributes(
    datasets: Mapping[str, Dataset], surveys: Mapping[str, FileSurvey]
) -> dict[str, str | None]:
    """For each task, the attribute of spaCy's that it is, judged by its type, labels, name and column."""
    chosen: dict[str, str | None] = {}
    categories: set[str] = set()
    for name in dict.fromkeys(name for dataset in datasets.values() for name in dataset.tasks):
        users = [key for key, dataset in datasets.items() if name in dataset.tasks]
        labels = {label for key in users for label in surveys[key].labels[name]}
        dataset, task = datasets[users[0]], datasets[users[0]].tasks[name]
        is_conllu = dataset.word_idx == 1 and surveys[users[0]].columns == CONLLU_COLUMNS
        hint = _CONLLU.get(task.column_idx or 0) if is_conllu else None
        hint = hint or next(
            (key for key, pattern in _NAMES.items() if re.search(pattern, name.lower())), None
        )
        attribute = _attribute(task.task_type, labels, hint)
        if attribute == "cats":
            attribute = attribute if categories.isdisjoint(labels) else None
            categories |= labels
        elif any(chosen.get(other) == attribute for key in users for other in datasets[key].tasks):
            # One Doc has room for one of each.
            attribute = None
        chosen[name] = attribute
    return chosen


def _attribute(task_type: str, labels: set[str], hint: str | None) -> str | None:
    if task_type == "seq" and labels - {BLANK} <= UPOS and (hint == "pos" or (not hint and len(labels) > 2)):
        return "pos"
    if task_type == "seq" and hint in ("pos", "tag"):
        return "tag"
    if task_type in ("seq", "string2string") and hint == "lemma":
        return "lemma"
    if task_type in ("seq", "multiseq") and hint == "morph" and all(map(_FEATURES.fullmatch, labels)):
        return "morph"
    return {"dependency": "dep", "seq_bio": "ents", "classification": "cats"}.get(task_type)
