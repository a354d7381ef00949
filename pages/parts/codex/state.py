"""What the Codex page is showing."""

from dataclasses import dataclass

from pages.parts.runtime.state import depends_on


@dataclass(frozen=True)
class CodexView:
    """`corpus` is a project and `book` one of its documents. A `count` of 0 is not fixed.

    `job` names the adding of pages that is under way.
    """

    corpus: str | None = None
    book: str | None = depends_on("corpus")
    layer: str = depends_on("corpus", "book", default="main")
    shapes: bool = depends_on("corpus", "book", default=False)
    count: int = depends_on("corpus", "book", "layer", "shapes", default=0)
    view: str = "Folio"
    folio: str | None = depends_on("corpus", "book")
    line: int | None = depends_on("corpus", "book", "layer", "folio")
    boundary: int | None = depends_on("corpus", "book", "layer", "shapes", "count")
    job: str | None = None
