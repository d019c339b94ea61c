"""Checks that are too slow for every commit. Run one with `python -m checks.NAME`."""
