"""`nlpfcis evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from ...corpus.errors import CorpusError
from ..options import Columns, Encoding, GpuId, LocalEncoder, Precision, split_names

_GIVEN = ("tokens", "sentences", "lemmas", "pos", "mentions", "entities")


def evaluate(
    gold: Annotated[
        list[Path], typer.Argument(metavar="GOLD...", help="Labelled files or folders.", show_default=False)
    ],
    model: Annotated[str | None, typer.Option(metavar="NAME_OR_PATH", help="The pipeline to score.")] = None,
    predicted: Annotated[
        list[Path] | None, typer.Option(metavar="INPUT", help="Score the predictions in these files instead.")
    ] = None,
    given: Annotated[
        str,
        typer.Option(
            metavar="A,B",
            help="Gold layers to take as given, beside tokens and sentences: entities (with coreference), "
            "mentions, lemmas or pos. `tokens` withholds the sentences.",
        ),
    ] = "sentences",
    dataset: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For a model trained with --datasets: whose columns GOLD has."),
    ] = None,
    train: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="The training data, for Ign F1. May be repeated."),
    ] = None,
    known_labels: Annotated[
        bool, typer.Option("--known-labels", help="Score only the labels that GOLD or --train uses.")
    ] = False,
    errors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each miss and false hit to a .tsv or .csv.")
    ] = None,
    json_path: Annotated[
        Path | None, typer.Option("--json", metavar="FILE", help="Write the scores as JSON too.")
    ] = None,
    encoder: LocalEncoder = None,
    precision: Precision = None,
    gpu_id: GpuId = -1,
    encoding: Encoding = "utf-8",
    columns: Columns = None,
) -> None:
    """Score a pipeline, or predictions in files, label by label."""
    import spacy
    from rich.console import Console
    from rich.progress import track

    from ...batch.loading import load_pipeline
    from ...corpus.target import Target
    from ...files.inputs import find_inputs
    from ...files.reading import read_records
    from ...files.splitter import Splitters
    from ...training import evaluation
    from ...training.corpus import mark_trained
    from ...training.datasets.predicting import score_files
    from ...training.mistakes import check_table_name, write_mistakes
    from ..score_table import MEASURES, format_scores
    from ..terminal import Terminal

    with Terminal("Scored", Path()):
        if bool(model) == bool(predicted):
            raise CorpusError("Give either --model NAME_OR_PATH or --predicted INPUT.")
        layers = _given_layers(given)
        splitters = Splitters()
        inputs = [
            find_inputs(paths or [], splitters, encoding=encoding, columns=split_names(columns))
            for paths in (gold, predicted, train)
        ]
        sources = {path.resolve() for items in inputs for item in items for path in item.paths()}
        if errors:
            check_table_name(errors)
        for path in filter(None, (errors, json_path)):
            if path.resolve() in sources or path.is_dir():
                raise CorpusError("this is an input or a folder. Write somewhere else.", path)
        splitters.nlp = nlp = (
            load_pipeline(model, encoder, precision=precision, gpu_id=gpu_id) if model else None
        )
        if dataset and not nlp:
            raise CorpusError("--dataset needs a --model that was trained with --datasets.")
        # These options are about entities and relations, which a dataset's columns do not hold.
        is_plain = not (errors or train or known_labels or layers != ["sentences"])
        if dataset and not is_plain:
            raise CorpusError("--given, --train, --known-labels and --errors do not apply with --dataset.")
        if nlp and is_plain and (scores := score_files(nlp, [item.source for item in inputs[0]], dataset)):
            print(format_scores(scores, nlp.config["training"]["score_weights"]))
            _write_json(scores, json_path)
            return
        records, found, training = ([r for item in items for r in read_records(item)] for items in inputs)
        evaluation.check_gold(records, layers, ", ".join(map(str, gold)))

        vocab = (nlp or spacy.blank("xx")).vocab
        stream = (
            evaluation.predict(nlp, records, layers)
            if nlp
            else evaluation.pair(records, found, vocab, layers)
        )
        console = Console(stderr=True)
        examples = list(
            track(
                stream,
                "Scoring",
                len(records),
                console=console,
                transient=True,
                disable=not console.is_terminal,
            )
        )
        evaluation.choose_labels(examples, evaluation.known_in(records, training), only_known=known_labels)
        if train:
            evaluation.check_training(records, training)
            mark_trained(examples, training, vocab)
        scores = evaluation.score(examples, layers, nlp)
        weights = nlp.config["training"]["score_weights"] if nlp else {}
        if not (table := format_scores(scores, weights | dict.fromkeys(MEASURES, 1.0))):
            raise CorpusError(
                "There is nothing to score: the predictions have no layer that the gold data has. A pipeline "
                "without a mention component needs --given entities or --given mentions."
            )
        print(f"{len(records):,} documents, given {', '.join(['tokens', *layers])}.\n\n{table}")
        if errors:
            with Target(errors) as target:
                rows = write_mistakes(examples, evaluation.scored_layers(examples, layers), target)
            print(f"\n{rows:,} misses and false hits are in {errors}.")
        _write_json(scores, json_path)


def _write_json(scores: dict[str, Any], path: Path | None) -> None:
    from ...corpus.target import Target

    if path:
        with Target(path) as target:
            json.dump(scores, target.open(path), ensure_ascii=False, indent=1)


def _given_layers(given: str) -> list[Any]:
    names = given.lower().replace(",", " ").split()
    if unknown := [name for name in names if name not in _GIVEN]:
        raise CorpusError(f"--given takes {', '.join(_GIVEN)}, not {unknown[0]!r}.")
    if "tokens" not in names:
        names.append("sentences")
    return [name for name in _GIVEN[1:] if name in names]
