"""Long names, such as shelfmarks, shortened so that they can still be told apart."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

_WORD = re.compile(r"[^\W_]{1,12}[\W_]{0,2}|[\W_]")


def shortened(text: str, length: int) -> str:
    """Text of at most this length. For names that stand together, use `shortened_apart`."""
    half = (length - 1) // 2
    return text if len(text) <= length else f"{text[:half]}…{text[-half:]}"


def shortened_apart(names: Iterable[str], length: int) -> list[str]:
    """Each name in at most `length` characters, keeping the words in which the names differ.

    Different names always come out different: if their words cannot do it, they are numbered.
    """
    names = list(names)
    words = {name: _WORD.findall(name) for name in names}
    short = {
        name: name if len(name) <= length else _telling_words(own, words.values(), length)
        for name, own in words.items()
    }
    counts, numbers = Counter(short.values()), Counter[str]()
    for name, text in short.items():
        if counts[text] > 1 and text != name:
            numbers[text] += 1
            number = f" ({numbers[text]})"
            short[name] = shortened(text, max(length - len(number), 3)) + number
    return [short[name] for name in names]


def _telling_words(own: list[str], everyone: Collection[list[str]], length: int) -> str:
    """As many words as fit: those where other names part from it, its last, its first, the rest."""
    forks = {_fork(own, other) for other in everyone} - {len(own)}
    last, kept, latest_first = len(own) - 1, set[int](), sorted(forks, reverse=True)
    for place in [*latest_first[:1], last, *latest_first, 0, *range(last, 0, -1)]:
        if len(_joined(own, kept | {place})) <= length:
            kept.add(place)
    return _joined(own, kept) if kept else shortened("".join(own), length)


def _fork(own: list[str], other: list[str]) -> int:
    """The place of the first word that the other name does not share."""
    return next((at for at, word in enumerate(own) if other[at : at + 1] != [word]), len(own))


def _joined(words: list[str], kept: Collection[int]) -> str:
    text = "".join(word if place in kept else "…" for place, word in enumerate(words))
    return re.sub(r"(?:[\s,._-]*…)+[\s,._-]*", "…", text)
