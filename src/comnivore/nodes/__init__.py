"""Embeddings reduced to a few graph nodes, with the way back."""
