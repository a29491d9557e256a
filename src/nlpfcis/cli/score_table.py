"""Scores as a plain table."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich.cells import cell_len

from ..training.figures import figure, main_scores

# The prefix of a group of scores, and its name. The groups after a layer are parts of it.
_LAYERS = {"mentions": "Mentions", "ents": "Entities", "coref": "Coreference", "relations": "Relations"}
_PARTS = {
    "coref": {"coref_exact": "whole entities"},
    "relations": {
        "relations_ign": "Ign (new facts)",
        "relations_intra": "within a sentence",
        "relations_inter": "across sentences",
        "evidence": "evidence",
    },
}
MEASURES = {
    "sents_f": "Sentences (F1)",
    "tag_acc": "Tags",
    "pos_acc": "Parts of speech",
    "morph_acc": "Morphology",
    "lemma_acc": "Lemmas",
    "dep_uas": "Heads (UAS)",
    "dep_las": "Heads and labels (LAS)",
    "cats_score": "Categories",
}

Row = tuple[str, ...]


def format_scores(scores: Mapping[str, Any], weights: Mapping[str, float | None]) -> str:
    """A block a layer, with a row a label. Any other score is shown if it has a weight."""
    blocks = [list(_layer(scores, prefix)) for prefix in _LAYERS if scores.get(f"{prefix}_f") is not None]
    if per_label := scores.get("cats_f_per_type"):
        blocks.append([("Categories", "P", "R", "F1"), *(_row(*item) for item in sorted(per_label.items()))])
    if rows := list(_measures(scores, weights)):
        blocks.append([("Measure", "score"), *rows])
    width = max((cell_len(row[0]) for block in blocks for row in block), default=0)

    def line(name: str, *cells: str) -> str:
        return name + " " * (width - cell_len(name)) + "".join(f"{cell:>9}" for cell in cells)

    return "\n\n".join("\n".join(line(*row).rstrip() for row in block) for block in blocks)


def _layer(scores: Mapping[str, Any], prefix: str) -> Iterator[Row]:
    def totals(prefix: str) -> dict[str, Any]:
        return {key: scores.get(f"{prefix}_{key}") for key in ("p", "r", "f", "gold", "found")}

    yield _LAYERS[prefix], "P", "R", "F1", "gold", "found"
    for label, own in sorted((scores.get(f"{prefix}_per_type") or {}).items()):
        yield _row(label, own)
    yield _row("pairs of mentions" if prefix == "coref" else "all", totals(prefix), indent="")
    for part, name in _PARTS.get(prefix, {}).items():
        if scores.get(f"{part}_f") is not None:
            yield _row(name, totals(part), indent="")


def _measures(scores: Mapping[str, Any], weights: Mapping[str, float | None]) -> Iterator[Row]:
    by_dataset: dict[str, dict[str, float]] = {}
    for key in (key for key in scores if key.endswith("_per_dataset")):
        for dataset, own in scores[key].items():
            for metric, score in own.items():
                by_dataset.setdefault(key.removesuffix("per_dataset") + metric, {})[dataset] = score
    for name, score in main_scores(scores, weights).items():
        if name.removesuffix("_f") not in _LAYERS:
            yield MEASURES.get(name, name), figure(name, score)
            yield from (
                (f"  {dataset}", figure(name, own)) for dataset, own in by_dataset.get(name, {}).items()
            )


def _row(name: str, scores: Mapping[str, Any], indent: str = "  ") -> Row:
    counts = (f"{scores[key]:,}" for key in ("gold", "found") if scores.get(key) is not None)
    printable = "".join(character if character.isprintable() else " " for character in name)
    return indent + printable, *(figure(key, scores[key]) for key in "prf"), *counts
