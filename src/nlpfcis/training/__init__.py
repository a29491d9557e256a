"""Corpus readers and the optimizer for `spacy train`."""
