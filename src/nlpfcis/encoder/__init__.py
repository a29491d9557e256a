"""The shared transformer: wordpieces, windows, adapters and its spaCy component."""
