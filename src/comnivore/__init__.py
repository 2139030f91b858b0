"""Train models that do not lean on shortcuts, and see which shortcuts the data has."""

__version__ = "0.1.0"
