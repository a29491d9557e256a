"""The ready-made English pipeline."""

from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import load_model_from_path

ENGLISH = Path(__file__).parent / "en"


def load(**overrides: Any) -> Language:
    """What `spacy.load("nlpfcis")` calls, with the same keyword arguments."""
    return load_model_from_path(ENGLISH, **overrides)
