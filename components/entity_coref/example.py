"""Group the mentions of an entity_ruler with the ready-made pipeline's entity_coref."""

import spacy

ready = spacy.load("nlpfcis")
nlp = spacy.blank("en")
terms = ["graph convolutional networks", "GCN", "decision trees"]
nlp.add_pipe("entity_ruler").add_patterns([{"label": "Method", "pattern": term} for term in terms])
nlp.add_pipe("encoder", source=ready)
nlp.add_pipe("entity_coref", source=ready)

doc = nlp("We compare graph convolutional networks (GCN) with decision trees. The GCN is more accurate.")
print([(entity.name, len(entity.mentions)) for entity in doc._.entities])
