"""Dating, attribution and the comparison of hands: fix the letter, and add up the evidence."""
