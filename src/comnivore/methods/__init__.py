"""Whole training methods: the default, the paper's two, and the baselines."""
