"""From findings to rewards."""
