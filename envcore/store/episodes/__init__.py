"""Stored episodes, and the index that Runs reads."""
