"""Running a config through spaCy's training loop, against a budget and with checkpoints."""

import sys
import time
from collections.abc import Iterable, Iterator
from itertools import count, islice, takewhile
from math import isfinite
from pathlib import Path
from typing import Any, Protocol

from spacy.schemas import ConfigSchemaTraining
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import (
    create_before_to_disk_callback,
    create_evaluation_callback,
    create_train_batches,
    train_while_improving,
)
from spacy.util import registry, resolve_dot_names
from thinc.api import Config, fix_random_seed

from ..corpus.errors import CorpusError
from .budget import State, StepBudget, TimeBudget
from .checkpoint import fingerprint, load_checkpoint, save_checkpoint
from .figures import main_scores
from .folder import RunFolder, config_text
from .optimizer import AdamW
from .overrides import describe


class Listener(Protocol):
    def say(self, text: str) -> None: ...

    def stepped(
        self, state: State, *, epoch: int, loss: float, share: float, seconds_left: float
    ) -> None: ...

    def evaluated(self, state: State, scores: dict[str, float], *, is_best: bool) -> None: ...


def run_config(
    config: Config,
    folder: RunFolder,
    listener: Listener,
    *,
    minutes: float | None = None,
    started: float | None = None,
) -> State:
    """Train, and leave the best pipeline in the folder.

    minutes: wall time since `started`, a `time.monotonic()`. It replaces the config's number of steps.
    """
    started = time.monotonic() if started is None else started
    if folder.resumes:
        folder.check_same_run(config)
    run = _Run(config, folder, listener, minutes, started)
    with folder.claimed(config):
        run.train()
    return run.state


