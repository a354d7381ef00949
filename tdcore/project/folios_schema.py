"""The second step of the project file's format: page photographs, and what was cut from them."""

FOLIO_TABLES = (
    # `photograph` names a row of `contents`. `lines` and `columns` are JSON. `source` and
    # `described` are digests of the transcription and the table's row as they were last uploaded.
    # `fault` says why a page gave no letters.
    """CREATE TABLE pages (
        title TEXT PRIMARY KEY,
        document TEXT NOT NULL,
        photograph TEXT NOT NULL UNIQUE,
        width INTEGER NOT NULL, height INTEGER NOT NULL,
        hand TEXT NOT NULL DEFAULT '',
        script TEXT NOT NULL DEFAULT '',
        date TEXT NOT NULL DEFAULT '',
        lines TEXT NOT NULL DEFAULT '[]',
        columns TEXT NOT NULL DEFAULT '[]',
        text TEXT NOT NULL DEFAULT '',
        source TEXT NOT NULL DEFAULT '',
        described TEXT NOT NULL DEFAULT '',
        fault TEXT NOT NULL DEFAULT ''
    )""",
    # Each letter as it was harvested. Where its row in `letters` differs, the user corrected it.
    """CREATE TABLE cuts (
        file TEXT PRIMARY KEY, page TEXT NOT NULL, letter TEXT NOT NULL,
        x INTEGER NOT NULL, y INTEGER NOT NULL, width INTEGER NOT NULL, height INTEGER NOT NULL,
        status TEXT NOT NULL
    )""",
    "CREATE INDEX cuts_by_page ON cuts (page)",
    # Places that were proposed as a letter, and that the user said are not.
    """CREATE TABLE refusals (
        page TEXT NOT NULL, letter TEXT NOT NULL,
        x INTEGER NOT NULL, y INTEGER NOT NULL, width INTEGER NOT NULL, height INTEGER NOT NULL
    )""",
)
