"""Scores overall, per class and per group, with intervals."""
