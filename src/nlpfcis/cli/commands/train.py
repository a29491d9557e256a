"""`nlpfcis train`."""

import re
import time
import warnings
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...corpus.errors import CorpusError, CorpusWarning
from ..options import Columns, Encoding, GpuId, Output, split_names

if TYPE_CHECKING:
    from ...training.source import Source


def train(
    output: Output,
    data: Annotated[
        list[Path] | None, typer.Argument(metavar="TRAIN...", help="Labelled files or folders.")
    ] = None,
    dev: Annotated[
        list[Path] | None,
        typer.Option("--dev", metavar="DEV", help="Labelled data to score on. It is not trained on."),
    ] = None,
    component: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME...",
            help="mrc_ner, radical_ner, entity_coref, doc_relations, or spaCy's ner, spancat, tagger, "
            "morphologizer, trainable_lemmatizer, parser, senter, textcat or textcat_multilabel.",
        ),
    ] = None,
    datasets: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A MaChAmp dataset configuration: any number of datasets and tasks."
        ),
    ] = None,
    smoothing: Annotated[
        float | None,
        typer.Option(
            metavar="ALPHA",
            help="With --datasets, a share p becomes p^ALPHA: 1 keeps the sizes, 0 evens them.",
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="A model on the hub, or a folder. By default one for the language."
        ),
    ] = None,
    lang: Annotated[
        str | None, typer.Option(metavar="CODE", help="The language. By default zh or en, by the script.")
    ] = None,
    dictionary: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A term list for radical_ner or mrc_ner. May be repeated."),
    ] = None,
    questions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="YAML or JSON with mrc_ner's question for each label.")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(metavar="N", help="Fit the whole command into this much wall time.")
    ] = None,
    steps: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Train for this many steps, reproducibly.")
    ] = None,
    source: Annotated[
        str | None, typer.Option("--from", metavar="PIPELINE", help="Fine-tune this pipeline.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a setting of the config. May be repeated."),
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue the run in DIR.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the run in DIR.")] = False,
    gpu_id: GpuId = -1,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
) -> None:
    """Train a pipeline on labelled files, and leave it in DIR/model-best."""
    started = time.monotonic()
    from ...batch.loading import use_gpu
    from ...encoder.pretrained import local_copy
    from ...training.config import build_config
    from ...training.datasets.config import build_datasets_config
    from ...training.folder import RunFolder
    from ...training.overrides import with_overrides
    from ...training.request import Request
    from ...training.run import run_config
    from ..score_table import format_scores
    from ..terminal import Terminal
    from ..training_log import TrainingLog, clock

    with Terminal("Trained", output), TrainingLog() as log, local_copy(encoder):
        if minutes is not None and (steps or not 0 < minutes < float("inf")):
            raise CorpusError("Give either --minutes or --steps, as a number above 0.")
        if (smoothing is not None and not datasets) or (source and datasets):
            raise CorpusError("--smoothing goes only with --datasets, and --from only without it.")
        folder = RunFolder(output, resume=resume, overwrite=overwrite)
        files, components = _files_and_components(data or [], component or [])
        folder.check_apart_from([*files, *(dev or []), *(dictionary or [])], source)
        if gpu_id >= 0:
            use_gpu(gpu_id)
        request = partial(
            Request,
            train=files,
            dev=dev or [],
            components=components,
            encoder=encoder,
            lang=lang,
            dictionaries=dictionary or [],
            questions=questions,
            steps=steps,
            source=_load(source) if source else None,
            encoding=encoding,
            columns=split_names(columns),
        )
        if datasets:
            config = build_datasets_config(
                datasets,
                log.say,
                smoothing=1.0 if smoothing is None else smoothing,
                encoder=encoder,
                lang=lang,
                steps=steps,
                encoding=encoding,
                request=request()
                if files or dev or components or dictionary or questions or columns
                else None,
            )
        else:
            config = build_config(request(), log.say)
        config = with_overrides(config, settings or [])
        # The files are read again, and have had their notes.
        for path in (*files, *(dev or [])):
            warnings.filterwarnings("ignore", re.escape(str(path.resolve())), CorpusWarning)
        log.announce(config, minutes, is_default=not (minutes or steps))
        state = run_config(config, folder, log, minutes=minutes, started=started)
    print(f"\n{format_scores(state.best_scores, config['training']['score_weights'])}\n")
    print(
        f"Trained for {state.step:,} steps in {clock(state.seconds)}. These dev scores are those of "
        f"step {state.best_step:,}, which is in {folder.best}."
    )


def _files_and_components(arguments: list[Path], options: list[str]) -> tuple[list[Path], list[str]]:
    """An option takes one value, so in `--component a b` the second arrives among the files."""
    from ...training.components import KINDS

    def is_name(place: int, path: Path) -> bool:
        if not (options and str(path).isidentifier()):
            return False
        signs = (place > 0, not path.exists())
        # An unknown name is a mistyped component only if it can be nothing else.
        return any(signs) if str(path) in KINDS else all(signs)

    named = [path for place, path in enumerate(arguments) if is_name(place, path)]
    names = [name for option in options for name in option.replace(",", " ").split()]
    return [path for path in arguments if path not in named], names + list(map(str, named))


def _load(name: str) -> "Source":
    from ...batch.loading import load_pipeline
    from ...training.source import Source

    is_folder = Path(name, "config.cfg").is_file()
    return Source(str(Path(name).resolve()) if is_folder else name, load_pipeline(name))
