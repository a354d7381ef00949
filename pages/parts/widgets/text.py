"""Users' text on a page. Streamlit reads labels, captions and messages as Markdown."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds addresses, emoji codes, icons and arrows after it has read the backslashes.
_STILL_SPECIAL = re.compile(r"(?i)(?<=:)(?=\S)|(?<=@)|(?<=www)(?=\.)|(?<=[-<>~])(?=[-=>])")
_WORD_JOINER = "\u2060"


def escape(text: object) -> str:
    """Markdown that shows exactly this text, on one line."""
    joined = _STILL_SPECIAL.sub(_WORD_JOINER, " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", joined)
