"""Comments for Python functions, by hierarchical attention and actor-critic learning."""

from . import corpus, model, pipe, scorer

__all__ = ["corpus", "model", "pipe", "scorer"]
