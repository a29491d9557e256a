"""Train radical_ner on a few clinical phrases, and teach it a new drug without training again."""

import spacy
from spacy.tokens import Span
from spacy.training import Example

spacy.util.fix_random_seed(0)
nlp = spacy.blank("zh", config={"nlp": {"tokenizer": {"@tokenizers": "nlpfcis.Characters.v1"}}})
ner = nlp.add_pipe("radical_ner")

examples = []
for illness in ("胃癌", "肺炎", "贫血"):
    for drug in ("吗啡", "叶酸", "钙片"):
        reference = nlp.make_doc(f"因{illness}予{drug}治疗。")
        reference.spans["entities"] = [Span(reference, 1, 3, "疾病"), Span(reference, 4, 6, "药物")]
        examples.append(Example(nlp.make_doc(reference.text), reference))

optimizer = nlp.initialize(lambda: examples)
for _ in range(30):
    nlp.update(examples, sgd=optimizer)

ner.add_terms([("顺铂", "药物")])
print([(span.text, span.label_) for span in nlp("因胃癌予顺铂治疗。").ents])
