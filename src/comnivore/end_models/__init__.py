"""Ordinary predictors, fitted on the features that a method keeps."""
