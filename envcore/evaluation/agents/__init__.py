"""Agents that suit any environment, and playing episodes with them."""
