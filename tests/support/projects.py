"""Looking into a project file."""

import sqlite3
from contextlib import closing

from tdcore.project.schema import UNLOGGED, layout


def state(project):
    """Every row that undo answers for. The counts of letters are checked on the way."""
    with project.reading() as db:
        counted = "SELECT document, ifnull(page, 0), status, count(*) FROM letters GROUP BY 1, 2, 3"
        assert {*db.execute("SELECT * FROM tallies WHERE letters")} == {*db.execute(counted)}
        tables = sorted(set(layout(db)) - UNLOGGED)
        return {name: db.execute(f"SELECT rowid, * FROM {name}").fetchall() for name in tables}


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(statement)
