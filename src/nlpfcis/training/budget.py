"""How long a run is, in steps or in wall time, and when it is scored."""

from dataclasses import dataclass, field
from typing import Any

from . import defaults


@dataclass
class State:
    """How far a run has come. Times are seconds of the whole command, summed over resumed runs."""

    step: int = 0
    words: int = 0
    seconds: float = 0.0
    first_step_at: float = 0.0
    stepping_seconds: float = 0.0
    evaluated_step: int = 0
    evaluated_at: float = 0.0
    evaluation_seconds: float | None = None
    last_scores: dict[str, Any] = field(default_factory=dict)
    best_step: int = 0
    best_score: float | None = None
    best_scores: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class StepBudget:
    """Reads no clock, so that a seed decides the whole run."""

    steps: int
    eval_frequency: int

    def share_used(self, state: State) -> float:
        return state.step / self.steps if self.steps else 0.0

    def total_steps(self, state: State) -> float | None:
        return None

    def seconds_left(self, state: State) -> float:
        return (state.seconds - state.first_step_at) / state.step * max(self.steps - state.step, 0)

    def wants_evaluation(self, state: State) -> bool:
        return state.step % self.eval_frequency == 0


@dataclass(frozen=True)
class TimeBudget:
    """Ends the steps in time for the last evaluation."""

    seconds: float
    dev_words: int

    def share_used(self, state: State) -> float:
        if not state.step:
            return 0.0
        span = self.seconds - state.first_step_at - self._evaluation_seconds(state)
        return (state.seconds - state.first_step_at) / span if span > 0 else 1.0

    def total_steps(self, state: State) -> float | None:
        """The number of which the coming step is the same share as the time that is used."""
        return (state.step + 1) / max(self.share_used(state), 1e-4)

    def seconds_left(self, state: State) -> float:
        return max(self.seconds - state.seconds, 0.0)

    def wants_evaluation(self, state: State) -> bool:
        evaluations = defaults.evaluations_within(self.seconds, self._evaluation_seconds(state))
        interval = (self.seconds - state.first_step_at) / evaluations
        since = state.seconds - max(state.evaluated_at, state.first_step_at)
        return since >= interval and self.seconds_left(state) > interval / 2

    def _evaluation_seconds(self, state: State) -> float:
        if state.evaluation_seconds is not None:
            return state.evaluation_seconds
        return defaults.EVALUATION_COST * self.dev_words * state.stepping_seconds / max(state.words, 1)
