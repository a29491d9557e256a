"""What `nlpfcis train` shows while it runs: a line an evaluation, and a bar or a line a minute."""

import sys
from statistics import fmean
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn
from thinc.api import Config

from ..training.budget import State
from ..training.figures import figure


class TrainingLog:
    LINE_SECONDS = 60

    def __init__(self) -> None:
        columns = BarColumn(), TaskProgressColumn(), "{task.description}"
        self._bar = Progress(
            *columns,
            console=Console(stderr=True, soft_wrap=True),
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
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

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self._has_bar:
            self._bar.stop()
        if error is KeyboardInterrupt:
            print(
                "\nStopped. The same command with --resume goes on from the last checkpoint.", file=sys.stderr
            )

    def announce(self, config: Config, minutes: float | None, *, is_default: bool) -> None:
        frozen = {"sentencizer", *config["training"]["frozen_components"]}
        names = ", ".join(name for name in config["nlp"]["pipeline"] if name not in frozen)
        if encoder := config["components"].get("encoder", {}).get("model", {}).get("name"):
            self.say(f"Language: {config['nlp']['lang']}. Encoder: {encoder}.")
        length = f"{minutes:g} minutes" if minutes else f"{config['training']['max_steps']:,} steps"
        self.say(
            f"Training {names} for {length}." + " --minutes or --steps sets another length." * is_default
        )

    def say(self, text: str) -> None:
        print(text, flush=True)

    def stepped(self, state: State, *, epoch: int, loss: float, share: float, seconds_left: float) -> None:
        self._losses.append(loss)
        self._epoch, self._left = epoch, seconds_left
        self._bar.update(
            self._task, completed=share, description=self._status(state) if share < 1 else "scoring"
        )
        if self._line_at is None:
            self._line_at = state.seconds + self.LINE_SECONDS / 6
        if not self._has_bar and share < 1 and state.seconds >= self._line_at:
            self._line(state, "")

    def evaluated(self, state: State, scores: dict[str, float], *, is_best: bool) -> None:
        figures = "".join(f"  {name} {figure(name, score)}" for name, score in scores.items())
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
