"""When a document was written. Others import `date_documents` and `answers`."""

from tdcore.analysis.paleography.dating.answers import date_documents

__all__ = ["date_documents"]
