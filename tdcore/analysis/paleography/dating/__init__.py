"""When a document was written, from the likeness of its letters to those of dated documents.

Others import the names below, and the module `regions`.
"""

from tdcore.analysis.paleography.dating.answers import can_date, date_documents, prepare_dating
from tdcore.analysis.paleography.dating.dater import Dater
from tdcore.analysis.paleography.dating.result import METHOD, DateAnswer

__all__ = ["METHOD", "DateAnswer", "Dater", "can_date", "date_documents", "prepare_dating"]
