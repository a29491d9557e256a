"""The HTML report and the notebook views. Only the latter load spaCy."""

# Where a report stops by default. A browser still filters this many at once.
MAX_TOKENS = 2_000_000
