"""Episode logs in and out, one module a format."""
