"""Looking after a corpus: counts, review, allographs and labelling."""
