"""The tasks of multi-task training."""
