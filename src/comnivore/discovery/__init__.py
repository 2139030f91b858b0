"""From a table to a fused graph and a verdict per feature."""
