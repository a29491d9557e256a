"""Chart the accuracy of trained entity pipelines against their speed. It needs matplotlib."""

import time
from pathlib import Path

import typer
from matplotlib.figure import Figure

from nlpfcis.batch.loading import load_pipeline
from nlpfcis.components.scorers import score_mentions
from nlpfcis.training.corpus import create_corpus


def main(corpus: Path, output: Path, pipelines: list[str]) -> None:
    """Each of PIPELINES is NAME=PATH, or NAME=PATH=PRECISION."""
    figure = Figure(figsize=(6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, path, *precision in (pipeline.split("=") for pipeline in pipelines):
        nlp = load_pipeline(path, precision=precision[0] if precision else None)
        examples = list(create_corpus(corpus)(nlp))
        nlp(examples[0].text)
        start = time.perf_counter()
        docs = list(nlp.pipe(example.predicted for example in examples))
        speed = sum(map(len, docs)) / (time.perf_counter() - start)
        score = 100 * score_mentions(examples)["mentions_f"]
        print(f"  {name:44}{speed:12,.0f} words/s  F1 {score:.2f}", flush=True)
        axes.scatter(speed, score, s=60, marker="o" if "encoder" in nlp.pipe_names else "s", label=name)
    axes.legend(loc="upper left")
    axes.margins(0.2)
    axes.set(xlim=(0, None), xlabel="tokens a second", ylabel="F1")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(output, dpi=110)


if __name__ == "__main__":
    typer.run(main)
