"""A colour for each type of entity."""

from collections.abc import Collection
from itertools import cycle

# The ready-made pipeline's types look the same in every report. Others take the colours that are left.
_FIXED = {
    "Method": "#3b7ddd",
    "Task": "#e8743b",
    "Material": "#19a979",
    "Metric": "#d6409f",
    "OtherScientificTerm": "#8e6bd9",
    "LOC": "#d9a400",
    "ORG": "#13a4c4",
    "PER": "#e5484d",
    "MISC": "#7cab2b",
    "TIME": "#a5795b",
    "NUM": "#5f7d95",
    "Generic": "#9a9a9a",
}


def colours_of(types: Collection[str]) -> dict[str, str]:
    spare = cycle([colour for name, colour in _FIXED.items() if name not in types] or _FIXED.values())
    return {name: _FIXED.get(name) or next(spare) for name in sorted(types)}
