"""How hands and periods differ: the alphabet, contrasts, and the map of documents."""
