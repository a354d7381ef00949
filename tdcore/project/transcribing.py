"""A page's transcription, as the user edits it."""

from tdcore.folios.layout import text_lines
from tdcore.folios.lines.pairing import Pair, match_lines
from tdcore.project.file import Project
from tdcore.project.stored_pages import StoredPage, update_page


def text_of(page: StoredPage) -> str:
    """The text as it was typed or, until one is, the rough reading."""
    read = (line.text for line in page.lines if line.text and line.labelled_by)
    return page.text if page.text.strip() else "\n".join(read)


def pairing_of(page: StoredPage) -> list[Pair]:
    """How a page's lines go with its text, so far as that is known without aligning them."""
    return match_lines(page.lines, text_lines(text_of(page)))


def set_text(project: Project, title: str, text: str) -> None:
    """Keep a page's transcription, a line of text to a line of writing. Nothing is cut yet."""
    with project.change(f"Change the text of “{title}”") as db:
        update_page(db, title, text=text)
