"""Candidate sets of images: views, masks and encoders."""
