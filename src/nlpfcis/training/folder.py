"""A run's output folder, in which nothing is replaced unasked or left half written."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from spacy.util import CONFIG_SECTION_ORDER
from thinc.api import Config

from ..corpus.errors import CorpusError
from .overrides import flatten

_HEADER = "# Written by `nlpfcis train`. `spacy train` accepts it too.\n\n"
# A run may be resumed with another length.
_LENGTH = ("training.max_steps", "training.eval_frequency", "training.patience")


def config_text(config: Config) -> str:
    """With each section after its parent, in spaCy's order."""

    def place(section: str) -> tuple[int, list[str]]:
        names = section.partition("\n")[0].strip("[]").split(".")
        return [*CONFIG_SECTION_ORDER, names[0]].index(names[0]), names

    sections = sorted(config.to_str(interpolate=False).split("\n\n"), key=place)
    # spaCy reads a config without interpolating it, and then leaves a doubled $ doubled.
    return "\n\n".join(sections).replace("$$", "\\u0024")


class RunFolder:
    def __init__(self, path: Path, *, resume: bool = False, overwrite: bool = False) -> None:
        self.path = path
        self.config = path / "config.cfg"
        self.checkpoint = path / "checkpoint.safetensors"
        self.best = path / "model-best"
        self.last = path / "model-last"
        # Whatever a kill leaves half written is in here, for the next run to clear away.
        self._unfinished = path / ".training.tmp"
        if resume and overwrite:
            raise CorpusError("--resume continues a run and --overwrite starts afresh. Choose one.")
        if path.exists() and not path.is_dir():
            raise CorpusError("this is a file, but the output is a folder.", path)
        self.resumes = resume and self.checkpoint.is_file()
        if not (self.resumes or overwrite):
            self._check_unused()

    def check_apart_from(self, inputs: Sequence[Path], source: str | None) -> None:
        """source: the pipeline that is fine-tuned."""
        for path in inputs:
            if self.path.resolve().is_relative_to(path.resolve()):
                raise CorpusError(f"this is inside the input {path}. Write somewhere else.", self.path)
        for path in (*inputs, *([Path(source)] if source else [])):
            if any(path.resolve().is_relative_to(model.resolve()) for model in (self.best, self.last)):
                raise CorpusError(
                    f"training into {self.path} would replace this. Write somewhere else.", path
                )

    @contextmanager
    def claimed(self, config: Config) -> Iterator[None]:
        """To be entered once the run is sure to start."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / ".training.lock").acquire(blocking=False)
        except Timeout:
            raise CorpusError("another run is training here. Stop it, or wait for it.", self.path) from None
        with lock:
            shutil.rmtree(self._unfinished, ignore_errors=True)
            if not self.resumes:
                self.checkpoint.unlink(missing_ok=True)
            with self.writing(self.config) as path:
                path.write_text(_HEADER + config_text(config) + "\n", "utf-8")
            yield

    def check_same_run(self, config: Config) -> None:
        if not self.config.is_file():
            raise CorpusError("this is missing, so the run cannot be resumed.", self.config)
        saved, asked = (
            dict(flatten(Config().from_str(text, interpolate=False)))
            for text in (self.config.read_text("utf-8"), config_text(config))
        )
        for key in saved | asked:
            if key not in _LENGTH and saved.get(key) != asked.get(key):
                raise CorpusError(
                    f"this run began with {key} = {saved.get(key)!r}, not {asked.get(key)!r}. "
                    "To resume it, repeat its command and add --resume.",
                    self.path,
                )

    @contextmanager
    def writing(self, path: Path) -> Iterator[Path]:
        """Where to write what takes the place of `path` once it is whole."""
        self._unfinished.mkdir()
        yield self._unfinished / path.name
        if path.is_dir():
            path.rename(self._unfinished / "replaced")
        (self._unfinished / path.name).replace(path)
        shutil.rmtree(self._unfinished)

    def _check_unused(self) -> None:
        remedy = "--overwrite to replace it, or choose another folder."
        if self.checkpoint.exists():
            raise CorpusError(f"this holds an earlier run. Add --resume to continue it, {remedy}", self.path)
        if self.best.exists() or self.last.exists():
            raise CorpusError(f"this holds a model, and no run to resume. Add {remedy}", self.path)
        if self.config.exists() and not self.config.read_text("utf-8", "replace").startswith(_HEADER):
            raise CorpusError(f"training would write its config here. Add {remedy}", self.config)
