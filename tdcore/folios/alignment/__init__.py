"""Placing the signs of a text on its line. Others import `placing` and `signs`."""
