"""What a command is asked to do, as plain data that can travel to a worker."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from .digests import combine, digest, own_code


@dataclass(frozen=True)
class Settings:
    """Those of `annotate`. Without a model only terms are marked. `labels` is as it was typed."""

    model: str | None
    encoder: str | None = None
    precision: str | None = None
    gpu_id: int = -1
    dictionaries: tuple[Path, ...] = ()
    overwrite: bool = False
    labels: str | None = None
    min_score: float = 0.0
    # The fields of the `Membership` that --dataset stands for.
    membership: tuple | None = None

    def absolute(self) -> "Settings":
        """For a worker in another working directory."""
        model, encoder = self.model, self.encoder
        return replace(
            self,
            model=str(Path(model).absolute()) if model and Path(model, "config.cfg").is_file() else model,
            encoder=str(Path(encoder).absolute()) if encoder and Path(encoder).is_dir() else encoder,
            dictionaries=tuple(path.absolute() for path in self.dictionaries),
        )

    def stamp(self) -> str:
        """Follows the content of the files that these name, not where they are."""
        folder = pipeline_folder(self.model) if self.model else None
        model = digest(folder) if folder else self.model
        encoder = self.encoder and (digest(Path(self.encoder)) or self.encoder)
        return combine(
            replace(self, model=model, encoder=encoder, dictionaries=()), *map(digest, self.dictionaries)
        )


@dataclass(frozen=True)
class Recipe:
    """All but the input that decides an output. Without `settings`, files are only converted."""

    format: str
    lang: str | None
    settings: Settings | None
    code: str
    stamp: str

    @classmethod
    def make(cls, format: str, lang: str | None, settings: Settings | None) -> "Recipe":
        stamp = combine(own_code(), format, lang, settings and settings.stamp())
        return cls(format, lang, settings, own_code(), stamp)


def pipeline_folder(name: str) -> Path | None:
    """Where the files of a saved or installed pipeline are. This imports neither it nor spaCy."""
    if Path(name, "config.cfg").is_file():
        return Path(name)
    spec = find_spec(name) if name.isidentifier() else None
    configs = sorted(Path(spec.origin).parent.rglob("config.cfg")) if spec and spec.origin else []
    return configs[0].parent if configs else None
