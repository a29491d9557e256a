"""AdamW that steps torch networks with torch's fused kernel."""

from typing import Any, Literal

import torch
from thinc.api import Optimizer, registry
from torch import nn

from . import defaults

Decay = Literal["linear", "inverse_sqrt"]


@registry.optimizers("nlpfcis.AdamW.v1")
def create_adamw(
    learn_rate: float = defaults.HEAD_RATE,
    encoder_rate: float | None = None,
    warmup_steps: int = 0,
    warmup_share: float = 0.0,
    total_steps: int = 0,
    decay: Decay = "linear",
    weight_decay: float = 0.01,
    grad_clip: float = 1.0,
) -> "AdamW":
    """Both rates rise for `warmup_steps` or for `warmup_share` of `total_steps`, if longer, and then fall.

    learn_rate: for the heads.
    encoder_rate: for the transformer. By default it suits the weights that are trained, and their width.
    decay: `linear` ends at `total_steps`, and keeps the full rate if that is 0.
    """
    return AdamW(
        learn_rate,
        encoder_rate=encoder_rate,
        warmup_steps=warmup_steps,
        warmup_share=warmup_share,
        total_steps=total_steps,
        decay=decay,
        weight_decay=weight_decay,
        grad_clip=grad_clip,
    )


class AdamW(Optimizer):
    # Training that goes on past `total_steps` still learns.
    FINAL_SHARE = 0.02

    def __init__(
        self,
        learn_rate: float,
        *,
        encoder_rate: float | None,
        warmup_steps: int,
        warmup_share: float,
        total_steps: float,
        decay: Decay,
        weight_decay: float,
        grad_clip: float,
    ) -> None:
        super().__init__(float(learn_rate), L2=weight_decay, grad_clip=grad_clip, use_averages=False)
        self.encoder_rate = encoder_rate
        self.warmup_steps = warmup_steps
        self.warmup_share = warmup_share
        # A run against the clock estimates this afresh before each step.
        self.total_steps = total_steps
        self.decay = decay
        self.step = 0
        self._stepped: set[object] = set()
        self._optimizers: dict[nn.Module, torch.optim.AdamW] = {}

    @property
    def progress(self) -> float:
        """The share of the run that is done, or 0 if its length is unknown."""
        return min(self.step / self.total_steps, 1.0) if self.total_steps else 0.0

    def torch_optimizer(self, network: nn.Module) -> torch.optim.AdamW:
        if network not in self._optimizers:
            weights = [parameter for parameter in network.parameters() if parameter.requires_grad]
            self._optimizers[network] = torch.optim.AdamW(weights, weight_decay=self.L2, fused=True)
        return self._optimizers[network]

    def step_network(self, network: nn.Module, *, is_encoder: bool) -> None:
        optimizer = self.torch_optimizer(network)
        (group,) = optimizer.param_groups
        rate = self.learn_rate
        if is_encoder:
            adapted = len(group["params"]) < len(list(network.parameters()))
            rate = self._encoder_rate(network if adapted else None)
        group["lr"] = rate * self._schedule(network)
        if self.grad_clip:
            nn.utils.clip_grad_norm_(group["params"], self.grad_clip)
        optimizer.step()
        optimizer.zero_grad()

    def __call__(self, key: tuple[int, str], weights: Any, gradient: Any, *, lr_scale: float = 1.0) -> Any:
        """Step a weight of one of spaCy's own models."""
        # Only a wrapped torch module, such as the stock transformer, has dots in its weights' names.
        if "." in key[1] and self.learn_rate:
            lr_scale *= self._encoder_rate(None) / self.learn_rate
        return super().__call__(key, weights, gradient, lr_scale=lr_scale * self._schedule(key))

    def _encoder_rate(self, adapted: Any) -> float:
        """adapted: the encoder's network, or None if its pretrained weights are trained."""
        if self.encoder_rate is not None:
            return self.encoder_rate
        if adapted is None:
            return defaults.PRETRAINED_RATE
        is_small = adapted.width < defaults.BASE_WIDTH
        return defaults.SMALL_ADAPTER_RATE if is_small else defaults.BASE_ADAPTER_RATE

    def _schedule(self, owner: object) -> float:
        """The share of the full rate. Steps are counted here, as `nlp.update` advances no schedule."""
        if owner in self._stepped or not self._stepped:
            self.step += 1
            self._stepped.clear()
        self._stepped.add(owner)
        warmup = max(self.warmup_steps, self.warmup_share * self.total_steps)
        if self.step <= warmup:
            return self.step / warmup
        if self.decay == "inverse_sqrt":
            return (max(warmup, 1) / self.step) ** 0.5
        if not self.total_steps:
            return 1.0
        left = (self.total_steps - self.step + 1) / max(1, self.total_steps - warmup)
        return min(max(left, self.FINAL_SHARE), 1.0)
