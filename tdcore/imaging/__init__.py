"""Ink normalisation, stroke directions, Simard's tangents and virtual data."""
