"""Builds the built-in references: `python -m tools.library.build` and `tools.library.greek`."""
