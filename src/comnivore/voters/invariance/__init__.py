"""Voters that compare environments."""
