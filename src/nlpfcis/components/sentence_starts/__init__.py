"""Sentence boundaries from the shared encoding."""
