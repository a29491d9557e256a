"""The Record and the file formats. Imports neither spaCy nor torch."""
