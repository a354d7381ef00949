"""Cutting aligned letters out of the photograph. Others import `page`."""
