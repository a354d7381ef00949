"""From page photographs to letters.

`layout` has the types, `io` reads and writes pages, and `harvest` cuts them (`harvested` makes the
result a corpus). `lines`, `reading`, `alignment`, `cutting`, `spotting` and `shapes` are the steps.
"""
