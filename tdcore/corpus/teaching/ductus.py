"""The ductus: the path of the pen through each form of each letter.

The unit is the height of an x, and y runs up from the baseline. Each stroke is given twice, knot
for knot: round, as in Caroline minuscule, and broken, as in Textualis. A hand lies between the two.
"""

from functools import cache

import numpy as np

from tdcore.arrays import Floats

_STROKES = {
    "minim": (
        "-.13,.86 -.02,.96 0,.78 0,.22 .04,.05 .17,.1",
        "-.18,.9 -.12,.97 0,.84 0,.17 .12,.04 .2,.12",
    ),
    "post": (
        "-.13,.86 -.02,.96 0,.78 0,.3 0,.12 .01,.04",
        "-.18,.9 -.12,.97 0,.84 0,.17 .12,.04 .16,.08",
    ),
    "stem": ("0,.94 0,.6 0,.22 .04,.05 .17,.1", "0,.92 0,.6 0,.17 .12,.04 .2,.12"),
    "ascender": (
        "-.11,1.7 -.01,1.79 0,1.55 0,.24 .07,.05 .25,.1",
        "-.1,1.82 0,1.72 0,1.55 0,.17 .14,.03 .25,.13",
    ),
    "tall post": (
        "-.11,1.7 -.01,1.79 0,1.55 0,.3 0,.12 .01,.04",
        "-.1,1.82 0,1.72 0,1.55 0,.17 .12,.04 .16,.08",
    ),
    "descender": (
        "-.13,.86 -.02,.96 0,.78 0,-.3 0,-.6 -.03,-.78",
        "-.18,.9 -.12,.97 0,.84 0,-.3 0,-.62 -.06,-.78",
    ),
    "tail": ("0,.94 0,.3 0,-.5 -.01,-.78", "0,.92 0,.3 0,-.64 .08,-.76"),
    "arch": (
        "0,.66 .17,.88 .39,.95 .55,.74 .56,.22 .6,.05 .73,.1",
        "0,.72 .2,.86 .39,.98 .56,.83 .56,.17 .68,.04 .76,.12",
    ),
    "cup": (
        "-.13,.86 -.02,.96 0,.78 0,.28 .16,.05 .38,.11 .56,.33",
        "-.18,.9 -.12,.97 0,.84 0,.18 .19,.03 .38,.16 .56,.28",
    ),
    "left bow": (
        ".36,.96 .1,.82 0,.5 .1,.17 .36,.04 .66,.21",
        ".3,.99 0,.8 0,.5 0,.2 .22,.03 .52,.22",
    ),
    "right bow": (
        ".32,.96 .62,.85 .75,.52 .66,.21 .4,.04",
        ".28,.98 .56,.8 .56,.5 .56,.22 .26,.04",
    ),
    "cap": (".3,.95 .46,.96 .62,.85", ".26,.97 .37,.9 .48,.83"),
    "roof": (".3,.95 .5,.95 .68,.84", ".26,.98 .42,.92 .56,.86"),
    "eye": (".3,.95 .52,.91 .62,.68", ".26,.97 .38,.87 .5,.75"),
    "tongue": (".03,.54 .74,.68", "0,.44 .52,.74"),
    "lobe": (
        "0,.68 .2,.91 .46,.93 .67,.66 .63,.25 .36,.04",
        "0,.72 .2,.87 .37,.98 .56,.82 .56,.22 .26,.03",
    ),
    "a back": (
        ".05,.88 .24,.97 .43,.78 .5,.3 .58,.06 .73,.1",
        ".06,.8 .32,.98 .54,.82 .54,.17 .66,.04 .75,.12",
    ),
    "a belly": (".45,.6 .18,.48 0,.26 .15,.04 .48,.24", ".54,.62 0,.43 0,.19 .18,.03 .54,.26"),
    "a loop": (".08,.89 .02,.72 .18,.52", ".08,.82 .02,.7 .16,.52"),
    "b stem": (
        "-.11,1.7 -.01,1.79 0,1.55 0,.36 .12,.1 .36,.04",
        "-.1,1.82 0,1.72 0,1.55 0,.2 .12,.11 .26,.03",
    ),
    "d back": (
        "0,1.52 .36,1.2 .67,.8 .72,.42 .6,.15 .38,.04",
        "-.04,1.46 .27,1.1 .56,.8 .56,.5 .56,.22 .26,.04",
    ),
    "g left": (".32,.97 .07,.84 .02,.58 .16,.35 .36,.33", ".3,.99 0,.8 0,.24 .2,.08 .56,.3"),
    "g right": (".3,.97 .55,.84 .56,.52 .36,.33", ".28,.98 .56,.84 .56,.5 .56,.3"),
    "g tail": (
        ".2,.32 .26,.1 .57,-.05 .68,-.38 .38,-.7 .04,-.57 0,-.28",
        ".56,.4 .56,.2 .57,-.05 .64,-.28 .32,-.66 .14,-.52 -.04,-.38",
    ),
    "g link": ("-.02,-.3 .06,-.1 .28,.06", "-.04,-.38 .08,-.17 .22,.04"),
    "g ear": (".48,.9 .8,.93", ".5,.88 .76,.88"),
    "h limb": (
        "0,.66 .2,.9 .44,.93 .62,.66 .59,.25 .46,.03",
        "0,.72 .2,.86 .39,.98 .56,.83 .56,.05 .34,-.34",
    ),
    "tick": ("0,1.28 .08,1.36", "-.08,1.26 .16,1.6"),
    "p base": ("0,.16 .18,.05 .36,.04", "-.14,.16 .1,.12 .3,.04"),
    "shoulder": ("0,.64 .16,.87 .32,.95 .5,.87", "0,.72 .16,.86 .3,.98 .45,.84"),
    "r hook": ("0,.82 .22,.96 .42,.78 .27,.47 .02,.15", "0,.82 .2,.98 .42,.78 .36,.54 .02,.2"),
    "r foot": (".02,.15 .26,.05 .52,.1", ".02,.2 .26,.04 .46,.16"),
    "staff": (
        "0,-.12 0,.5 0,1.25 .1,1.64 .32,1.78 .52,1.66",
        ".14,.03 0,.17 0,1.25 0,1.58 .26,1.82 .46,1.66",
    ),
    "spur": ("-.15,.92 0,.92", "-.14,.96 0,.86"),
    "f bar": ("-.16,.9 .42,.93", "-.16,.88 .42,.88"),
    "s spine": (
        ".53,.86 .32,.96 .08,.8 .19,.56 .45,.43 .54,.21 .28,.04 0,.15",
        ".56,.88 .28,.98 0,.78 .04,.6 .54,.46 .56,.22 .28,.03 -.02,.16",
    ),
    "t stem": (".18,.96 .06,.62 .06,.25 .28,.04 .58,.19", ".12,1.2 .08,.9 .08,.19 .28,.03 .52,.19"),
    "t bar": ("-.16,.88 .2,.93 .58,.94", "-.12,.88 .2,.88 .52,.88"),
    "x thick": ("-.04,.9 .1,.94 .32,.52 .54,.08 .72,.08", "0,.9 .1,.97 .3,.6 .42,.16 .62,.04"),
    "x thin": (".68,.9 .56,.92 .32,.5 .04,0 -.14,-.1", ".66,.86 .54,.96 .3,.56 .08,.04 -.12,-.16"),
}

