"""Adapters for training libraries. What `gymnasium` and `trl` list in `__all__` is public."""
