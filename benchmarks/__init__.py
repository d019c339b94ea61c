"""Speed targets, each a ratio within one run. Run one with `python -m benchmarks.NAME`."""
