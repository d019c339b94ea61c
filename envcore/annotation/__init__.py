"""Labelling: the queue, what annotators said, how far they agree, and the gold that follows."""
