"""All that a killed run needs in order to go on, as one safetensors file."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from spacy.language import Language
from spacy.training import Example
from thinc.api import Model, torch2xp, xp2torch
from torch import Tensor, nn

from ..annotations import get_mentions, get_relations
from ..annotations.tasks import Tasks
from ..corpus.errors import CorpusError
from ..encoder.shim import NetworkShim
from .budget import State
from .optimizer import AdamW


def fingerprint(examples: Iterable[Example], nlp: Language) -> str:
    """Of the examples and the dictionaries."""
    lexicons = [getattr(pipe, "cfg", {}).get("lexicon") for _, pipe in nlp.pipeline]
    digest = hashlib.sha256(json.dumps(lexicons, sort_keys=True).encode())
    for example in examples:
        doc = example.reference
        attributes: Any = ["ORTH", "SENT_START", "TAG", "POS", "MORPH", "LEMMA", "DEP", "HEAD"]
        digest.update(doc.to_array(attributes).tobytes())
        digest.update(repr((get_mentions(doc), get_relations(doc), doc.cats, Tasks(doc))).encode())
    return digest.hexdigest()


def save_checkpoint(path: Path, nlp: Language, optimizer: AdamW, state: State, data: str) -> None:
    """data: a fingerprint of the corpora."""
    tensors = {}
    for name, model in _models(nlp):
        tensors[f"{name}/model"] = torch.frombuffer(bytearray(model.to_bytes()), dtype=torch.uint8)
        for prefix, network in _networks(name, model):
            for index, moments in optimizer.torch_optimizer(network).state_dict()["state"].items():
                tensors |= {f"{prefix}{index}/{key}": value for key, value in moments.items()}
        for prefix, _, key in _thinc_weights(name, model):
            if key in optimizer.mom1:
                tensors[f"{prefix}mom1"] = xp2torch(optimizer.mom1[key])
                tensors[f"{prefix}mom2"] = xp2torch(optimizer.mom2[key])
                tensors[f"{prefix}step"] = torch.tensor(optimizer.nr_update[key])
    save_file(tensors, path, metadata={"state": json.dumps(asdict(state)), "data": data})


def load_checkpoint(path: Path, nlp: Language, optimizer: AdamW, data: str) -> State:
    """Into a pipeline that was initialized as the saved one was."""
    try:
        with safe_open(path, "pt") as file:
            saved = file.metadata()
        tensors = load_file(path)
    except SafetensorError as error:
        raise CorpusError(f"this checkpoint is damaged ({error}). --overwrite starts afresh.", path) from None
    if saved["data"] != data:
        raise CorpusError(
            "the data has changed since this run began, so it cannot be resumed. Put the files back, or "
            "train into another folder, with --from to go on from its best model.",
            path,
        )
    for name, model in _models(nlp):
        model.from_bytes(tensors[f"{name}/model"].numpy().tobytes())
        for prefix, network in _networks(name, model):
            moments: dict[int, dict[str, Tensor]] = {}
            for entry in (entry for entry in tensors if entry.startswith(prefix)):
                index, moment = entry.removeprefix(prefix).split("/")
                moments.setdefault(int(index), {})[moment] = tensors[entry].clone()
            own = optimizer.torch_optimizer(network)
            own.load_state_dict(own.state_dict() | {"state": moments})
        for prefix, node, key in _thinc_weights(name, model):
            if f"{prefix}step" in tensors:
                optimizer.mom1[key] = torch2xp(tensors[f"{prefix}mom1"].clone(), ops=node.ops)  # type: ignore[assignment]
                optimizer.mom2[key] = torch2xp(tensors[f"{prefix}mom2"].clone(), ops=node.ops)  # type: ignore[assignment]
                optimizer.nr_update[key] = int(tensors[f"{prefix}step"])
    state = State(**json.loads(saved["state"]))
    optimizer.step = state.step
    return state


def _models(nlp: Language) -> Iterator[tuple[str, Model]]:
    frozen = nlp.config["training"]["frozen_components"]
    for name, pipe in nlp.pipeline:
        if name not in frozen and isinstance(model := getattr(pipe, "model", None), Model):
            yield name, model


def _networks(name: str, model: Model) -> Iterator[tuple[str, nn.Module]]:
    shims = [shim for node in model.walk() for shim in node.shims if isinstance(shim, NetworkShim)]
    return ((f"{name}/torch/{index}/", shim.network) for index, shim in enumerate(shims))


def _thinc_weights(name: str, model: Model) -> Iterator[tuple[str, Model, Any]]:
    """The optimizer knows a layer by its id, which lasts only as long as the process."""
    for index, node in enumerate(model.walk()):
        for weight in node.param_names:
            yield f"{name}/thinc/{index}/{weight}/", node, (node.id, weight)
