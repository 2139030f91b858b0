"""Phrases that go with the label."""
