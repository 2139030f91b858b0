"""Published rivals, on the same features as our own methods."""
