"""From paths to Records and Docs and back, in any format. Loads spaCy only when a file needs it."""
