"""A torch network inside a thinc model."""

from collections.abc import Callable
from typing import Any, Self

import srsly
import torch
from safetensors.torch import load, save
from thinc.api import Model, Optimizer, PyTorchShim, get_torch_default_device
from torch import Tensor, nn

from .cpu import reuse_freed_memory, use_one_thread_after_fork

use_one_thread_after_fork()


class NetworkShim(PyTorchShim):
    """Builds its network once the sizes are known, and saves it as safetensors rather than as a pickle."""

    is_encoder = False

    def __init__(self, build: Callable[..., nn.Module]) -> None:
        super().__init__(None)
        self._build = build

    @property
    def is_built(self) -> bool:
        return self._model is not None

    @property
    def network(self) -> Any:
        if not self.is_built:
            raise ValueError("This component has no weights yet. Call nlp.initialize() or load a pipeline.")
        return self._model

    def build(self, **settings: Any) -> None:
        """`settings` go to the network's constructor, and are saved so that loading can do the same."""
        reuse_freed_memory()
        self.cfg = settings
        self._model = self._build(**settings).to(get_torch_default_device())

    def weights(self) -> dict[str, Tensor]:
        """What is saved."""
        return self.network.state_dict()

    def finish_update(self, optimizer: Optimizer) -> None:
        if not self.is_built:
            return
        if step := getattr(optimizer, "step_network", None):
            step(self._model, is_encoder=self.is_encoder)
        else:
            super().finish_update(optimizer)

    def to_bytes(self) -> bytes:
        weights = save({name: _compact(t) for name, t in self.weights().items()}) if self.is_built else None
        return srsly.msgpack_dumps({"settings": self.cfg, "weights": weights})

    def from_bytes(self, bytes_data: bytes) -> Self:
        saved = srsly.msgpack_loads(bytes_data)
        if saved["weights"] is not None:
            self.build(**saved["settings"])
            weights = load(saved["weights"])
            if weights.keys() != self.weights().keys():
                raise ValueError("The saved weights do not fit the model that the config describes.")
            self._model.load_state_dict(weights, strict=False)
        return self


def run_child(model: Model, inputs: Any, is_train: bool) -> tuple[Any, Callable]:
    """The forward function of a thinc model that wraps one layer."""
    return model.layers[0](inputs, is_train)


def initialize_child(model: Model, X: Any = None, Y: Any = None) -> None:
    model.layers[0].initialize(X=X)


def _compact(tensor: Tensor) -> Tensor:
    """Half precision where that loses nothing."""
    tensor = tensor.detach().cpu().contiguous()
    fits = tensor.is_floating_point() and torch.equal(tensor.half().to(tensor.dtype), tensor)
    return tensor.half() if fits else tensor
