"""Logs recorded by other tools, one file a format."""
