"""The three stages of training: the actor by likelihood, then the critic, then both."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from ...layers.dropout import set_dropout
from .features import Features, Lexicon
from .model import Summarizer
from .reinforcement import actor_critic_losses


@dataclass
class Stages:
    likelihood_steps: int
    critic_steps: int
    samples: int
    likelihood_weight: float
    max_length: int

    def loss(
        self,
        network: Summarizer,
        lexicon: Lexicon,
        functions: Sequence[Features],
        summaries: Sequence[str],
        step: int,
        dropout: float,
    ) -> Tensor:
        """The loss of the stage that `step` falls in, summed over the functions."""
        targets = [
            lexicon.target(summary, function.extra if network.copying else ())
            for function, summary in zip(functions, summaries, strict=True)
        ]
        if step < self.likelihood_steps:
            set_dropout(network, dropout)
            return network.decoder.loss(network(functions)[0], targets)
        # With dropout, samples would be scored by another network than the one that drew them.
        set_dropout(network, 0.0)
        trains_actor = step >= self.likelihood_steps + self.critic_steps
        with torch.set_grad_enabled(trains_actor):
            memory, _ = network(functions)
        actor, critic = actor_critic_losses(
            network.decoder, network.critic, memory, targets, samples=self.samples, max_length=self.max_length
        )
        if not trains_actor:
            return critic
        return actor + critic + self.likelihood_weight * network.decoder.loss(memory, targets)
