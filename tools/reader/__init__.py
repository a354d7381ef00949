"""The scripts that train the line finder and the reader. `python -m tools.reader` runs them all."""
