"""Causal discovery algorithms and invariance tests; each returns a graph or abstains."""
