"""The files that some paths stand for."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..corpus.detect import detect
from ..corpus.errors import CorpusError, warn
from ..corpus.formats.edinburgh import docstring_files
from ..corpus.source import Source, companion
from .formats import check_readable
from .splitter import Splitters

_ABOUT_THE_CORPUS = re.compile(r"(?i)(readme|licen[cs]e|copying)(\.\w+)?|\w+\.conf")


@dataclass
class Input:
    source: Source
    format: str | None = None
    # The folder that the user named, if the file was found in one.
    folder: Path | None = None

    def paths(self) -> list[Path]:
        """The file, and those beside it that are read along with it."""
        path = self.source.path
        pair = [path.with_suffix(".txt"), path.with_suffix(".ann")] if path.suffix in (".txt", ".ann") else []
        tables = [companion(path, "entities"), companion(path, "relations")]
        docstrings = docstring_files(path)
        if not (
            beside := [other for other in (*pair, *tables, *docstrings) if other != path and other.is_file()]
        ):
            return [path]
        try:
            format = self.format or detect(self.source)
        except CorpusError:
            # Reading the file will say what is wrong with it.
            return [path, *beside]
        wanted = {"brat": pair, "tsv": tables, "parquet": tables, "edinburgh": docstrings}.get(format, [])
        return [path, *(other for other in beside if other in wanted)]


def find_inputs(
    paths: Iterable[str | Path],
    splitters: Splitters,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    columns: Sequence[str] | None = None,
    outside: Path | None = None,
) -> list[Input]:
    """Each file once, in order. `outside` is a folder of outputs, not to be taken for inputs."""
    format = format and check_readable(format)
    try:
        codecs.lookup(encoding)
        "".encode(encoding)
    except LookupError:
        raise CorpusError(f"There is no encoding named {encoding!r}. Try utf-8, cp1252 or gb18030.") from None
    if columns is not None and "token" not in (name.strip().lower() for name in columns):
        raise CorpusError(f"One of the columns must be named token, but they are {', '.join(columns)}.")
    found: dict[Path, Input] = {}
    for path in map(Path, paths):
        if not (path.is_dir() or path.is_file()):
            raise CorpusError(
                "this is not a file or folder." if path.exists() else "no such file or folder.", path
            )
        files = list(_files_in(path, outside, format)) if path.is_dir() else [path]
        if not files:
            raise CorpusError("this folder holds no corpus files.", path)
        for file in files:
            source = Source(file, encoding, splitters, columns)
            found.setdefault(file.resolve(), Input(source, format, path if path.is_dir() else None))
    taken: set[Path] = set()
    # A table's name is shorter than its companions', so it claims them before they are reached.
    for key in sorted(found, key=lambda path: len(path.name)):
        if key not in taken:
            taken.update(path.resolve() for path in found[key].paths()[1:])
    return [item for key, item in found.items() if key not in taken]


def _files_in(folder: Path, outside: Path | None, format: str | None) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$", "__pycache__")):
            continue
        if path.is_dir():
            # A link back up would never end.
            is_loop = path.is_symlink() and any(path.samefile(above) for above in path.absolute().parents)
            if not is_loop and not (outside and path.resolve() == outside.resolve()):
                yield from _files_in(path, outside, format)
        elif format == "python":
            if path.suffix.lower() == ".py":
                yield path
        elif _ABOUT_THE_CORPUS.fullmatch(path.name):
            warn(path, "passed over, as it is about the corpus.")
        else:
            yield path
