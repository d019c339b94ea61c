"""Calendar tasks as files."""
