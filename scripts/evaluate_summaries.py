"""Score pipelines that have a code_summarizer, and the baselines, as a Markdown table for each corpus.

python scripts/evaluate_summaries.py CORPUS... [--model PATH]... [--beams N]... [--baselines FOLDER]
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import spacy
from code_baselines import Writer, best_sentence, in_sentence, nearest_by_tfidf
from spacy.util import minibatch

from nlpfcis.components.code_summarizer.corpus import read_pairs
from nlpfcis.components.code_summarizer.files import BATCH, find_summarizer
from nlpfcis.components.code_summarizer.scorer import mean_rouge_l, score_summaries
from nlpfcis.components.code_summarizer.words import comment_words
from nlpfcis.components.overlap import corpus_bleu
from nlpfcis.corpus.functions import find_functions


def baselines(folder: Path) -> Iterator[tuple[str, Writer]]:
    tuning = list(read_pairs(folder / "tuning.jsonl"))
    for name, score in (
        ("BLEU", lambda *texts: corpus_bleu(*texts, lowercase=True)),
        ("ROUGE-L", mean_rouge_l),
    ):
        sentence = best_sentence(tuning, score)
        yield f"`{sentence}`, best for {name}", in_sentence(sentence)
    yield "nearest by TF-IDF", nearest_by_tfidf(list(read_pairs(folder / "train.jsonl")))


def with_model(path: str, beams: int) -> Writer:
    summarizer = find_summarizer(spacy.load(path), path)
    summarizer.beams = beams
    return lambda codes: [
        summary.text if summary else ""
        for batch in minibatch(codes, BATCH)
        for summary in summarizer.summarize(batch)
    ]


def meteor(outputs: Sequence[str], references: Sequence[str]) -> float:
    from nltk.translate.meteor_score import single_meteor_score

    return fmean(map(single_meteor_score, map(comment_words, references), map(comment_words, outputs)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--model", action="append", default=[])
    parser.add_argument("--beams", type=int, action="append")
    parser.add_argument("--baselines", type=Path, help="the folder with train.jsonl and tuning.jsonl")
    parser.add_argument("--meteor", action="store_true", help="needs nltk and its wordnet data")
    parser.add_argument("--show", type=int, default=0, help="print this many of the last row's outputs")
    arguments = parser.parse_args()

    writers = dict(baselines(arguments.baselines)) if arguments.baselines else {}
    for path in arguments.model:
        writers |= {f"{path}, {beams} beams": with_model(path, beams) for beams in arguments.beams or [1]}
    for corpus in arguments.corpora:
        codes, references = zip(*read_pairs(corpus), strict=True)
        print(f"\n| {corpus.name}, {len(codes):,} functions | BLEU | sentence BLEU | ROUGE-L | METEOR |")
        print("|---" * 5 + "|")
        outputs: list[str] = []
        for name, write in writers.items():
            outputs = write(codes)
            scores = [f"{100 * score:.2f}" for score in score_summaries(outputs, references).values()]
            last = f"{100 * meteor(outputs, references):.2f}" if arguments.meteor else ""
            print("|", " | ".join([name, *scores, last]), "|", flush=True)
        for index in random.Random(0).sample(range(len(outputs)), min(arguments.show, len(outputs))):
            print(f"| `{next(find_functions(codes[index])).name}` | {outputs[index]} |")


if __name__ == "__main__":
    main()
