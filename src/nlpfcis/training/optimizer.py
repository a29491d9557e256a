"""AdamW that steps torch networks with torch's fused kernel."""

from collections import Counter
from typing import Any

import torch
from thinc.api import Optimizer, registry
from torch import nn


@registry.optimizers("nlpfcis.AdamW.v1")
def create_adamw(
    learn_rate: float = 1e-3,
    encoder_rate: float | None = None,
    warmup_steps: int = 0,
    total_steps: int = 0,
    weight_decay: float = 0.01,
    grad_clip: float = 1.0,
) -> "AdamW":
    """Both rates rise for `warmup_steps` and fall linearly until `total_steps`, if that is not 0.

    learn_rate: for the heads.
    encoder_rate: for the transformer. By default 1e-3 for adapters and 5e-5 for pretrained weights.
    """
    return AdamW(learn_rate, encoder_rate, warmup_steps, total_steps, weight_decay, grad_clip)


class AdamW(Optimizer):
    ADAPTER_RATE = 1e-3
    PRETRAINED_RATE = 5e-5
    # Training that goes on past `total_steps` still learns.
    FINAL_SHARE = 0.02

    def __init__(
        self,
        learn_rate: float,
        encoder_rate: float | None,
        warmup_steps: int,
        total_steps: int,
        weight_decay: float,
        grad_clip: float,
    ) -> None:
        super().__init__(learn_rate, L2=weight_decay, grad_clip=grad_clip, use_averages=False)
        self.encoder_rate = encoder_rate
        self.warmup_steps = warmup_steps
        self.total_steps = total_steps
        self.step = 0
        self._steps: Counter[object] = Counter()
        self._optimizers: dict[nn.Module, torch.optim.AdamW] = {}

    def step_network(self, network: nn.Module, *, is_encoder: bool) -> None:
        weights = [parameter for parameter in network.parameters() if parameter.requires_grad]
        if network not in self._optimizers:
            self._optimizers[network] = torch.optim.AdamW(weights, weight_decay=self.L2, fused=True)
        rate = self.learn_rate
        if is_encoder:
            rate = self._encoder_rate(adapted=len(weights) < len(list(network.parameters())))
        optimizer = self._optimizers[network]
        optimizer.param_groups[0]["lr"] = rate * self._schedule(network)
        if self.grad_clip:
            nn.utils.clip_grad_norm_(weights, self.grad_clip)
        optimizer.step()
        optimizer.zero_grad()

    def __call__(self, key: tuple[int, str], weights: Any, gradient: Any, *, lr_scale: float = 1.0) -> Any:
        """Step a weight of one of spaCy's own models."""
        # Only a wrapped torch module, such as the stock transformer, has dots in its weights' names.
        if "." in key[1] and self.learn_rate:
            lr_scale *= self._encoder_rate(adapted=False) / self.learn_rate
        return super().__call__(key, weights, gradient, lr_scale=lr_scale * self._schedule(key))

    def _encoder_rate(self, *, adapted: bool) -> float:
        if self.encoder_rate is not None:
            return self.encoder_rate
        return self.ADAPTER_RATE if adapted else self.PRETRAINED_RATE

    def _schedule(self, owner: object) -> float:
        """The share of the full rate. Steps are counted here, as `nlp.update` advances no schedule."""
        self._steps[owner] += 1
        self.step = max(self.step, self._steps[owner])
        if self.step <= self.warmup_steps:
            return self.step / self.warmup_steps
        if not self.total_steps:
            return 1.0
        left = (self.total_steps - self.step + 1) / max(1, self.total_steps - self.warmup_steps)
        return max(left, self.FINAL_SHARE)
