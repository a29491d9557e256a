"""Train mrc_ner on nested mentions."""

import spacy
from spacy.tokens import Span
from spacy.training import Example

nlp = spacy.blank("en")
nlp.add_pipe(
    "mrc_ner", config={"questions": {"ORG": "Which firms are named?", "LOC": "Which towns are named?"}}
)

examples = []
for text, mentions in [
    ("Talby Bank opened.", [(0, 2, "ORG"), (0, 1, "LOC")]),
    ("We left Orva.", [(2, 3, "LOC")]),
]:
    reference = nlp.make_doc(text)
    reference.spans["entities"] = [Span(reference, *mention) for mention in mentions]
    examples.append(Example(nlp.make_doc(text), reference))

optimizer = nlp.initialize(lambda: examples)
for _ in range(40):
    nlp.update(examples, sgd=optimizer)

doc = nlp("Talby Bank opened.")
print([(span.text, span.label_) for span in doc.spans["entities"]])
