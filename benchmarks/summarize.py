"""Functions summarized a second, from source text to `doc._.summary`.

python benchmarks/summarize.py MODEL CORPUS [--functions N]
"""

import argparse
from functools import partial
from itertools import islice
from pathlib import Path

import spacy
from timing import race

from nlpfcis.components.code_summarizer.corpus import read_pairs
from nlpfcis.components.code_summarizer.files import find_summarizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--functions", type=int, default=1000)
    arguments = parser.parse_args()
    nlp = spacy.load(arguments.model)
    codes = [code for code, _ in islice(read_pairs(arguments.corpus), arguments.functions)]

    def summarize(beams: int) -> list[str]:
        find_summarizer(nlp, arguments.model).beams = beams
        return [doc._.summary for doc in nlp.pipe(codes)]

    seconds = race({"greedy": partial(summarize, 1), "4 beams": partial(summarize, 4)}, rounds=3)
    for name, taken in seconds.items():
        print(f"{name:10}{len(codes) / taken:8,.0f} functions/s")


if __name__ == "__main__":
    main()
