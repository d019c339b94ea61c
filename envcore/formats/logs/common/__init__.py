"""What the readers of other tools' logs share."""
