"""Stored projects, labels and gold."""
