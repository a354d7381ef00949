"""How hands and periods differ.

Others import `alphabet` (each letter as each group writes it), `contrasts` (two groups, letter by
letter), `kinship` (the map and tree of documents) and `centuries` (the Latin library over time).
"""
