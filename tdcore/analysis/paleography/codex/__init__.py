"""How many scribes wrote a book, and where each begins.

`reading.read_book` and `stored.project_book` measure a `book.Book`, and `division.divide` divides
it, under what `corrections` makes of a reader's judgements. `evidence` says why, `stored` saves the
ranges, and `mixed.split_hands` parts a query of several hands. The other modules are the method:
`profiles`, `passages`, `merging` and `decoding`, with the fitted values of `calibration`.
"""
