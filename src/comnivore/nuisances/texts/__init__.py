"""Nuisances of texts: phrases that go with the label, length and style."""
