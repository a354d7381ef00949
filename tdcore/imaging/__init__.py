"""From pixels to what a model sees. Nothing here knows of classes, corpora or pages' layouts.

Others may import `decode` (files to pixels), `polarity` (negatives), `ink` (the named normalisers
of a crop), `descriptors` and `strokes` (stroke directions), `filters`, `moments` (alignment),
`tangents` (Simard's seven) and `virtual` (shifted and distorted copies).
"""
