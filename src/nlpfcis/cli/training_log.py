"""What `nlpfcis train` shows while it runs: a line an evaluation, and a bar or a line a minute."""

import sys
from statistics import fmean
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn

from ..training.budget import State


class TrainingLog:
    LINE_SECONDS = 60

    def __init__(self) -> None:
        columns = BarColumn(), TaskProgressColumn(), "{task.description}"
        self._bar = Progress(
            *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
        )
        self._task = self._bar.add_task("setting up", total=1.0)
        self._has_bar = sys.stderr.isatty()
        self._losses: list[float] = []
        self._epoch = 1
        self._left = 0.0
        self._line_at: float | None = None

    def __enter__(self) -> Self:
        if self._has_bar:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._has_bar:
            self._bar.stop()

    def say(self, text: str) -> None:
        print(text, flush=True)

    def stepped(self, state: State, *, epoch: int, loss: float, share: float, seconds_left: float) -> None:
        self._losses.append(loss)
        self._epoch, self._left = epoch, seconds_left
        self._bar.update(self._task, completed=share, description=self._status(state))
        if self._line_at is None:
            self._line_at = state.seconds + self.LINE_SECONDS / 6
        if not self._has_bar and state.seconds >= self._line_at:
            self._line(state, "")

    def evaluated(self, state: State, scores: dict[str, float], *, is_best: bool) -> None:
        figures = "".join(f"  {name} {100 * score:.2f}" for name, score in scores.items())
        self._line(state, figures + "  (best)" * is_best)

    def _line(self, state: State, figures: str) -> None:
        loss = f"  loss {fmean(self._losses):.3f}" if self._losses else ""
        self.say(f"{clock(state.seconds):>7}  {self._status(state)}{loss}{figures}")
        self._losses.clear()
        self._line_at = state.seconds + self.LINE_SECONDS

    def _status(self, state: State) -> str:
        speed = state.words / state.stepping_seconds
        return f"step {state.step:,}  epoch {self._epoch}  {speed:,.0f} tokens/s  {clock(self._left)} left"


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
