"""Nested named entities as answers to questions."""
