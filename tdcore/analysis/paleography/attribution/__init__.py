"""Who wrote a document. Others import `answers`."""
