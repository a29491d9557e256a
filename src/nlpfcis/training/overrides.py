"""`--set KEY=VALUE`."""

import json
from collections.abc import Iterable, Iterator, Mapping
from configparser import InterpolationError
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Any

from spacy.schemas import ConfigSchemaTraining
from spacy.util import get_lang_class, load_model_from_config, registry
from thinc.api import Config, ConfigValidationError

from ..corpus.errors import CorpusError

# Sections whose keys no function's signature lists.
_OPEN = ("components.*.questions", "training.score_weights", "initialize.components.*")


def with_overrides(config: Config, settings: Iterable[str]) -> Config:
    """The config with every default filled in, and then with the settings, each `dotted.key=value`."""
    config = filled(config)
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise CorpusError(f"--set takes KEY=VALUE, as in training.dropout=0.2, not {setting!r}.")
        section, name = _find(config, key.removeprefix("--"))
        section[name] = _parse(text)
        if isinstance(section[name], dict):
            # Later settings may name the defaults of a function that this one brings in.
            config = filled(config)
    return filled(config)


def filled(config: Config) -> Config:
    """Checked, and with its defaults. Sourced components are not loaded for it."""
    config = get_lang_class(config["nlp"]["lang"]).default_config.merge(config)
    sections, order = config["components"], config["nlp"]["pipeline"]
    own = {name: section for name, section in sections.items() if "source" not in section}
    config["components"], config["nlp"]["pipeline"] = own, [name for name in order if name in own]
    weights = config["training"]["score_weights"]
    try:
        result = load_model_from_config(config, auto_fill=True).config
        registry.resolve(result.interpolate()["training"], schema=ConfigSchemaTraining)
    except (ValueError, ImportError, InterpolationError) as error:
        raise CorpusError(f"The settings are not valid. {describe(error)}") from None
    if result["training"]["eval_frequency"] == 0:
        raise CorpusError("training.eval_frequency must be at least 1.")
    result["components"], result["nlp"]["pipeline"] = sections | result["components"], order
    result["training"]["score_weights"] |= weights
    return result


def describe(error: Exception) -> str:
    text = error.text if isinstance(error, ConfigValidationError) else str(error)
    return " ".join(word for line in text.splitlines() if not line.startswith("{") for word in line.split())


def flatten(section: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in section.items():
        if isinstance(value, dict) and value:
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _find(config: Config, key: str) -> tuple[dict[str, Any], str]:
    *parents, name = key.split(".")
    section: Any = config
    for parent in parents:
        section = section.get(parent) if isinstance(section, dict) else None
        if isinstance(section, dict) and "source" in section:
            raise CorpusError(f"Cannot set {key}: {parent} comes with its settings from {section['source']}.")
    is_open = any(fnmatchcase(".".join(parents), pattern) for pattern in _OPEN)
    if parents and isinstance(section, dict) and (name in section or is_open):
        return section, name
    keys = [known for known, _ in flatten(config)]
    close = [known for known in keys if known.endswith(f".{name}")] or get_close_matches(key, keys, n=2)
    hint = f" Did you mean {' or '.join(close[:4])}?" if close else ""
    raise CorpusError(f"There is no setting {key}.{hint}")


def _parse(text: str) -> Any:
    try:
        return json.loads({"True": "true", "False": "false", "None": "null"}.get(text, text))
    except ValueError:
        return text
