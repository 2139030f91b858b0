"""Many noisy graphs fused into one, with each voter's reliability."""
