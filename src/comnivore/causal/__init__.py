"""Fused causal graphs, a verdict on each feature, and the paper's two methods."""
