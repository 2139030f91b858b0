"""Rows as numbers: candidate sets, and what is computed from any of them."""
