"""The settings of a dataset and of a task, as MaChAmp names them."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from ...components.tasks import TASKS
from ...components.tasks.token_task import TokenTask
from ..components import KINDS

# As a dataset's dataset_embed_idx: its name. As a task's column_idx in a token-level file: a comment.
NO_COLUMN = -1


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, given: Any) -> Any:
        known = [*cls.model_fields, *["validation_data_path"] * ("dev_data_path" in cls.model_fields)]
        for key in given if isinstance(given, Mapping) else ():
            if key not in known:
                raise ValueError(f"unknown key {key!r}. {_choices(key, known)}")
        return given


class Task(_Section):
    task_type: str
    column_idx: int | None = None
    loss_weight: float | None = Field(None, ge=0)
    metric: str | None = None
    threshold: float | None = Field(None, ge=0, le=1)

    @property
    def is_token_level(self) -> bool:
        return self.task_type in TASKS and issubclass(TASKS[self.task_type], TokenTask)

    @property
    def settings(self) -> dict[str, Any]:
        """Those of its component that are given."""
        return self.model_dump(include={"loss_weight", "metric", "threshold"}, exclude_none=True)

    @property
    def columns(self) -> list[int]:
        """A dependency has its head, and then its label."""
        if self.column_idx is None or self.task_type == "mlm":
            return []
        return [self.column_idx, *[self.column_idx + 1] * (self.task_type == "dependency")]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.task_type not in TASKS | KINDS:
            raise ValueError(
                f"unknown task_type {self.task_type!r}. {_choices(self.task_type, [*TASKS, *KINDS])}"
            )
        if self.task_type in KINDS:
            if self.column_idx is not None or self.metric:
                raise ValueError(f"{self.task_type} reads a corpus, and takes no column_idx or metric.")
            return self
        if self.column_idx is None and self.task_type != "mlm":
            raise ValueError("column_idx is missing.")
        if self.is_token_level and self.columns[0] < 0:
            raise ValueError(f"{self.task_type} needs a column_idx of 0 or more.")
        if self.threshold is not None and self.task_type != "multiseq":
            raise ValueError(f"threshold is for multiseq, not for {self.task_type}.")
        self.metric = self.metric and TASKS[self.task_type].choose_metric(self.metric)
        return self


class Dataset(_Section):
    train_data_path: str
    dev_data_path: str | None = Field(
        None, validation_alias=AliasChoices("dev_data_path", "validation_data_path")
    )
    word_idx: int | None = Field(None, ge=0)
    sent_idxs: list[int] | None = Field(None, min_length=1)
    skip_first_line: bool = False
    max_sents: int | None = Field(None, ge=-1)
    dataset_embed_idx: int | None = Field(None, ge=NO_COLUMN)
    tasks: dict[str, Task] = Field(min_length=1)

    @property
    def is_corpus(self) -> bool:
        """Whether it is for components, such as `mrc_ner`, that read any of our formats."""
        return any(task.task_type in KINDS for task in self.tasks.values())

    @property
    def input_columns(self) -> list[int]:
        """None, where the whole line is the text."""
        return self.sent_idxs or ([] if self.word_idx is None else [self.word_idx])

    def is_in_comment(self, task: Task) -> bool:
        return self.word_idx is not None and task.columns == [NO_COLUMN]

    @field_validator("sent_idxs", mode="before")
    @classmethod
    def _one_or_several(cls, given: Any) -> Any:
        return [given] if isinstance(given, int) else given

    @field_validator("tasks")
    @classmethod
    def _name_tasks(cls, tasks: dict[str, Task]) -> dict[str, Task]:
        named = _with_plain_names(tasks)
        for name in named.keys() & {"encoder", "sentencizer"}:
            raise ValueError(f"the pipeline has a component named {name!r} already. Rename the task.")
        return named

    @model_validator(mode="after")
    def _check(self) -> Self:
        types = {task.task_type for task in self.tasks.values()}
        if self.is_corpus:
            if types & TASKS.keys() or self.model_fields_set - {
                "train_data_path",
                "dev_data_path",
                "max_sents",
                "tasks",
            }:
                raise ValueError(
                    f"{min(types & KINDS.keys())} reads a corpus, not columns. Give it a dataset of its own, "
                    "with only the two paths, max_sents and tasks."
                )
            if not self.dev_data_path:
                raise ValueError("dev_data_path is missing.")
            return self
        if self.word_idx is not None and self.sent_idxs:
            raise ValueError("give word_idx or sent_idxs, not both.")
        if not self.input_columns and types != {"mlm"}:
            raise ValueError("give word_idx for a file with a token a line, or sent_idxs for a text a line.")
        for name, task in self.tasks.items():
            if task.is_token_level and self.word_idx is None:
                raise ValueError(f"the task {name!r} labels tokens, so it needs word_idx, not sent_idxs.")
            if shared := set(task.columns).intersection(self.input_columns):
                raise ValueError(
                    f"the task {name!r} has its labels in column {min(shared)}, which is the input."
                )
        return self


def parse_datasets(sections: Any) -> dict[str, Dataset]:
    if not isinstance(sections, Mapping) or not sections:
        raise ValueError('it names no dataset. It should begin like {"NAME": {"train_data_path": ...')
    datasets = {}
    for name, section in _with_plain_names(sections).items():
        if not isinstance(section, Mapping):
            raise ValueError(f"{name!r} should be a dataset's name, with its settings in braces.")
        if {"dev_data_path", "validation_data_path"} <= section.keys():
            raise ValueError(f"{name}: give dev_data_path or validation_data_path, not both.")
        try:
            datasets[name] = Dataset.model_validate(section)
        except ValidationError as error:
            first = error.errors()[0]
            cause = (
                "this is missing"
                if first["type"] == "missing"
                else first["msg"].removeprefix("Value error, ")
            )
            raise ValueError(
                f"{'.'.join(map(str, [name, *first['loc']]))}: {cause.removesuffix('.')}."
            ) from None
    return datasets


def plain_name(name: str) -> str:
    """As a section of a spaCy config can be named."""
    return re.sub(r"[^\w-]", "_", name) or "_"


def _with_plain_names(sections: Mapping[str, Any]) -> dict[str, Any]:
    return without_repeats([(plain_name(name), section) for name, section in sections.items()])


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"{key!r} comes twice in one section. Remove or rename one.")
        found[key] = value
    return found


def _choices(given: str, known: list[str]) -> str:
    close = get_close_matches(given.lower(), known, n=1)
    return f"{f'Did you mean {close[0]}? ' if close else ''}Choose from {', '.join(known)}."