class _Run:
    # Between checkpoints pass this many seconds at least, and this many times as long as one takes.
    CHECKPOINT_SECONDS = 10
    CHECKPOINT_RATIO = 50

    def __init__(
        self, config: Config, folder: RunFolder, listener: Listener, minutes: float | None, started: float
    ) -> None:
        self.folder, self.listener = folder, listener
        try:
            self.nlp = init_nlp(Config().from_str(config_text(config), interpolate=False))
        except CorpusError:
            raise
        except ValueError as error:
            raise CorpusError(f"Cannot set up the pipeline. {describe(error)}") from None
        whole = self.nlp.config.interpolate()
        self.settings = settings = registry.resolve(whole["training"], schema=ConfigSchemaTraining)
        self.optimizer = settings["optimizer"]
        if not isinstance(self.optimizer, AdamW):
            raise CorpusError("This needs the optimizer nlpfcis.AdamW.v1. Use `spacy train` for another.")
        self.corpus, dev_corpus = resolve_dot_names(whole, [settings["train_corpus"], settings["dev_corpus"]])
        dev = list(dev_corpus(self.nlp))
        self.score = create_evaluation_callback(self.nlp, lambda _: dev, settings["score_weights"])
        # A stream may have no end.
        self.data = fingerprint(
            [*dev, *(self.corpus(self.nlp) if settings["max_epochs"] >= 0 else ())], self.nlp
        )
        self.budget: StepBudget | TimeBudget = StepBudget(settings["max_steps"], settings["eval_frequency"])
        if minutes:
            self.budget = TimeBudget(60 * minutes, sum(map(len, dev)))
        self.state = State()
        if folder.resumes:
            self.state = load_checkpoint(folder.checkpoint, self.nlp, self.optimizer, self.data)
            listener.say(f"Resuming from step {self.state.step:,}.")
        self._origin = started - self.state.seconds
        self._checkpoint_at = 0.0

    def train(self) -> None:
        state, settings = self.state, self.settings
        if not state.step:
            state.first_step_at = self._tick()
            self._checkpoint_at = state.seconds + self.CHECKPOINT_SECONDS
        elif state.best_step == state.step:
            # The run may have been killed between its checkpoint and its best model.
            self._save(self.folder.best, state.best_scores)
        dropout = settings["dropout"]
        steps = train_while_improving(
            self.nlp,
            self.optimizer,
            self._batches(),
            # The budget decides when to score and when to stop.
            lambda: (0.0, {}),
            eval_frequency=sys.maxsize,
            patience=0,
            max_steps=0,
            dropout=islice(dropout, state.step, None) if isinstance(dropout, Iterable) else float(dropout),  # type: ignore[arg-type]
            accumulate_gradient=settings["accumulate_gradient"],
            exclude=settings["frozen_components"],
            annotating_components=settings["annotating_components"],
            before_update=settings["before_update"],
        )
        for batch, info, _ in steps:
            self._count(batch, info)
            if self.budget.share_used(state) >= 1:
                break
            if self.budget.wants_evaluation(state):
                self._evaluate()
                if 0 < settings["patience"] <= state.step - state.best_step:
                    break
            elif state.seconds >= self._checkpoint_at:
                self._checkpoint()
        if state.evaluated_step != state.step:
            self._evaluate()
        self._save(self.folder.last, state.last_scores)
        self._tick()

    def _batches(self) -> Iterator[tuple[int, list[Example]]]:
        """Each step has a seed of its own, so its number alone says where a resumed run takes up."""
        settings, state = self.settings, self.state
        batches = create_train_batches(self.nlp, self.corpus, settings["batcher"], settings["max_epochs"])
        for step in count():
            if settings["seed"] is not None:
                fix_random_seed((settings["seed"] * 1_000_003 + step) % 2**32)
            if (batch := next(batches, None)) is None or self.budget.share_used(state) >= 1:
                return
            if step >= state.step:
                self._tick()
                self.optimizer.total_steps = self.budget.total_steps(state) or self.optimizer.total_steps
                yield batch

    def _count(self, batch: list[Example], info: dict[str, Any]) -> None:
        state, before = self.state, self.state.seconds
        state.step += 1
        state.words += sum(map(len, batch))
        state.stepping_seconds += self._tick() - before
        loss = float(sum(info["losses"].values()))
        info["losses"].clear()
        if not isfinite(loss):
            raise CorpusError(
                f"The loss is {loss} at step {state.step:,}. Lower training.optimizer.learn_rate and "
                "training.optimizer.encoder_rate with --set."
            )
        share, left = min(self.budget.share_used(state), 1.0), self.budget.seconds_left(state)
        self.listener.stepped(state, epoch=info["epoch"] + 1, loss=loss, share=share, seconds_left=left)

    def _evaluate(self) -> None:
        state, before = self.state, self._tick()
        # What is frozen at the end of the pipeline has no bearing on the components that are trained.
        idle = takewhile(self.settings["frozen_components"].__contains__, reversed(self.nlp.pipe_names))
        with self.nlp.select_pipes(disable=list(idle)):
            score, scores = self.score()
        is_best = state.best_score is None or score >= state.best_score
        if is_best:
            state.best_step, state.best_score, state.best_scores = state.step, score, scores
        state.evaluated_step, state.evaluated_at, state.last_scores = state.step, before, scores
        self._checkpoint()
        if is_best:
            self._save(self.folder.best, scores)
        state.evaluation_seconds = self._tick() - before
        self.listener.evaluated(state, main_scores(scores, self.settings["score_weights"]), is_best=is_best)

    def _checkpoint(self) -> None:
        before = self._tick()
        with self.folder.writing(self.folder.checkpoint) as path:
            save_checkpoint(path, self.nlp, self.optimizer, self.state, self.data)
        taken = self._tick() - before
        self._checkpoint_at = self.state.seconds + max(self.CHECKPOINT_SECONDS, self.CHECKPOINT_RATIO * taken)

    def _save(self, destination: Path, scores: dict[str, Any]) -> None:
        self.nlp.meta["performance"] = {name: value for name, value in scores.items() if name != "speed"}
        with self.folder.writing(destination) as path:
            create_before_to_disk_callback(self.settings["before_to_disk"])(self.nlp).to_disk(path)

    def _tick(self) -> float:
        self.state.seconds = time.monotonic() - self._origin
        return self.state.seconds
