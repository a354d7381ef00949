"""Tangent distances, the spaces that they are measured in, and pictures of them."""
