"""Which input goes to which output."""

import os
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from ..corpus.errors import CorpusError
from ..corpus.source import companion, stem
from ..files.formats import WRITABLE
from ..files.inputs import Input


class Job(NamedTuple):
    input: Input
    output: Path


def plan(inputs: list[Input], folder: Path, format: str) -> list[Job]:
    """`a.x` becomes `folder/a.<suffix>`, and folders keep their shape. Names that clash grow longer."""
    if folder.exists() and not folder.is_dir():
        raise CorpusError("the output must be a folder, but this is a file.", folder)
    paths = [Path(os.path.abspath(item.source.path)) for item in inputs]  # noqa: PTH100
    common = Path(os.path.commonpath([path.parent for path in paths])) if paths else folder
    choices = []
    for item, path in zip(inputs, paths, strict=True):
        below = item.source.path.parent.relative_to(item.folder) if item.folder else Path()
        whole = path.parent.relative_to(common)
        names = (below / stem(path), below / path.name, whole / stem(path), whole / path.name)
        choices.append([folder / f"{name}{WRITABLE[format]}" for name in names])
    outputs = [own[0] for own in choices]
    clashing = _clashing(outputs)
    # Each input that clashes takes the first longer name that sets it apart from all the others.
    for level in (1, 2, 3):
        trial = [choices[index][level] if index in clashing else path for index, path in enumerate(outputs)]
        still = _clashing(trial)
        for index in clashing - still:
            outputs[index] = trial[index]
        clashing &= still
    if clashing := _clashing(outputs):
        raise CorpusError(
            "its output would be that of another input. Rename one.", inputs[min(clashing)].source.path
        )
    return list(map(Job, inputs, outputs))


def _clashing(outputs: list[Path]) -> set[int]:
    """Some file systems ignore letter case."""
    claims = [
        [str(path).casefold() for path in (own, companion(own, "entities"), companion(own, "relations"))]
        for own in outputs
    ]
    counts = Counter(claim for own in claims for claim in own)
    return {index for index, own in enumerate(claims) if any(counts[claim] > 1 for claim in own)}
