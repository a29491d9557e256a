"""Score a pipeline on the ready-made pipeline's dev sets."""

import json
from pathlib import Path

import spacy
import typer

from nlpfcis.training.corpus import create_corpus

# What the pipeline is given along with tokens and sentences, and the scores that tell something then.
SETTINGS = {
    "nothing": ("mentions", "relations"),
    "mentions": ("coref",),
    "entities": ("relations", "evidence"),
}


def main(model: str, corpus: Path, output: Path) -> None:
    nlp = spacy.load(model)
    results = {}
    print(f"{'corpus':10}{'given':10}{'measure':11}{'P':>6}{'R':>6}{'F1':>6}")
    for name in ("redocred", "scierc"):
        for given, measures in SETTINGS.items():
            layers = ["sentences"] if given == "nothing" else ["sentences", given]
            scores = nlp.evaluate(create_corpus(corpus / f"{name}-dev.tsv", layers)(nlp))
            results[f"{name}, {given} given"] = scores
            for measure in measures:
                figures = "".join(f"{100 * scores[f'{measure}_{key}']:6.1f}" for key in "prf")
                print(f"{name:10}{given:10}{measure:11}{figures}")
    output.write_text(json.dumps(results, indent=1), "utf-8")


if __name__ == "__main__":
    typer.run(main)
