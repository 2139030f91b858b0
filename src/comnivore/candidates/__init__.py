"""Candidate sets: a view of the input through an encoder, or a table's columns."""
