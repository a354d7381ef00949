"""Find the pages in folders, zips and uploads, each photograph with its transcription."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

lazy from bs4.dammit import UnicodeDammit

from tdcore.corpus.io.files import Entry, portable_name
from tdcore.corpus.io.files import Source as Files
from tdcore.corpus.io.tables import IMAGE_NAME
from tdcore.corpus.letters import Skipped
from tdcore.errors import InputError
from tdcore.folios.io.document_tables import FIELDS, DocumentTables
from tdcore.folios.io.page_files import Name, PageFiles, gather_files, names_a_kind
from tdcore.folios.io.transcriptions import NotATranscriptionError, check_xml_size, read_layout
from tdcore.folios.layout import Layout, Page, Source
from tdcore.limits import MAX_PAGE_SIGNS


@dataclass(frozen=True)
class Discovery:
    """Pages, document by document, and the hand, script and date that tables give.

    `documents` has what all of a document's pages agree on; `described` is by `Page.title`.
    Uploads that lie in no folder have the document "". `thumbnails` fetch small pictures, by
    title, of pages that are not on this computer.
    """

    pages: tuple[Page, ...]
    documents: dict[str, dict[str, str]]
    described: dict[str, dict[str, str]]
    skipped: tuple[Skipped, ...]
    thumbnails: dict[str, Callable[[], bytes]] = field(default_factory=dict)


def _read_layout(entry: Entry) -> Layout:
    check_xml_size(entry.size)
    return read_layout(entry.read())


def _read_text(entry: Entry) -> str:
    if entry.size > 4 * MAX_PAGE_SIGNS:
        raise InputError(f"The text has more than {MAX_PAGE_SIGNS:,} characters.")
    text = UnicodeDammit(entry.read(), user_encodings=["utf-8", "latin-1"])
    if not str(text.original_encoding).startswith("utf"):
        raise InputError("Its text file is not in Unicode. Save the text as UTF-8.")
    return text.unicode_markup or ""


def _stem(name: str) -> str:
    """A name without its extension, or the `.bin` and `.nrm` that OCR tools put before it."""
    return IMAGE_NAME.sub("", name).casefold().removesuffix(".bin").removesuffix(".nrm")


def _is(name: Name, suffix: str) -> bool:
    return name.suffix.lower() == suffix


def _kinship(first: Name, second: Name) -> int:
    """How many folders hold both files."""
    return len(set(first.parents) & set(second.parents))


class _Photographs:
    """Image files, to be looked up by the names that transcriptions have or give."""

    def __init__(self, names: Iterable[Name]) -> None:
        self.by_stem: dict[str, list[Name]] = defaultdict(list)
        self.folders: set[Name] = set()
        for name in names:
            if IMAGE_NAME.search(name.name):
                self.by_stem[_stem(name.name)].append(name)
                self.folders.add(name.parent)

    def nearest(self, source: Name, wanted: Name) -> Name | None:
        """The image of this name, whatever its extension, that lies nearest to a transcription."""

        def merit(image: Name) -> tuple[bool, int, int, int, bool]:
            return (
                len(wanted.parts) > 1 and image.parts[-2:] == wanted.parts[-2:],
                _kinship(image, source),
                len(set(image.parent.parts) & set(source.parent.parts)),
                -len(image.parts),
                image.name == wanted.name,
            )

        found = self.by_stem.get(_stem(wanted.name), [])
        if source.parent in self.folders:
            # In a folder of pages, another book's page of the same name is not the missing one.
            found = [
                image
                for image in found
                if image.parent == source.parent or names_a_kind(image.parent) or merit(image)[0]
            ]
        if not found:
            return None
        best = max(found, key=merit)
        for other in found:
            if merit(other) == merit(best) and other.parent != best.parent:
                raise InputError(
                    f"Its image could be in “{best.parent.name}” or in “{other.parent.name}”. "
                    "Put the transcription in the same folder as its image."
                )
        return best


class _Search:
    """Pairs transcriptions with photographs, and keeps account of what is left over."""

    def __init__(self, files: PageFiles) -> None:
        self.files = files
        self.skipped = list(files.skipped)
        self.images = {name for name in files.given if IMAGE_NAME.search(name.name)}
        self.entries = files.beside_loose() | files.given
        self.near = _Photographs(self.entries)
        self.far: _Photographs | None = None
        self.paired: dict[Name, Name] = {}

    def _skip(self, name: Name, reason: str) -> None:
        if name in self.files.given or name.stem.casefold() in self._wanted:
            self.skipped.append(Skipped(self.files.short(name), reason))

    @cached_property
    def _wanted(self) -> set[str]:
        return {_stem(image.name) for image in self.images}

    def _candidates(self, source: Name, stated: str) -> list[Name]:
        """The image that a transcription names, then the one that has its own name."""
        own = source.stem.removesuffix(".alto").removesuffix(".page").removesuffix(".gt")
        names = [Name(name) for name in (portable_name(stated), own) if name]
        found = [image for name in names if (image := self.near.nearest(source, name))]
        if found or source not in self.files.given or not _is(source, ".xml"):
            return found
        if self.far is None:
            self.entries = self.files.around() | self.entries
            self.far = _Photographs(self.entries)
        found = [image for name in names if (image := self.far.nearest(source, name))]
        if not found:
            raise InputError(f"Its image, “{names[0].name}”, was not found.")
        return found

    def pair_layouts(self) -> None:
        """Give each image one XML file: for choice one with text, nearby, and of its own name."""
        claims = []
        for source in [name for name in self.entries if _is(name, ".xml")]:
            try:
                layout = _read_layout(self.entries[source])
                found = self._candidates(source, layout.image_name)
            except NotATranscriptionError as error:
                if source.stem.casefold() in self._wanted or len(self.files.given) == 1:
                    self._skip(source, str(error))
                continue
            except InputError as error:
                self._skip(source, str(error))
                continue
            if found:
                rank = (
                    not any(line.text for line in layout.lines),
                    source not in self.files.given,
                    -_kinship(source, found[0]),
                    source.stem.casefold() != _stem(found[0].name),
                )
                claims.append((rank, source, found))
        for _, source, found in sorted(claims):
            image = next((image for image in found if image not in self.paired), None)
            if image is None:
                other = self.files.short(self.paired[found[0]])
                if source in self.files.given:
                    self._skip(source, f"Its image, {found[0].name}, is harvested from {other}.")
            else:
                self._pair(image, source)

    def pair_texts(self) -> None:
        """Plain text serves for an image that has no XML."""
        for source in [name for name in self.entries if _is(name, ".txt")]:
            try:
                for image in self._candidates(source, ""):
                    if image not in self.paired:
                        self._pair(image, source)
            except InputError as error:
                self._skip(source, str(error))

    def _pair(self, image: Name, source: Name) -> None:
        self.paired[image] = source
        if source in self.files.given:
            self.images.add(image)

    def readers(self, image: Name) -> tuple[Callable[[], Layout] | None, Callable[[], str] | None]:
        """What reads an image's layout, and what reads its plain text."""
        source = self.paired.get(image)
        if source is None:
            return None, None
        entry = self.entries[source]
        if _is(source, ".xml"):
            return partial(_read_layout, entry), None
        return None, partial(_read_text, entry)

    def folder_of(self, image: Name) -> Name:
        """The folder of the book that an image is from."""
        folder = image.parent
        apart = self.paired.get(image, image).parent != folder
        if names_a_kind(folder) and (apart or folder not in self.files.tops):
            return folder.parent
        return folder


