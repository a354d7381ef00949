"""Bringing letters in: choose files, see how they are read, and only then save them."""

import time
from collections import Counter
from collections.abc import Hashable
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from pages.parts.letters import differences
from pages.parts.letters.editing import edits
from pages.parts.letters.saving import save_if_asked, saving_form
from pages.parts.runtime import jobs, workspace
from pages.parts.widgets import show
from pages.parts.widgets.sheet import letter_sheet
from pages.parts.widgets.text import escape
from tdcore.analysis.curation import census
from tdcore.corpus.io.columns import DESCRIPTIVE_COLUMNS
from tdcore.corpus.io.describing import AmbiguousTable, describe, find_tables
from tdcore.corpus.io.files import Listing, Source, list_files
from tdcore.corpus.io.matching import unused_name
from tdcore.corpus.io.reader import read_corpus
from tdcore.corpus.io.tables import ENCODINGS, Table, csv_bytes
from tdcore.corpus.letters import Corpus
from tdcore.errors import InputError
from tdcore.limits import MAX_VISITOR_LETTERS
from tdcore.progress import Progress
from tdcore.project.differences import table_differences
from tdcore.project.export import template
from tdcore.project.file import Project
lazy from tdcore.corpus.io.workbooks import workbook_bytes

_MOST_NOTES = 12
_MOST_TABLES = 5
_PREVIEW_ROWS = 2000


def draw(project: Project | None) -> None:
    """The pickers, and a preview of whatever they hold."""
    if project and differences.offer_pending(project):
        return
    intro = st.empty()
    source, token = _choose_source()
    if not token:
        intro.markdown(
            "Bring crops of single letters: one folder a letter, or any folders with a table that "
            "says what each crop is. Nothing is saved until you have seen how they are read. "
            "A corrected table, with or without its images, is compared with the project."
        )
        st.markdown("A table is CSV or XLSX. Only `file` is required. Here is one to fill in:")
        st.dataframe(template(), hide_index=True, alt="A template table")
        _template_downloads(template())
        return
    encoding = st.session_state.get(f"letters:encoding:{token}")
    listing, tables, in_code_page = jobs.compute(
        ("listing", token, encoding), lambda _: _listed(source, encoding), "Listing the files"
    )
    preview = st.container()
    columns = _map_columns(tables, token)
    if in_code_page or encoding:
        st.selectbox(
            "The table is not in Unicode. Read it as",
            list(ENCODINGS),
            None,
            format_func=ENCODINGS.__getitem__,
            key=f"letters:encoding:{token}",
            width=340,
        )
    token = (token, encoding, str(columns))
    with preview:
        if project and len(tables) == len(listing.entries) == 1:
            _compare(project, tables[0].mapped(columns[tables[0].name]), token)
            return
        corpus = jobs.compute(
            ("preview", token),
            partial(_read, listing, columns, encoding, workspace.is_classroom()),
            "Reading the letters",
        )
        save_if_asked(corpus, token)
        _preview(corpus)
    if len(corpus):
        saving_form(corpus, token, project.name if project else corpus.name, "Save")
    _details(corpus)


def _compare(project: Project, table: Table, token: Hashable) -> None:
    key = ("differences", token, project.name, project.revision)
    found = jobs.compute(key, lambda _: table_differences(project, table), "Comparing")
    if found.empty:
        st.info("The table agrees with the project.")
    else:
        differences.offer(project, found)


def _listed(source: Source, encoding: str | None) -> tuple[Listing, list[Table], bool]:
    """The files, their tables, and whether one of those is not in Unicode."""
    listing = list_files(source)
    tables, refused = find_tables(listing, encoding)
    in_code_page = any(table.code_page for table in tables) or any(
        isinstance(each, AmbiguousTable) for each in refused
    )
    return listing, tables, in_code_page


def _read(
    listing: Listing,
    columns: dict[str, dict[str, str]],
    encoding: str | None,
    classroom: bool,
    progress: Progress,
) -> Corpus:
    # Only the table can tell letters from other files, such as their untouched crops.
    if classroom and len(listing.entries) > MAX_VISITOR_LETTERS:
        count = len(describe(listing, columns, encoding).frame)
        if count > MAX_VISITOR_LETTERS:
            raise InputError(
                f"There are {count:,} letters, and a classroom takes {MAX_VISITOR_LETTERS:,} at "
                "a time. Bring fewer, or run the app on your own computer."
            )
    return read_corpus(listing, progress, columns, encoding)


