"""Which input goes to which output."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ..corpus.errors import CorpusError
from ..corpus.source import companion, stem
from ..files.formats import WRITABLE
from ..files.inputs import Input
from .digests import combine, digest
from .settings import Recipe

# About how much of a file one token takes.
TOKEN_BYTES = {"text": 6, "tsv": 30, "conllu": 60, "bio": 9, "bioes": 9, "xlsx": 20, "parquet": 3}


class Job(NamedTuple):
    input: Input
    output: Path
    # The input's own file, and those that are read along with it.
    files: list[Path]
    # The inputs, resolved, that lie where this output's files might go.
    protected: Collection[Path]
    # A guess at the work, in tokens.
    weight: int
    # The digests of the files that an earlier run wrote for this output.
    known: Collection[str] = ()

    def stamp(self, recipe: Recipe) -> str:
        """Changes with anything that the output depends on."""
        source = self.input.source
        contents = [(path.name, digest(path)) for path in self.files]
        return combine(recipe.stamp, self.input.format, source.encoding, source.columns, contents)


def plan(inputs: list[Input], folder: Path, format: str, others: Iterable[Input] = ()) -> list[Job]:
    """others: inputs that are not to be read, and must not be replaced either."""
    files = [item.paths() for item in inputs]
    resolve = cache(Path.resolve)
    # Every file of an output has the same name up to the first dot, or lies in a folder that has.
    nearby: defaultdict[tuple[Path, str], set[Path]] = defaultdict(set)

    def place(path: Path) -> tuple[Path, str]:
        return resolve(path.parent), path.name.partition(".")[0].casefold()

    for path in chain(*files, *(item.paths() for item in others)):
        real = path.resolve() if path.is_symlink() else resolve(path.parent) / path.name
        for key in (place(path), place(real), place(resolve(real.parent))):
            nearby[key].add(real)
    return [
        Job(item, output, own, nearby.get(place(output), ()), _weight(item))
        for item, own, output in zip(inputs, files, _outputs(inputs, folder, format), strict=True)
    ]


def _weight(item: Input) -> int:
    path = item.source.path
    size = path.stat().st_size * (4 if path.suffix.lower() == ".gz" else 1)
    return size // TOKEN_BYTES.get(item.format or "", TOKEN_BYTES["text"]) + 1


def _outputs(inputs: list[Input], folder: Path, format: str) -> list[Path]:
    """`a.x` becomes `folder/a.<suffix>`, and folders keep their shape. Names that clash grow longer."""
    if folder.exists() and not folder.is_dir():
        raise CorpusError("the output must be a folder, but this is a file.", folder)
    if not inputs:
        return []
    common = os.path.commonpath({os.path.abspath(item.source.path.parent) for item in inputs})  # noqa: PTH100

    @cache
    def inside(parent: Path, top: Path | str | None) -> Path:
        return folder / os.path.relpath(parent, top) if top else folder

    def name(item: Input, level: int) -> Path:
        """Odd levels keep the old suffix, and the last two the folders below what all inputs share."""
        path = item.source.path
        parent = inside(path.parent, item.folder if level < 2 else common)
        return parent / f"{path.name if level % 2 else stem(path)}{WRITABLE[format]}"

    outputs = [name(item, 0) for item in inputs]
    clashing = _clashing(outputs)
    # Each input that clashes takes the first longer name that sets it apart from all the others.
    for level in (1, 2, 3):
        if not clashing:
            return outputs
        trial = [
            name(inputs[index], level) if index in clashing else path for index, path in enumerate(outputs)
        ]
        still = _clashing(trial)
        for index in clashing - still:
            outputs[index] = trial[index]
        clashing &= still
    if clashing := _clashing(outputs):
        raise CorpusError(
            "its output would be that of another input. Rename one.", inputs[min(clashing)].source.path
        )
    return outputs


def _clashing(outputs: list[Path]) -> set[int]:
    """Some file systems ignore letter case."""
    claims = [
        [str(path).casefold() for path in (own, companion(own, "entities"), companion(own, "relations"))]
        for own in outputs
    ]
    counts = Counter(claim for own in claims for claim in own)
    return {index for index, own in enumerate(claims) if any(counts[claim] > 1 for claim in own)}
