"""Cutting aligned letters out of the photograph.

Others import `page` (`cut_page`, `cut_lines`, `cut_strips`) and `crops` (boxes and their masks).
"""
