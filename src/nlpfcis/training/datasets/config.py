"""From a MaChAmp dataset file to a config that `spacy train` accepts."""

from collections.abc import Callable, Mapping
from math import ceil
from pathlib import Path

from thinc.api import Config

from ...components.tasks import TASKS
from ...corpus.errors import CorpusError
from .. import defaults
from ..components import factory_meta, with_defaults
from ..config import base_config, check_lang
from ..request import Request
from .batches import BATCHER
from .joining import corpus_configs, join
from .loading import load_datasets
from .reader import READER, SPLITS
from .spec import Dataset, Task
from .survey import choose_attributes, survey_datasets

# Sentences are short, so that a batch of this many words is varied enough.
BATCH_WORDS = 400


def build_datasets_config(
    path: Path,
    say: Callable[[str], None],
    *,
    smoothing: float = 1.0,
    encoder: str | None = None,
    lang: str | None = None,
    steps: int | None = None,
    encoding: str = "utf-8",
    request: Request | None = None,
) -> Config:
    """Reads the data, and refuses what cannot be trained on it.

    request: further files and components, which join the datasets as one more.
    """
    if not 0 <= smoothing <= 1:
        raise CorpusError(f"--smoothing takes a number from 0 to 1, not {smoothing:g}.")
    everything = load_datasets(path)
    datasets = {name: dataset for name, dataset in everything.items() if not dataset.is_corpus}
    tasks = _shared_tasks(datasets, path)
    surveys = survey_datasets(datasets, encoding, say)
    for name, task in tasks.items():
        if task.columns and not any(survey.labels[name] for survey in surveys["train"].values()):
            raise CorpusError(
                f"no training file has labels for the task {name!r}. Check its column_idx.", path
            )
    lang = check_lang(lang or "en")
    corpora = corpus_configs(everything, request, lang, encoding, say)

    train_words, dev_words = (sum(survey.words for survey in surveys[split].values()) for split in SPLITS)
    scale = defaults.BATCH_WORDS / BATCH_WORDS
    if not steps:
        steps = defaults.steps_for(ceil(scale * train_words))
        steps += sum(other["training"]["max_steps"] for other in corpora.values())
    config = base_config(lang, encoder, steps=steps, dev_words=ceil(scale * dev_words))
    config["training"]["batcher"] = {"@batchers": BATCHER, "size": BATCH_WORDS, "smoothing": smoothing}
    config["training"]["score_weights"] = dict.fromkeys(
        factory_meta("sentencizer").default_score_weights or ()
    )
    config["components"] = {"sentencizer": {"factory": "sentencizer"}} | config["components"]
    config["components"]["encoder"]["model"]["by_sentence"] = not corpora and all(
        map(_has_sentences, datasets.values())
    )
    for name, attribute in choose_attributes(datasets, surveys["train"]).items():
        _add_task(config, name, tasks[name], attribute)
    sections = {name: dataset.model_dump(exclude_defaults=True) for name, dataset in datasets.items()}
    reader = {"@readers": READER, "encoding": encoding}
    config["corpora"] = {
        "train": reader | {"split": "train", "datasets": sections},
        "dev": reader | {"split": "dev", "datasets": "${corpora.train.datasets}"},
    }
    config["initialize"] = {"components": {}}
    join(config, corpora)
    config["nlp"]["pipeline"] = list(config["components"])
    return config


def _shared_tasks(datasets: Mapping[str, Dataset], path: Path) -> dict[str, Task]:
    """Tasks of the same name are one component, so they must agree on its settings."""
    tasks: dict[str, Task] = {}
    for dataset in datasets.values():
        for name, task in dataset.tasks.items():
            shared = tasks.setdefault(name, task.model_copy())
            for key, value in ({"task_type": task.task_type} | task.settings).items():
                if getattr(shared, key) not in (None, value):
                    raise CorpusError(
                        f"the tasks named {name!r} share a decoder, but one has the {key} "
                        f"{getattr(shared, key)} and another {value}. Make them agree, or rename one.",
                        path,
                    )
                setattr(shared, key, value)
    return tasks


def _has_sentences(dataset: Dataset) -> bool:
    """Whether the shared encoding is only ever of one sentence. If so, it should be in prediction too."""
    types = {task.task_type for task in dataset.tasks.values()} - {"mlm"}
    return (
        dataset.word_idx is not None
        or not types
        or (len(dataset.input_columns) > 1 and "seq2seq" not in types)
    )


def _add_task(config: Config, name: str, task: Task, attribute: str | None) -> None:
    pipe = TASKS[task.task_type]
    listener = {"@architectures": "nlpfcis.EncoderListener.v1", "upstream": "encoder"}
    section = {"model": {"@architectures": pipe.ARCHITECTURE, "tok2vec": listener}, "attribute": attribute}
    config["components"][name] = with_defaults(task.task_type, section | task.settings)
    config["training"]["score_weights"] |= pipe.score_weights(name, pipe.choose_metric(task.metric))
