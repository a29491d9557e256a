"""Building a config, training on it, and scoring the result."""
