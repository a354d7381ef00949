"""The editor of documents, on Letters and on Folios: names, dates, hands, merging and splitting."""

import pandas as pd
import streamlit as st

from pages.parts.letters.editing import Letters, edits, read_only_note, save
from pages.parts.runtime import jobs, state
from pages.parts.widgets import show
from pages.parts.widgets.sheet import letter_sheet
from pages.parts.widgets.text import escape
from tdcore.analysis.curation import census
from tdcore.corpus.dates import Years, describe_years
from tdcore.corpus.io.tables import clean_text
from tdcore.corpus.letters import Corpus
from tdcore.project.documents import edit_document, list_documents, merge_documents, move_pages
from tdcore.project.file import Project
from tdcore.project.hands import HandRange, as_cited, from_cited, hand_ranges, set_hand_ranges
from tdcore.project.stored_pages import list_pages

_ALPHABET_FROM = 2_000


def _choose(names: list[str], default: str | None = None) -> str:
    title = lambda name: name or "(no document)"  # noqa: E731
    return state.current().choose(
        st.selectbox, "Document", "document", names, default, title, width=340
    )


def _alphabet(corpus: Corpus, name: str) -> None:
    letters = corpus.table[corpus.table["document"] == name].drop_duplicates("letter")
    letter_sheet(corpus, letters.sort_values("letter").index[:26], "alphabet", size=48)


def draw(letters: Letters) -> None:
    """A data set's documents, which cannot be edited."""
    documents = letters.compute("documents", lambda _: census.documents(letters.corpus), "Counting")
    _alphabet(letters.corpus, _choose(documents["document"].tolist()))
    read_only_note()
    show.table(documents, "documents")


def editor(project: Project, default: str | None = None) -> None:
    """One document's alphabet and description, above the table of them all.

    The page's state needs a field `document`.
    """
    documents, revision = list_documents(project), project.revision
    row = st.container(horizontal=True, vertical_alignment="bottom")
    with row:
        name = _choose(documents["document"].tolist(), default)
    about = documents[documents["document"] == name].iloc[0]
    pages = list_pages(project, [name])
    key = f"{project.name}:{name}:{edits()}"
    with row:
        if len(pages):
            with st.popover("Hands by page", key=f"documents:hands:{key}"):
                _hands(project, name, pages)
            with st.popover("Split, or move pages", key=f"documents:move:{key}"):
                _move(project, name, pages)
        if others := [each for each in documents["document"] if each and each != name]:
            with st.popover("Merge", key=f"documents:merge:{key}"):
                _merge(project, name, others)
    alphabet = st.container()
    _form(project, about, f"{project.name}:{revision}")
    years = list(map(describe_years, documents["date_from"], documents["date_to"], strict=True))
    table = documents.assign(date_from=years).drop(columns="date_to")
    table = table.rename(columns={"date_from": "years"}).rename(
        columns=lambda c: c.replace("_", " ")
    )
    show.table(table.loc[:, (table != "").any()], "documents")
    with alphabet:
        sample = jobs.compute(
            ("alphabet", project.name, revision, name),
            lambda progress: project.corpus(False, progress, documents=[name], most=_ALPHABET_FROM),
            "Reading its letters",
        )
        _alphabet(sample, name)


