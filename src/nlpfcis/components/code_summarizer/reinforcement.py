"""Actor-critic learning with sentence BLEU as the reward."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn

from ...layers.decoder import AttentionDecoder, Memory
from ...layers.search import sample
from ...layers.vocabulary import PAD, UNKNOWN
from ..overlap import sentence_bleu

Words = Sequence[int]


class Critic(nn.Module):
    """The reward to expect from a state of the decoder.

    Most of that depends on the reference, so the critic is told about it (Bahdanau et al., 2017).
    """

    CLUES = 3
    HIDDEN = 64

    def __init__(self, width: int) -> None:
        super().__init__()
        self.state = nn.Linear(width, self.HIDDEN)
        self.clues = nn.Linear(self.CLUES, self.HIDDEN)
        self.value = nn.Linear(self.HIDDEN, 1)
        nn.init.normal_(self.clues.weight, std=2.0)
        nn.init.zeros_(self.value.weight)
        nn.init.zeros_(self.value.bias)

    def forward(self, features: Tensor, clues: Tensor) -> Tensor:
        """features: (batch, steps, width); clues: (batch, steps, CLUES). Returns (batch, steps)."""
        hidden = (self.state(features) + self.clues(clues)).tanh()
        return clues[..., 0] + self.value(hidden)[..., 0]


def actor_critic_losses(
    decoder: AttentionDecoder,
    critic: Critic,
    memory: Memory,
    references: Sequence[Words],
    *,
    samples: int,
    max_length: int,
) -> tuple[Tensor, Tensor]:
    """The actor's loss and the critic's, summed over the functions. Each trains only its own network."""
    # Writing UNKNOWN must earn nothing.
    references = [[PAD if word == UNKNOWN else word for word in words] for words in references]
    outputs = sample(decoder, memory, max_length=max_length, count=samples)
    owners = torch.arange(len(references), device=memory.mask.device).repeat_interleave(samples)
    reading = decoder(memory.select(owners), outputs)
    pairs = [(output, references[index // samples]) for index, output in enumerate(outputs)]
    rewards = reading.log_probs.new_tensor([sentence_bleu(*pair) for pair in pairs])

    # No clue depends on the word about to be chosen, so the gradient stays unbiased.
    others = (rewards.view(-1, samples).sum(1)[owners] - rewards) / max(samples - 1, 1)
    steps = reading.mask.shape[1]
    progress = rewards.new_tensor([_progress(*pair, steps) for pair in pairs])
    clues = torch.cat([others[:, None, None].expand(-1, steps, 1), progress], 2)
    advantages = (rewards[:, None] - critic(reading.features.detach(), clues)) * reading.mask
    return -(advantages.detach() * reading.log_probs).sum() / samples, advantages.square().sum() / samples


def _progress(output: Words, reference: Words, steps: int) -> list[tuple[float, float]]:
    """Before each step, the words written and those of them that are right, over the reference's length."""
    wanted = set(reference)
    right = [*accumulate((word in wanted for word in output), initial=0)]
    size = len(reference)
    return [(min(step / size, 2), min(right[min(step, len(output))] / size, 2)) for step in range(steps)]
