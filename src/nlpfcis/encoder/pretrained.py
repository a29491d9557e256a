"""The base model: fetching it, and knowing it again."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import torch
from huggingface_hub import try_to_load_from_cache
from huggingface_hub.errors import HFValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import cached_file, logging

from .bert import Bert, is_bert
from .wordpieces import Wordpieces

_local_copy: ContextVar[str | None] = ContextVar("local_copy", default=None)


class Pretrained(NamedTuple):
    model: Any
    wordpieces: Wordpieces


def fetch(name: str) -> Pretrained:
    """From the model hub, or from a folder. The hub is not asked about a model that is already here."""
    options: dict[str, Any] = {"trust_remote_code": False, "local_files_only": _is_cached(name)}
    try:
        with quiet():
            tokenizer: Any = AutoTokenizer.from_pretrained(name, **options)
            model, missing = _load(name, options)
    except (OSError, ValueError) as error:
        raise OSError(
            f"Cannot load the encoder {name!r}. Connect to the model hub once, or fetch it elsewhere with "
            f"""`hf download {name} --include "*.json" --include model.safetensors --local-dir FOLDER` """
            "and pass that folder as --encoder (in Python, as the setting components.encoder.model.name). "
            f"Cause: {str(error).splitlines()[0]}"
        ) from error
    except (SafetensorError, RuntimeError) as error:
        cause = " ".join(line.strip() for line in str(error).splitlines()[:2])
        raise OSError(
            f"The weights of the encoder {name!r} are damaged or do not fit its config. {cause}"
        ) from error
    if missing:
        raise OSError(f"The encoder {name!r} lacks {len(missing)} of its weights, such as {missing[0]}.")
    wordpieces = Wordpieces(tokenizer.backend_tokenizer, unknown=tokenizer.unk_token_id or 0)
    return Pretrained(model, wordpieces)


@contextmanager
def local_copy(folder: str | None) -> Iterator[None]:
    """Meanwhile, saved adapters find their base in this folder, whatever name their config has."""
    token = _local_copy.set(folder or _local_copy.get())
    try:
        yield
    finally:
        _local_copy.reset(token)


def fetch_again(name: str) -> Pretrained:
    return fetch(_local_copy.get() or name)


def describe(base: Pretrained) -> dict[str, Any]:
    """All that `rebuild` needs, as plain data."""
    return {
        "config": base.model.config.to_json_string(use_diff=False),
        "tokenizer": base.wordpieces.tokenizer.to_str(),
        "unknown": base.wordpieces.unknown,
    }


def rebuild(description: dict[str, Any]) -> Pretrained:
    """The described model, with its weights still to be loaded."""
    config = AutoConfig.for_model(**json.loads(description["config"]))
    if is_bert(config):
        model = Bert(config).to_empty(device="cpu")
    else:
        model = _without_pooler(AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False))
    wordpieces = Wordpieces(Tokenizer.from_str(description["tokenizer"]), unknown=description["unknown"])
    return Pretrained(model, wordpieces)


def fingerprint(model: torch.nn.Module) -> str:
    digest = hashlib.sha256()
    for _, weights in sorted(model.named_parameters()):
        digest.update(weights.detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()


def _load(name: str, options: dict[str, Any]) -> tuple[Any, list[str]]:
    """The model, and the names of the weights that its files lack."""
    config = AutoConfig.from_pretrained(name, **options)
    if not is_bert(config):
        return _load_stock(name, options)
    weights = _read_safetensors(name, options["local_files_only"])
    missing: list[str] = []
    if weights is None:
        stock, missing = _load_stock(name, options)
        weights = stock.state_dict()
    bert = Bert(config)
    loaded = bert.load_state_dict(weights, strict=False, assign=True)
    return bert, missing or loaded.missing_keys


def _load_stock(name: str, options: dict[str, Any]) -> tuple[Any, list[str]]:
    model, report = AutoModel.from_pretrained(name, dtype=torch.float32, output_loading_info=True, **options)
    return _without_pooler(model), sorted(
        key for key in report["missing_keys"] if not key.startswith("pooler.")
    )


def _read_safetensors(name: str, is_cached: bool) -> dict[str, torch.Tensor] | None:
    """None for a model in shards or in another format, which transformers must read."""
    try:
        path = cached_file(name, "model.safetensors", local_files_only=is_cached)
    except OSError:
        return None
    return {_plain_name(key): weights.float() for key, weights in load_file(str(path)).items()}


def _plain_name(key: str) -> str:
    """Checkpoints with a pretraining head have a prefix, and early ones other names in LayerNorm."""
    return re.sub(r"^(bert|roberta)\.", "", key).replace(".gamma", ".weight").replace(".beta", ".bias")


def _is_cached(name: str) -> bool:
    def has(*files: str) -> bool:
        return any(isinstance(try_to_load_from_cache(name, file), str) for file in files)

    try:
        return has("model.safetensors", "pytorch_model.bin") and has("tokenizer.json", "vocab.txt")
    except HFValidationError:
        return False


def _without_pooler(model: Any) -> Any:
    # It is unused, and random where a checkpoint lacks it.
    if hasattr(model, "pooler"):
        model.pooler = None
    return model


@contextmanager
def quiet() -> Iterator[None]:
    """Without a progress bar, or a report on the pretraining heads that go unused."""
    was_enabled, verbosity = logging.is_progress_bar_enabled(), logging.get_verbosity()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if was_enabled:
            logging.enable_progress_bar()