HAIRLINES = frozenset({"tongue", "g link"})
"""Strokes made with the corner of the nib."""

# A stroke's name, or its name and how far to the right it lies when round and when broken.
_FORMS: dict[str, tuple[str | tuple[str, float, float], ...]] = {
    "a": ("a back", "a belly"),
    "a closed": ("a back", "a belly", "a loop"),
    "a single": ("left bow", "roof", ("stem", 0.68, 0.56)),
    "b": ("b stem", "lobe"),
    "c": ("left bow", "cap"),
    "d": ("left bow", "roof", ("ascender", 0.68, 0.56)),
    "d uncial": ("left bow", "d back"),
    "e": ("left bow", "eye", "tongue"),
    "f": ("staff", "f bar"),
    "g": ("g left", "g right", "g tail", "g link", "g ear"),
    "h": ("tall post", "h limb"),
    "i": ("minim",),
    "i ticked": ("minim", "tick"),
    "l": ("ascender",),
    "m": ("post", "arch", ("arch", 0.56, 0.56)),
    "n": ("post", "arch"),
    "o": ("left bow", "right bow"),
    "p": ("descender", "lobe", "p base"),
    "q": ("left bow", "roof", ("tail", 0.68, 0.56)),
    "r": ("post", "shoulder"),
    "r rotunda": ("r hook", "r foot"),
    "s": ("staff", "spur"),
    "s round": ("s spine",),
    "t": ("t stem", "t bar"),
    "u": ("cup", ("minim", 0.56, 0.56)),
    "x": ("x thick", "x thin"),
}

FORMS = tuple(_FORMS)
"""A form's name begins with its letter, and the oldest form has no more name than that."""

ALPHABET = "".join(form for form in FORMS if len(form) == 1)

_STEPS = np.linspace(0, 1, 4, endpoint=False)[:, None, None]


@cache
def _paths(stroke: str) -> tuple[Floats, Floats]:
    """Points (m, 2) along the round stroke, a Hermite spline, and along the broken one."""
    curved, broken = (
        np.array([knot.split(",") for knot in knots.split()], float) for knots in _STROKES[stroke]
    )
    chords = np.diff(curved, axis=0)
    lengths = np.linalg.norm(chords, axis=1, keepdims=True)
    # Each chord's direction counts inversely to its length, which keeps long stems straight.
    weighted = chords * lengths**-0.5
    headings = np.pad(weighted, ((1, 0), (0, 0))) + np.pad(weighted, ((0, 1), (0, 0)))
    headings /= np.linalg.norm(headings, axis=1, keepdims=True)
    reach, t = np.minimum(lengths, 0.45), _STEPS
    swerve = reach * t * (1 - t) * ((1 - t) * headings[:-1] - t * headings[1:])
    spline = curved[:-1] + t * t * (3 - 2 * t) * chords + swerve
    straight = broken[:-1] + t * np.diff(broken, axis=0)
    return (
        np.vstack([*spline.swapaxes(0, 1), curved[-1]]),
        np.vstack([*straight.swapaxes(0, 1), broken[-1]]),
    )


def ductus(form: str, fracture: float) -> list[tuple[str, Floats]]:
    """Each stroke of a form, as its name and points (m, 2). `fracture` is 0 round, 1 broken."""
    strokes: list[tuple[str, Floats]] = []
    for entry in _FORMS[form]:
        name, round_x, broken_x = (entry, 0.0, 0.0) if isinstance(entry, str) else entry
        curved, broken = _paths(name)
        points = (1 - fracture) * np.add(curved, [round_x, 0]) + fracture * np.add(
            broken, [broken_x, 0]
        )
        strokes.append((name, points))
    return strokes
