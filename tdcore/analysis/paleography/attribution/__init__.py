"""Who wrote a document: the hands in order, and a match only where the evidence supports one.

Others import `answers` (`attribute_documents`, `prepare_attribution`, `HandAnswer`), `outcomes`
(why there is no match) and `overlap` (a query that is already in the reference). A reference is
judged either by its own hands (`models`, `calibration`) or against the Latin library
(`distances`, `background`); `validation` tests whichever is used.
"""
