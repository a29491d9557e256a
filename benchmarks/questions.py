"""mrc_ner's fast form against one pass a question, on a corpus with many labels."""

from collections import deque
from pathlib import Path

import spacy
import typer
from timing import race, report

from nlpfcis.training import defaults
from nlpfcis.training.corpus import create_corpus

LISTENER = {"@architectures": "nlpfcis.EncoderListener.v1"}


def main(corpus: Path, documents: int = 20, rounds: int = 1) -> None:
    """CORPUS is Chinese. The questions follow the paper's shortest template. The heads are untrained."""
    rivals = {}
    for name, joint in (("one pass a question", True), ("the fast form", False)):
        nlp = rivals[name] = spacy.blank("zh", config={"nlp": {"tokenizer": defaults.TOKENIZERS["zh"]}})
        examples = list(create_corpus(corpus)(nlp))
        questions = {
            span.label_: f"找出句子中提到的{span.label_}" for e in examples for span in e.reference.ents
        }
        nlp.add_pipe("encoder", config={"model": {"name": defaults.ENCODERS["zh"]}})
        nlp.add_pipe(
            "mrc_ner", config={"questions": questions, "model": {"tok2vec": LISTENER, "joint": joint}}
        )
        nlp.initialize(examples.copy)
    docs = [example.reference for example in examples[:documents]]
    texts = [doc.text for doc in docs]
    runs = {name: lambda nlp=nlp: deque(nlp.pipe(texts), maxlen=0) for name, nlp in rivals.items()}
    report(f"mrc_ner, {len(questions)} labels", race(runs, rounds), sum(map(len, docs)))


if __name__ == "__main__":
    typer.run(main)
