"""Finding the image that a table's row means, however the table spells its name."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from tdcore.corpus.io.files import portable_name
from tdcore.corpus.io.tables import IMAGE_NAME

_MOST_NAMESAKES = 2000


@dataclass(frozen=True, slots=True)
class Mention:
    """A file as a row names it, the table's own folder, and words that may name its folders."""

    file: str
    folder: str = ""
    hints: tuple[str, ...] = ()


def _bare(name: str) -> str:
    return IMAGE_NAME.sub("", name).lower()


def _ends_with(longer: str, shorter: str) -> bool:
    return f"/{longer}".endswith(f"/{shorter}")


class _Index:
    """The files that no row names exactly."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(names)

    @cached_property
    def by_ending(self) -> dict[str, list[str]]:
        endings = defaultdict(list)
        for name in self.names:
            parts = _bare(name).split("/")
            for start in range(len(parts)):
                endings["/".join(parts[start:])].append(name)
        return endings

    def candidates(self, mention: Mention) -> list[str]:
        """Files whose path ends with the mention's, or with which the mention's ends."""
        given = portable_name(mention.file)
        parts = _bare(given).split("/")
        found = self.by_ending.get("/".join(parts), [])
        for start in range(1, len(parts)):
            ending = "/".join(parts[start:])
            found = found or [n for n in self.by_ending.get(ending, []) if _bare(n) == ending]
        if not 1 < len(found) <= _MOST_NAMESAKES:
            return found
        hints = {*mention.hints, *mention.folder.split("/")}
        merits = [
            (
                len(hints.intersection(name.split("/")[:-1])),
                _ends_with(name, given) or _ends_with(given, name),
                _ends_with(IMAGE_NAME.sub("", name), IMAGE_NAME.sub("", given)),
            )
            for name in found
        ]
        best = max(merits)
        return [name for name, merit in zip(found, merits, strict=True) if merit == best]


def _exact(mention: Mention, names: set[str]) -> str:
    given = portable_name(mention.file)
    beside_table = posixpath.normpath(posixpath.join(mention.folder, given))
    return next((name for name in (beside_table, given) if name in names), "")


def match_files(mentions: Sequence[Mention], names: Iterable[str]) -> list[list[str]]:
    """For each mention, the files that it may mean: none, one, or several if it is ambiguous.

    A mention may leave out folders or the extension, add folders above, or differ in case, but it
    never takes a file that another row names exactly.
    """
    present = set(names)
    exact = [_exact(mention, present) for mention in mentions]
    index = _Index(sorted(present.difference(exact)))
    return [
        [name] if name else index.candidates(mention)
        for mention, name in zip(mentions, exact, strict=True)
    ]


def unused_name(name: str, taken: set[str], counts: Counter[str]) -> str:
    """`name`, or `name (2)` and so on if that is taken. The result joins `taken`."""
    stem, suffix = posixpath.splitext(name)
    free = name
    while free in taken:
        counts[name] += 1
        free = f"{stem} ({counts[name] + 1}){suffix}"
    taken.add(free)
    return free
