"""What `annotate` is asked to do, as plain data that can travel to a worker."""

from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    """model: None marks the dictionaries' terms and nothing else. labels: as typed, with commas."""

    model: str | None
    encoder: str | None = None
    precision: str | None = None
    gpu_id: int = -1
    dictionaries: tuple[Path, ...] = ()
    overwrite: bool = False
    labels: str | None = None
    min_score: float = 0.0


def pipeline_folder(name: str) -> Path | None:
    """Where the files of a saved or installed pipeline are. This imports neither it nor spaCy."""
    if Path(name, "config.cfg").is_file():
        return Path(name)
    spec = find_spec(name) if name.isidentifier() else None
    configs = sorted(Path(spec.origin).parent.rglob("config.cfg")) if spec and spec.origin else []
    return configs[0].parent if configs else None
