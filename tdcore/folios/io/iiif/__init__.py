"""Books that libraries publish through IIIF. Others import `book`."""
