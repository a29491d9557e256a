"""Loading a pipeline with the command line's overrides."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import spacy
from spacy.language import Language
from spacy.util import load_config

from ..corpus.errors import CorpusError
from ..encoder.precision import Precision
from ..encoder.pretrained import local_copy
from .settings import pipeline_folder


def load_pipeline(
    name: str, encoder: str | None = None, *, precision: str | None = None, gpu_id: int = -1
) -> Language:
    if gpu_id >= 0:
        use_gpu(gpu_id)
    overrides: dict[str, str] = {}
    try:
        if precision and (folder := pipeline_folder(name)):
            components = load_config(folder / "config.cfg").get("components", {})
            overrides |= dict.fromkeys(_precision_settings(components, "components"), _checked(precision))
        with local_copy(encoder):
            return spacy.load(Path(name) if Path(name, "config.cfg").is_file() else name, config=overrides)
    except (OSError, ValueError) as error:
        raise CorpusError(f"Cannot load the pipeline {name!r}. {str(error).strip()}") from None


def use_gpu(number: int) -> None:
    try:
        spacy.require_gpu(number)
    except (RuntimeError, ValueError) as error:
        raise CorpusError(f"Cannot use GPU {number}: {error}. Leave out --gpu-id to use the CPU.") from None


def _checked(precision: str) -> str:
    if precision.lower() not in get_args(Precision):
        raise ValueError(
            f"There is no precision {precision!r}. Choose from {', '.join(get_args(Precision))}."
        )
    return precision.lower()


def _precision_settings(section: dict[str, Any], path: str) -> Iterator[str]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _precision_settings(value, f"{path}.{key}")
        elif key == "precision":
            yield f"{path}.{key}"
