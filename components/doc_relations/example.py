"""Train doc_relations on gold entities, and run it on a ruler's."""

import spacy
from spacy.tokens import Span
from spacy.training import Example

import nlpfcis

nlp = spacy.blank("en")
ruler = nlp.add_pipe("entity_ruler")
nlp.add_pipe("doc_relations")

text = "Ada founded Norvex."
reference = nlp.make_doc(text)
reference.spans["entities"] = [
    Span(reference, 0, 1, "PER", span_id="a"),
    Span(reference, 2, 3, "ORG", span_id="n"),
]
reference._.relations = [nlpfcis.Relation("n", "a", "founded by")]
examples = [Example(nlp.make_doc(text), reference)]

optimizer = nlp.initialize(lambda: examples)
for _ in range(30):
    nlp.update(examples, sgd=optimizer)

ruler.add_patterns([{"label": "PER", "pattern": "Ada"}, {"label": "ORG", "pattern": "Norvex"}])
doc = nlp(text)
names = {entity.id: entity.name for entity in doc._.entities}
print([(names[relation.head], relation.label, names[relation.tail]) for relation in doc._.relations])
