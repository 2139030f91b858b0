"""The user's own vectors."""
