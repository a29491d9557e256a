"""Mentions grouped into entities."""
