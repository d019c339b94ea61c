"""The scored path that every caller goes through, and who may see what."""
