"""Finding more of a letter from a few examples. Others import `search`."""
