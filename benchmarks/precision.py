"""What each precision does to a pipeline's scores, and how much of that could be chance."""

import warnings
from pathlib import Path
from statistics import pstdev

import typer
from spacy.training import Example
from timing import native_precisions

from nlpfcis.batch.loading import load_pipeline
from nlpfcis.corpus.errors import CorpusWarning
from nlpfcis.files.inputs import find_inputs
from nlpfcis.files.reading import read_records
from nlpfcis.files.splitter import Splitters
from nlpfcis.training import evaluation

MEASURES = ("mentions_f", "coref_f", "relations_f", "sents_f", "pos_acc", "lemma_acc")
FOLDS = 10


def main(corpus: Path, pipeline: str = "nlpfcis", given: str = "sentences", gpu_id: int = -1) -> None:
    """Prints fp32's scores, then each other precision's gain and the jackknife's standard error of it."""
    warnings.simplefilter("ignore", CorpusWarning)
    records = [record for item in find_inputs([corpus], Splitters()) for record in read_records(item)]
    layers = [] if given == "tokens" else list(dict.fromkeys(["sentences", given]))
    scores = {}
    for precision in native_precisions(gpu_id):
        nlp = load_pipeline(pipeline, precision=precision, gpu_id=gpu_id)
        examples = list(evaluation.predict(nlp, records, layers))
        evaluation.choose_labels(examples, evaluation.known_in(records, []), only_known=True)
        scores[precision] = [evaluation.score(own, layers, None) for own in with_folds_left_out(examples)]
    exact = scores.pop("fp32")
    print(f"\n{corpus.name}, given {given}\n  {'':14}{'fp32':>6}" + "".join(f"{name:>16}" for name in scores))
    for measure in filter(exact[0].__contains__, MEASURES):
        row = f"  {measure:14}{100 * exact[0][measure]:6.2f}"
        for own in scores.values():
            gain, *others = (
                100 * (ours[measure] - theirs[measure]) for ours, theirs in zip(own, exact, strict=True)
            )
            row += f"{gain:+9.2f} ± {pstdev(others) * (FOLDS - 1) ** 0.5:.2f}"
        print(row, flush=True)


def with_folds_left_out(examples: list[Example]) -> list[list[Example]]:
    """All of them first."""
    return [[own for at, own in enumerate(examples) if at % FOLDS != fold] for fold in (None, *range(FOLDS))]


if __name__ == "__main__":
    typer.run(main)
