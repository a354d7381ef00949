"""Years in words. Those before Christ are negative, and there is no year zero."""


def whole_year(value: float) -> int:
    """The nearest year that exists."""
    return round(float(value)) or (1 if value >= 0 else -1)


def year_text(value: float) -> str:
    """Such as "197 BC", "AD 60" or "1150"."""
    year = whole_year(value)
    return f"{-year} BC" if year < 0 else f"AD {year}" if year < 500 else str(year)


def span_text(start: float, stop: float) -> str:
    """Such as "210 to 150 BC" or "1150 to 1175"."""
    first, last = whole_year(start), whole_year(stop)
    if first == last:
        return year_text(first)
    return f"{-first if last < 0 else year_text(first)} to {year_text(last)}"
