"""Texts as candidate sets: a view of each text through a sentence encoder or TF-IDF."""
