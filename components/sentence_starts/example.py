"""Learn that the full stop of "et al ." ends no sentence."""

import spacy
from spacy.tokens import Doc
from spacy.training import Example

spacy.util.fix_random_seed(0)
nlp = spacy.blank("en")
nlp.add_pipe("sentence_starts")

words = ["reyes", "et", "al", ".", "agree", ".", "we", "do", "not", "."]
gold = Doc(nlp.vocab, words=words, sent_starts=[place in (0, 6) for place in range(len(words))])
examples = [Example(Doc(nlp.vocab, words=words), gold)]
optimizer = nlp.initialize(lambda: examples)
for _ in range(40):
    nlp.update(examples, sgd=optimizer)

print([sentence.text for sentence in nlp(" ".join(words)).sents])
