"""What annotators said, and how far they agree."""
