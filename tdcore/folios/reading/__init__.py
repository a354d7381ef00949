"""Read a bare photograph of Latin script: a small network finds the letters, and no more.

The alignment cuts and checks them, and tangent models judge them.
"""

from tdcore.folios.reading.alphabet import fold
from tdcore.folios.reading.letters import no_surer_than_read, read_page
from tdcore.folios.reading.lines import Reason, UnreadablePageError, read_lines

__all__ = ["Reason", "UnreadablePageError", "fold", "no_surer_than_read", "read_lines", "read_page"]
