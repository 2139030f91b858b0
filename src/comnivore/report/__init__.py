"""Findings as plain sentences, data frames and one HTML page."""
