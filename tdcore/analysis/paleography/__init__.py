"""Dating, attribution and the comparison of hands: fix the letter, and add up the evidence.

Others start from `identification`, `dating`, `attribution`, `comparison` or `codex`, and use
`queries`, `choosing`, `grouping`, `evidence` and `trust` to put a question and show its answer.
"""
