"""Teach a small code_summarizer two functions, and ask it about one of them."""

import spacy
from spacy.training import Example
from spacy.util import fix_random_seed

fix_random_seed(0)
PAIRS = {
    "def area(width, height):\n    return width * height": "Return the area of a rectangle.",
    "def is_empty(queue):\n    return not queue.items": "Check whether the queue is empty.",
}

nlp = spacy.blank("en")
nlp.add_pipe("code_summarizer", config={"model": {"width": 16, "decoder_width": 32}})
examples = []
for code, summary in PAIRS.items():
    reference = nlp.make_doc(code)
    reference._.summary = summary
    examples.append(Example(nlp.make_doc(code), reference))

optimizer = nlp.initialize(lambda: examples)
optimizer.learn_rate = 0.01
for _ in range(40):
    nlp.update(examples, sgd=optimizer)

print(nlp("def is_empty(queue):\n    return not queue.items")._.summary)
