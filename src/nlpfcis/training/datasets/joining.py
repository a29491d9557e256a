"""Corpora for the entity and relation components, in the same run as the datasets."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from thinc.api import Config

from ...corpus.errors import CorpusError
from ..components import KINDS
from ..config import build_config
from ..request import Request
from .spec import Dataset


def corpus_configs(
    datasets: Mapping[str, Dataset],
    request: Request | None,
    lang: str,
    encoding: str,
    say: Callable[[str], None],
) -> dict[str, Config]:
    """For each corpus, the config that would train its components on it alone."""
    configs = {}
    for name, dataset in datasets.items():
        if dataset.is_corpus:
            say(f"{name} ({', '.join(dataset.tasks)}):")
            own = Request(
                train=[Path(dataset.train_data_path)],
                dev=[Path(dataset.dev_data_path or "")],
                components=[task.task_type for task in dataset.tasks.values()],
                lang=lang,
                encoding=encoding,
            )
            configs[name] = config = build_config(own, say).interpolate()
            config["corpora"]["train"]["limit"] = max(dataset.max_sents or 0, 0)
            for task in dataset.tasks.values():
                config["components"][task.task_type] |= task.settings
    if request:
        name = "corpus"
        while name in datasets:
            name += "_"
        configs[name] = build_config(replace(request, lang=lang), say).interpolate()
    return configs


def join(config: Config, corpora: Mapping[str, Config]) -> None:
    """Add the corpora to the readers, and their components after the tasks."""
    sections, weights = config["components"], config["training"]["score_weights"]
    for component in KINDS:
        if own := [
            other["components"][component] for other in corpora.values() if component in other["components"]
        ]:
            if component in sections:
                raise CorpusError(f"A task and a component are both named {component!r}. Rename the task.")
            sections[component] = {key: value for section in own for key, value in section.items()}
    for name, other in corpora.items():
        weights |= {
            key: weights.get(key) or weight for key, weight in other["training"]["score_weights"].items()
        }
        config["initialize"]["components"] |= other["initialize"]["components"]
        for split, reader in config["corpora"].items():
            reader.setdefault("corpora", {})[name] = other["corpora"][split]
