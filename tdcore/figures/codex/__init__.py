"""A divided book as a `strip`, one `folio` of it, its `captions` and its printable `report`."""
