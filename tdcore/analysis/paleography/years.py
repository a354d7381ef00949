"""Moved to `tdcore.corpus.years`."""

from tdcore.corpus.years import span_text, year_text

__all__ = ["span_text", "year_text"]