def _document_names(folders: set[Name]) -> Mapping[Name, str]:
    """Each folder's name, with as many folders above it as will tell it from the others."""
    names: dict[Name, str] = {}
    for depth in range(1, 2 + max((len(folder.parts) for folder in folders), default=0)):
        endings = {f: "/".join(f.parts[-depth:]) for f in folders if f not in names}
        counts = Counter(endings.values())
        names |= {folder: name for folder, name in endings.items() if counts[name] == 1}
    return names


def discover_pages(source: Files) -> Discovery:
    """Every photograph of a source, transcribed or not. No image is read yet."""
    files = gather_files(source)
    search = _Search(files)
    search.pair_layouts()
    search.pair_texts()
    folders = {image: search.folder_of(image) for image in search.images}
    names = _document_names(set(folders.values()))
    tables = DocumentTables(files)

    pages: dict[str, Page] = {}
    described, documents = {}, dict[str, dict[str, str]]()
    for image in sorted(search.images, key=lambda image: (image not in search.paired, image)):
        fields = tables.describe(image)
        page = Page(
            image.name,
            fields.get("document", names[folders[image]]),
            search.entries[image].read,
            *search.readers(image),
            Source(folio=files.folios.get(image, "")),
        )
        if page.title in pages:
            reason = f"Another image is already the page {page.title}."
            search.skipped.append(Skipped(files.short(image), reason))
            continue
        pages[page.title] = page
        described[page.title] = {name: fields[name] for name in FIELDS if name in fields}
        agreed = documents.setdefault(page.document, described[page.title])
        documents[page.document] = dict(agreed.items() & fields.items())
    ordered = sorted(pages.values(), key=lambda page: (page.document, page.name))
    return Discovery(tuple(ordered), documents, described, (*search.skipped, *tables.skipped()))
