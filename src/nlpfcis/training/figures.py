"""Which scores to show, and how."""

from collections.abc import Mapping
from typing import Any


def main_scores(scores: Mapping[str, Any], weights: Mapping[str, float | None]) -> dict[str, float]:
    """Those that have a weight, and perplexities, which can have none since less is better."""
    names = (name for name, weight in weights.items() if weight or _is_perplexity(name))
    return {name: scores[name] for name in names if scores.get(name) is not None}


def figure(name: str, score: float) -> str:
    return f"{score:.1f}" if _is_perplexity(name) else f"{100 * score:.2f}"


def _is_perplexity(name: str) -> bool:
    return name.endswith("_perplexity") and not name.endswith("_inverse_perplexity")
