"""The project file, and every line of SQL: a user's manuscripts, corrections and models.

Others may import:
    file            Project: open, undo, read letters, keep models
    documents       list, describe, rename, merge and split documents
    hands           ranges of hands, as they are stored and as they are cited
    stored_pages    list and load pages, or give them back as `Page`s
    collecting      add_pages, cut_again, replace_cuts
    importing       add_corpus
    differences     what a corrected spreadsheet would change
    corrections     relabel, accept, exclude, invert and assign letters
    editing         boxes and lines on a folio
    transcribing    a page's text
    publishing      annotations, TEI and ALTO
    export          crops and a table
    models          which letters a stored model learns from
"""
