"""Placing the signs of a text on its line, and judging whether they fit.

Others import `signs` (a text's characters), `page` (its lines, straightened), `fitting` (a page,
aligned and judged), `placing` (single lines) and `pair_trials` (texts tried on unknown lines).
"""
