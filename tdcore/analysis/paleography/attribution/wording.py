"""An attribution in words, which say no more than its numbers do."""

from tdcore.analysis.paleography.attribution import outcomes
from tdcore.analysis.paleography.attribution.calibration import LEAST_HANDS
from tdcore.analysis.paleography.attribution.known import MANY_HANDS, KnownHands
from tdcore.analysis.paleography.attribution.outcomes import Judgement, Likeness
from tdcore.analysis.paleography.evidence import OUT_OF_RANGE, Evidence

ONE_BOOK = (
    "The library's trials compare pages of one book, as none of its scribes is known in two. "
    "Another book by the same scribe may lie further off, and a colleague's page nearer."
)

_GRADED = {
    outcomes.VERY_LIKELY: "very likely the same hand as",
    outcomes.PROBABLY: "probably the same hand as",
    outcomes.UNDECIDED: "undecided whether it is the same hand as",
    outcomes.PROBABLY_NOT: "probably not the same hand as",
    outcomes.VERY_UNLIKELY: "very unlikely to be the same hand as",
}


def graded_verdict(grade: str, hand: str) -> str:
    """The answer to "is it by this one scribe?"."""
    return f"{_GRADED[grade]} {hand}"


def advice(declined: str | None, known: KnownHands, found: Judgement, why: Evidence) -> str:
    """What the judgement rests on, and what would help where there is no match."""
    first, rival = known.hands[[found.first, found.rival]]
    reasons = {
        outcomes.TOO_FEW_HANDS: f"{first} is the nearer, but it takes at least {LEAST_HANDS} hands "
        "to learn how near a stranger comes. Add other hands of the same script.",
        OUT_OF_RANGE: "Its letters are unlike those of any hand here. Add hands in its kind of "
        "script, and check that its letters are cut and labelled as the reference's are.",
        outcomes.TWO_ALIKE: f"{first} and {rival} both stand out from the rest. If they are one "
        "scribe, give them one name in the hand column; if not, cut more of the letters that part "
        "them.",
        outcomes.UNPROVEN: f"{_standing(first, why)} More letters, or more hands of the same "
        "script to compare with, would settle it.",
        outcomes.NONE_OF_THESE: f"{first} is no nearer than scribes who are not in the reference "
        "come, and no other known hand is nearer. Add other candidates, or more of the query's "
        "letters.",
    }
    sentences = [reasons.get(declined or "", "")]
    if found.likeness and declined != OUT_OF_RANGE:
        sentences.insert(0, _trials(found.likeness, first))
    if found.scores[found.rival] > found.scores[found.first]:
        sentences.append(f"The library's {rival} is nearer.")
    return " ".join(filter(None, sentences))


def _standing(first: str, why: Evidence) -> str:
    """Say that a hand may be the scribe only if its score and most of the letters are for it."""
    letters, against = len(why.by_letter), int((why.by_letter["contribution"] <= 0).sum())
    if why.total > 0 and 2 * against < letters:
        return (
            f"{first} may be the scribe: {letters - against} of the {letters} letters speak for "
            "that, but scribes who are not in the reference sometimes come as near."
        )
    return (
        f"{first} is the nearest, but the letters neither show it to be the scribe nor rule it "
        f"out: {against} of the {letters} speak against it."
    )


def _trials(likeness: Likeness, hand: str) -> str:
    return (
        f"Its distance from {hand} is {max(likeness.distance, 0):.2f}. Of {likeness.trials} trials "
        f"with the library's pages, {likeness.own_as_far} lay as far from another page of their "
        f"own book, and {likeness.other_as_near} as near to the most similar other book."
    )


def already_known(hands: list[str], other_pages: bool) -> str:
    """Why a query that is in the reference cannot match its own hand, and what to do."""
    remedy = (
        "Test it against that book's other pages: on the command line, with --other-pages."
        if other_pages
        else "To test that hand, ask with letters of it that the reference does not have."
    )
    return (
        f"Its own letters may not be its evidence, so {', '.join(hands)} was withheld and could "
        f"not be named. No other hand matches. {remedy}"
    )


def several_hands(verdicts: dict[str, str]) -> str:
    """The answer for each part of a query."""
    parts = " ".join(f"{name}: {verdict}." for name, verdict in verdicts.items())
    return f"Each hand's part was answered by itself. {parts}"


def cautions(known: KnownHands, found: Judgement, matched: bool) -> tuple[str, ...]:
    """What must be said with a match, or with a grade."""
    record, alone = known.validation, matched and found.likeness is None
    toned = record.hands > 1 and 0 < (record.tone_first or 0) >= record.right_first
    said = {
        ONE_BOOK: found.likeness is not None,
        "The reference could only be tested on naming a document from its own letters, which is a "
        "stand-in for naming a scribe, and easier.": alone and record.held_out == "letters",
        "The reference was tested on other pages of the same books, which is easier than finding "
        "a scribe in another book.": alone and record.held_out == "pages",
        "The photographs' tone alone names these hands as well as the letters do. Tone is not "
        "used, but check the strokes: pen, support and camera also leave their mark.": (
            matched and toned
        ),
        f"The threshold for a match rests on only {record.hands} hands, and is itself rough.": (
            alone and record.hands < MANY_HANDS
        ),
    }
    return tuple(caution for caution, applies in said.items() if applies)
