"""Show what adding terms to a trained pipeline does for names that it never saw.

Half of the dev set's unseen names are added, as a user's term list would cover some and miss others.
"""

import time
from pathlib import Path

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc

import nlpfcis
from nlpfcis.components.mentions.lexicon import term_key


def main(pipeline: Path, train: Path, dev: Path, component: str = "radical_ner") -> None:
    nlp = spacy.load(pipeline)
    seen = {term_key(span.text) for doc in nlpfcis.read(train, nlp.vocab) for span in doc.ents}
    gold = list(nlpfcis.read(dev, nlp.vocab))
    unseen = sorted({(s.text, s.label_) for doc in gold for s in doc.ents if term_key(s.text) not in seen})
    added = unseen[::2]
    report("before", nlp, gold, set(added))
    nlp.get_pipe(component).add_terms(added)
    report("after", nlp, gold, set(added))

    start = time.perf_counter()
    nlp.get_pipe(component).add_terms((f"词{number}条", added[0][1]) for number in range(500_000))
    nlp("词1条")
    print(f"500,000 more terms are ready in {time.perf_counter() - start:.1f} s")


def report(title: str, nlp: Language, gold: list[Doc], added: set[tuple[str, str]]) -> None:
    found = nlp.pipe(
        Doc(nlp.vocab, [t.text for t in doc], [bool(t.whitespace_) for t in doc]) for doc in gold
    )
    predicted, true = (
        {(index, span.start, (span.text, span.label_)) for index, doc in enumerate(docs) for span in doc.ents}
        for docs in (found, gold)
    )
    wanted = {mention for mention in true if mention[2] in added}
    print(
        f"{title}: recall {100 * len(predicted & wanted) / len(wanted):.1f} on the {len(wanted)} mentions of "
        f"the added terms; F1 {200 * len(predicted & true) / (len(predicted) + len(true)):.2f} on all"
    )


if __name__ == "__main__":
    typer.run(main)
