"""What every page and message is built from."""