def _form(project: Project, about: pd.Series, version: str) -> None:
    name = about["document"]
    years = Years(*(None if pd.isna(end) else int(end) for end in about[["date_from", "date_to"]]))
    with st.form(f"document:{name}:{version}"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            rename = st.text_input("Name", name, width=170)
            typed = {
                field: st.text_input(field.capitalize(), about[field], width=130)
                for field in ("hand", "script", "date")
            }
            first = st.number_input("First year", -4000, 2100, years.first, width=90)
            last = st.number_input("Last year", -4000, 2100, years.last, width=90)
            submitted = st.form_submit_button("Save", type="primary")
        if about["other_dates"]:
            st.warning(
                f"Part of it is dated otherwise: {escape(about['other_dates'])}. "
                "Save gives it all the date above. If it is two books, split it first."
            )
        read = "It is undated."
        if any(years):
            read = f"The date is read as {describe_years(*years)}."
        elif about["date"]:
            read = f"The date “{about['date']}” was not understood, so it is undated."
        st.caption(
            f"{escape(read)} Type a date as a catalogue would (s. xii 2/4, 1150–75, II BC), or set "
            "the years yourself, negative before Christ. With no hand, a document is its own."
        )
    if submitted:
        changed = {field: text for field, text in typed.items() if text != about[field]}
        settles = about["other_dates"] and about["date"] and "date" not in changed
        corrected = (
            Years(first, last) if (first, last) != years or (settles and any(years)) else None
        )
        if settles:
            changed["date"] = typed["date"]
        renamed = rename if rename != name else None
        save(
            edit_document,
            project,
            name,
            years=corrected,
            rename=renamed,
            **changed,
            then=_follow(rename),
        )


def _follow(name: str) -> dict[str, str | None]:
    """The view after a change: the document, and not a page whose title may have changed."""
    return {"document": clean_text(name), "page": None}


def _page_box(label: str, pages: pd.DataFrame, index: int, key: str) -> int:
    names = [folio or name for folio, name in zip(pages["folio"], pages["name"], strict=True)]
    return st.selectbox(label, range(len(pages)), index, names.__getitem__, key=key, width=170)


def _add_range(project: Project, name: str, cited: HandRange) -> None:
    set_hand_ranges(project, name, [*hand_ranges(project, name), from_cited(project, name, cited)])


def _hands(project: Project, name: str, pages: pd.DataFrame) -> None:
    ranges = hand_ranges(project, name)
    st.markdown("A hand may cover a range, such as 22r line 5 to 28r. The rest is the document's.")
    st.caption("Count the lines without glosses and folio numbers.")
    with st.form(f"add range:{name}:{len(pages)}", border=False):
        hand, ends = st.text_input("Hand of the range"), []
        for word, index in (("From", 0), ("To", len(pages) - 1)):
            with st.container(horizontal=True):
                page = _page_box(f"{word} page", pages, index, f"range:{word}:{name}:{len(pages)}")
                line = st.number_input(f"{word} line", 1, value=None, placeholder="any", width=100)
            ends.append((pages["name"].iat[page], line))
        if st.form_submit_button("Add the range", type="primary"):
            (first, first_line), (last, last_line) = ends
            added = HandRange(hand, first, last, first_line, last_line)
            save(_add_range, project, name, added)
    if ranges:
        with st.form(f"remove range:{name}:{hash(tuple(ranges))}", border=False):
            cited = {each: str(as_cited(project, name, each)) for each in ranges}
            gone = st.selectbox("Ranges", ranges, format_func=cited.__getitem__)
            if st.form_submit_button("Remove this range"):
                save(set_hand_ranges, project, name, [each for each in ranges if each != gone])


def _move(project: Project, name: str, pages: pd.DataFrame) -> None:
    with st.form(f"move pages:{name}:{len(pages)}", border=False):
        with st.container(horizontal=True):
            ends = [
                _page_box(
                    f"{word} page to move",
                    pages,
                    len(pages) - 1,
                    f"move:{word}:{name}:{len(pages)}",
                )
                for word in ("First", "Last")
            ]
        target = st.text_input("To the document (new or existing)")
        st.caption("The pages keep their letters and hands, and take an existing document's date.")
        if st.form_submit_button("Move the pages", type="primary"):
            titles = pages.index[min(ends) : max(ends) + 1].tolist()
            save(move_pages, project, titles, target, then=_follow(target))


def _merge(project: Project, name: str, others: list[str]) -> None:
    with st.form(f"merge:{name}", border=False):
        target = st.selectbox("Make it part of", others)
        st.caption("Its pages and letters keep their hands, and take that document's date.")
        if st.form_submit_button("Merge the two", type="primary"):
            save(merge_documents, project, name, target, then=_follow(target))
