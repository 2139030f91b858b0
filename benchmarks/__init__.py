"""Every figure in the docs, as a command: `python -m benchmarks.NAME DATA_FOLDER`."""
