"""Noisy per-row measurements of what the label should not depend on."""
