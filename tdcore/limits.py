"""Limits of size. Input past one of them is refused before any work is done on it."""

MAX_PIXELS = 400_000_000
"""Pixels in one image."""

MAX_ARCHIVE_BYTES = 8 * 1024**3
"""Bytes that a zip may unpack to."""

MAX_FILE_BYTES = 2 * 1024**3
"""Bytes in one image or model file, unpacked."""

MAX_TABLE_BYTES = 256 * 1024**2
"""Bytes in one table, unpacked."""

MAX_ROWS = 500_000
"""Rows in a table, and letters in memory at once. A larger project is sampled, or read in parts."""

MAX_PROJECT_LETTERS = 10_000_000
"""Letters in a project."""

MAX_PROJECT_PAGES = 20_000
"""Pages in a project."""

MAX_BOOK_PAGES = 5_000
"""Pages in one PDF, TIFF or IIIF manifest."""

MAX_MANIFEST_BYTES = 64 * 1024**2
"""Bytes in a IIIF manifest."""

MAX_FETCHED_IMAGE_BYTES = 256 * 1024**2
"""Bytes in one page from a library."""

MAX_FETCHED_CACHE_BYTES = 4 * 1024**3
"""Bytes of fetched pages that are kept, so that a fetch resumes."""

MAX_CLASSES = 2_000
"""Classes in one model."""

MAX_LETTER_PIXELS = 256 * 256
"""Values in one image given to a classifier. Crops from files are reduced to far fewer."""

MAX_XML_BYTES = 64 * 1024**2
"""Bytes in one ALTO or PAGE file."""

MAX_COLUMNS = 1_000
"""Columns in a table."""

MAX_FILES = 1_100_000
"""Files in a folder or zip: two crops for each letter, and some to spare."""

MAX_MODEL_BYTES = 6 * 1024**3
"""Bytes of memory for a model that keeps its training images or whole covariance matrices."""

MAX_LINE_SIGNS = 1_500
"""Characters in one transcribed line."""

MAX_PAGE_SIGNS = 200_000
"""Characters in one transcribed page."""

MAX_VISITORS = 200
"""Workspaces in one classroom."""

MAX_UPLOAD_BYTES = 200 * 1024**2
"""Bytes that a classroom visitor may upload in all. Streamlit holds uploads in memory."""

MAX_VISITOR_LETTERS = 20_000
"""Letters in one classroom import. Its preview holds 4 kB of memory for each."""

MAX_WORKSPACE_BYTES = 500 * 1024**2
"""Bytes that a classroom visitor may keep on the host's disk."""
