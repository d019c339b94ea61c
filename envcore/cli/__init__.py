"""The `playthrough` command. Each command imports what it needs, to start quickly."""