def _choose_source() -> tuple[Source, Hashable]:
    """What the user has chosen, and a token that changes with it: empty if there is nothing."""
    left, right = st.columns(2)
    files = left.file_uploader(
        "A zip, or images and a table", accept_multiple_files=True, key=f"letters:files:{edits()}"
    )
    folder = right.file_uploader(
        "A whole folder", accept_multiple_files="directory", key=f"letters:folder:{edits()}"
    )
    if uploads := [*files, *folder]:
        taken, counts = set[str](), Counter[str]()
        named = {unused_name(upload.name, taken, counts): upload.getvalue() for upload in uploads}
        return named, hash(tuple(upload.file_id for upload in uploads))
    if workspace.is_classroom():
        return {}, ""
    with st.form(f"letters:path:{edits()}", border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        typed = row.text_input("Or the path of a folder or zip on this computer, however large")
        if row.form_submit_button("Read"):
            # Its files may have been mended since they were last read.
            st.session_state["letters:read at"] = time.time_ns()
    path = typed.strip().strip("\"'")
    return Path(path).expanduser(), path and (path, st.session_state.get("letters:read at"))


def _template_downloads(table: pd.DataFrame) -> None:
    def workbook() -> bytes:
        return workbook_bytes(table)

    show.downloads("letters", {"xlsx": workbook, "csv": partial(csv_bytes, table)})


def _map_columns(tables: list[Table], token: Hashable) -> dict[str, dict[str, str]]:
    chosen: dict[str, dict[str, str]] = {}
    for table in tables[:_MOST_TABLES]:
        st.markdown(f"**The columns of {escape(table.name)}, as read.** Change any that is wrong.")
        headers = ["", *table.cells]
        with st.container(horizontal=True):
            chosen[table.name] = {
                column: st.selectbox(
                    column.capitalize(),
                    headers,
                    headers.index(table.columns.get(column, "")),
                    format_func=lambda header: header or "(none)",
                    key=f"letters:column:{token}:{table.name}:{column}",
                    width=118,
                )
                for column in DESCRIPTIVE_COLUMNS
            }
    return chosen


def _preview(corpus: Corpus) -> None:
    skipped = (
        f"{len(corpus.skipped):,} skipped, as listed below" if corpus.skipped else "none skipped"
    )
    if not len(corpus):
        st.error(f"No letter could be read: {skipped}.")
        return
    labels, documents = (len(set(corpus.column(name)) - {""}) for name in ("letter", "document"))
    origin = f", from {documents:,} document{'s' * (documents > 1)}" if documents else ""
    st.markdown(
        f"**{len(corpus):,} letters read**, with {labels:,} label{'s' * (labels != 1)}{origin}; "
        f"{skipped}. Nothing is saved yet."
    )
    overview = census.overview(corpus, "letter")
    rows = overview["typical"] if labels else range(len(corpus))
    letter_sheet(corpus, rows, "preview", show="both", size=48, per_page=9)


def _details(corpus: Corpus) -> None:
    for note in corpus.notes[:_MOST_NOTES]:
        st.info(escape(note))
    if len(corpus.notes) > _MOST_NOTES:
        show.table(pd.DataFrame({"more notes": corpus.notes[_MOST_NOTES:]}), "notes")
    if corpus.skipped:
        st.subheader("Skipped", anchor=False)
        show.table(pd.DataFrame(corpus.skipped), "skipped")
    if len(dates := census.dates_as_read(corpus)):
        st.subheader("Dates", anchor=False)
        st.caption("Once the letters are saved, any date can be corrected under Documents.")
        show.table(dates, "dates")
    if len(corpus):
        st.subheader("Letters", anchor=False)
        table = template(corpus.table)
        st.dataframe(table.head(_PREVIEW_ROWS), hide_index=True, alt="The letters as read")
        st.caption("Download this table whole, to fill in and bring back with the images.")
        _template_downloads(table)
