"""The default method on embeddings: find the shortcuts, try remedies out of fold, fit the best."""
