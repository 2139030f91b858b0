"""Where the subject of an image is."""
