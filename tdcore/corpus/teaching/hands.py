"""Who wrote what, and when: four scripts, four scribes of each, and three books by each scribe."""

from dataclasses import dataclass
from functools import cache
from string import ascii_uppercase

import numpy as np

SCRIPTS = {
    "Caroline": (915, 965, 1010, 1055),
    "Protogothic": (1100, 1135, 1170, 1205),
    "Textualis": (1245, 1285, 1325, 1365),
    "Humanistic": (1425, 1445, 1470, 1490),
}
"""The middle year of each scribe's career."""

DOCUMENTS_PER_HAND = 3

# Fashion, interpolated between these years. It turns sharply where the humanists go back to
# Caroline models.
_YEARS = (900, 1060, 1200, 1380, 1410, 1510)
_TRAITS = {
    # name: fashion at each year, then the spread between scribes and between one scribe's books
    "fracture": ((0.0, 0.15, 0.62, 1.0, 0.25, 0.0), 0.04, 0.025),
    "width": ((1.14, 1.02, 0.93, 0.85, 1.0, 0.88), 0.04, 0.02),
    "weight": ((0.2, 0.21, 0.225, 0.24, 0.165, 0.13), 0.014, 0.008),
    "nib_angle": ((24, 31, 38, 43, 28, 36), 3.0, 1.5),
    "slant": ((6, 2, 0, 0, 3, 12), 3.0, 1.2),
    "extenders": ((1.15, 1.0, 0.78, 0.62, 1.0, 1.25), 0.06, 0.03),
}
_LATER_FORMS = {
    "a closed": (0, 0, 0.05, 1, 0, 0),
    "a single": (0, 0, 0, 0, 0.1, 0.9),
    "d uncial": (0, 0.1, 0.65, 1, 0.15, 0),
    "i ticked": (0, 0, 0.1, 0.4, 0.5, 0.7),
    "r rotunda": (0, 0, 0.15, 0.35, 0.05, 0),
    "s round": (0, 0.05, 0.3, 0.55, 0.45, 0.8),
}


@dataclass(frozen=True, eq=False)
class Style:
    """A way of writing.

    `weight` is the nib's breadth in x-heights. `nib_angle` and `slant` are degrees, slant to the
    right. `width` and `extenders` scale the ductus across, and beyond the x-height. `later_forms`
    gives the share of each later form in its letter. `habits` seed the turn that each letter
    takes: the scribe's own, and that of the one book. `haste` scales the differences from one
    instance to the next.
    """

    fracture: float
    width: float
    weight: float
    nib_angle: float
    slant: float
    extenders: float
    later_forms: dict[str, float]
    habits: tuple[int, int]
    haste: float


@dataclass(frozen=True, eq=False)
class Document:
    """A simulated book. Its colours and its wear owe nothing to its date or its scribe."""

    number: int
    hand: str
    script: str
    year: int
    style: Style
    ground: tuple[float, ...]
    ink: tuple[float, ...]
    wear: float

    @property
    def name(self) -> str:
        """What the corpus calls it."""
        return f"Simulated MS {self.number:02d}"


def _career(scribe: int, script: str, prime: int) -> list[Document]:
    rng = np.random.default_rng([1, scribe])
    manner = {name: rng.normal(0, spread) for name, (_, spread, _) in _TRAITS.items()}
    haste = rng.uniform(0.8, 1.3)
    books = []
    for book, offset in enumerate(np.linspace(-12, 12, DOCUMENTS_PER_HAND)):
        year = round(prime + offset + rng.uniform(-3, 3))
        # A scribe keeps much of what he was taught, and follows fashion only halfway.
        taught = (year + prime) / 2
        traits = {
            name: float(np.interp(taught, _YEARS, fashion)) + manner[name] + rng.normal(0, spread)
            for name, (fashion, _, spread) in _TRAITS.items()
        }
        traits["fracture"] = min(max(traits["fracture"], 0.0), 1.0)
        later = {form: float(np.interp(taught, _YEARS, at)) for form, at in _LATER_FORMS.items()}
        number = scribe * DOCUMENTS_PER_HAND + book + 1
        # Irrational steps spread the colours evenly over every period; chance would not.
        tan, fading = number * 2**0.5 % 1, number * (1 + 5**0.5) / 2 % 1
        books.append(
            Document(
                number=number,
                hand=f"Scribe {ascii_uppercase[scribe]}",
                script=script,
                year=year,
                style=Style(**traits, later_forms=later, habits=(scribe, number), haste=haste),
                ground=tuple(np.array([243, 235, 216]) - tan * np.array([24, 35, 52])),
                ink=tuple(np.array([38, 28, 24]) + fading * np.array([66, 42, 18])),
                wear=rng.uniform(0.3, 1.0),
            )
        )
    return books


@cache
def documents() -> tuple[Document, ...]:
    """Every simulated book, scribe by scribe from the earliest."""
    scribes = [(script, prime) for script, primes in SCRIPTS.items() for prime in primes]
    return tuple(book for index, scribe in enumerate(scribes) for book in _career(index, *scribe))
