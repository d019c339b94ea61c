"""Office tasks as files."""
