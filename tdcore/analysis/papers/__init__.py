"""The published results of the two papers, measured again."""
