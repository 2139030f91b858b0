"""What an image-text model can say in words about images."""
