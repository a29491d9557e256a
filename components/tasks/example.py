"""Train a tagger, a parser and a sentence classifier in one pipeline."""

import spacy
from spacy.tokens import Doc
from spacy.training import Example

nlp = spacy.blank("en")
nlp.add_pipe("seq", "upos", config={"attribute": "pos"})
nlp.add_pipe("dependency")
nlp.add_pipe("classification", "mood")

examples = []
for words, pos, mood in [
    (["Ada", "laughed"], ["PROPN", "VERB"], "glad"),
    (["It", "rained"], ["PRON", "VERB"], "sad"),
]:
    reference = Doc(nlp.vocab, words=words, pos=pos, heads=[1, 1], deps=["nsubj", "ROOT"])
    reference._.tasks["mood"] = mood
    examples.append(Example(Doc(nlp.vocab, words=words), reference))

optimizer = nlp.initialize(lambda: examples)
for _ in range(20):
    nlp.update(examples, sgd=optimizer)

doc = nlp("Ada laughed")
print([(token.text, token.pos_, token.dep_, token.head.text) for token in doc], doc._.tasks["mood"])
