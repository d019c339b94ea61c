"""Generating a scenario from a seed: a company, a request, its checks and a solution."""
