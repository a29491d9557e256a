"""Comments for Python functions."""
