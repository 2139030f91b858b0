"""Texts: their views, encoders, nuisances and examples."""
