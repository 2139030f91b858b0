"""What is kept of a picture before it is encoded."""
