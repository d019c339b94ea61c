"""Conditions on the world, as data, and what they come to at any step."""
