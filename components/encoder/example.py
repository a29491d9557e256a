"""Train spaCy's own tagger on the encoder. Pass a model's name or folder to use another than the default."""

import sys

import spacy
from spacy.training import Example

nlp = spacy.blank("en")
nlp.add_pipe("encoder", config={"model": {"name": sys.argv[1]}} if sys.argv[1:] else {})
listener = {"@architectures": "nlpfcis.EncoderListener.v1"}
nlp.add_pipe("tagger", config={"model": {"@architectures": "spacy.Tagger.v2", "tok2vec": listener}})

examples = [Example.from_dict(nlp.make_doc("Ada founded Norvex"), {"tags": ["NNP", "VBD", "NNP"]})]
optimizer = nlp.initialize(lambda: examples)
for _ in range(20):
    nlp.update(examples, sgd=optimizer)

print([token.tag_ for token in nlp("Ada founded Norvex")])
