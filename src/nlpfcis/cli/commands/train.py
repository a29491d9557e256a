"""`nlpfcis train`."""

import time
from pathlib import Path
from typing import Annotated

import typer

from ...corpus.errors import CorpusError
from ..options import Encoding, Output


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
    encoding: Encoding = "utf-8",
) -> None:
    """Train a pipeline on labelled files, and leave it in DIR/model-best."""
    started = time.monotonic()
    from ...training.config import Request, build_config
    from ...training.folder import RunFolder
    from ...training.overrides import with_overrides
    from ...training.run import run_config
    from ..score_table import format_scores
    from ..terminal import Terminal
    from ..training_log import TrainingLog, clock

    with Terminal("Trained", output), TrainingLog() as log:
        if minutes is not None and (steps or not 0 < minutes < float("inf")):
            raise CorpusError("Give either --minutes or --steps, as a number above 0.")
        folder = RunFolder(output, resume=resume, overwrite=overwrite)
        files, components = _files_and_components(data or [], component or [])
        request = Request(
            train=files,
            dev=dev or [],
            components=components,
            encoder=encoder,
            lang=lang,
            dictionaries=dictionary or [],
            questions=questions,
            steps=steps,
            source=source,
            encoding=encoding,
        )
        config = with_overrides(build_config(request, log.say), settings or [])
        length = f"{minutes:g} minutes" if minutes else f"{config['training']['max_steps']:,} steps"
        hint = "" if minutes or steps else " --minutes or --steps sets another length."
        log.say(
            f"Training {', '.join(config['nlp']['pipeline'])} ({config['nlp']['lang']}) for {length}.{hint}"
        )
        state = run_config(config, folder, log, minutes=minutes, started=started)
    weighted = tuple(name for name, weight in config["training"]["score_weights"].items() if weight)
    print(f"\n{format_scores(state.best_scores, weighted)}\n")
    print(
        f"Trained for {state.step:,} steps in {clock(state.seconds)}. These dev scores are those of "
        f"step {state.best_step:,}, which is in {folder.best}."
    )


def _files_and_components(arguments: list[Path], options: list[str]) -> tuple[list[Path], list[str]]:
    """An option takes one value, so in `--component a b` the second arrives among the files."""
    from ...training.components import KINDS

    named = [path for path in arguments[1:] if path.name == str(path) and path.name in KINDS]
    names = [name for option in options for name in option.replace(",", " ").split()]
    return [path for path in arguments if path not in named], names + list(map(str, named))
