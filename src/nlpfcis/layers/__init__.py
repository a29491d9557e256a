"""Plain torch modules. Imports no spaCy."""
