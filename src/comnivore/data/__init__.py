"""Users' files and objects, read into checked rows."""
