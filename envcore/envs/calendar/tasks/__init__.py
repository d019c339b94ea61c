"""Generating a request, and judging whether it was met."""
