"""Agents that suit any environment, batch runs, and what their results come to."""
