"""Checks that a model's English or Spanish wording keeps the original's numbers, units, negation and direction."""

import re
from collections import Counter
from collections.abc import Sequence

from caremi.exams.en_es.cues import first_cue
from caremi.language.characters import HAN
from caremi.language.en_es import holds, negations, spaced_language, words
from caremi.schemas.base import Language
from caremi.schemas.steps import Rejection

MOST_ADDED = 150  # characters

_UNIT = re.compile(
    r"[mμnkdp]?[gl]|mcg|[mμ]?mol|meq|i?u|ui|[cmnμ]?m|mmhg|kcal|h|min"
    r"|(?:second|minute|hour|day|week|month|year|segundo|minuto|hora|dia|semana|ano)s?|mes(?:es)?"
)
_RANK = {"most", "best", "main", "mainly", "first", "only", "mejor", "principal", "principalmente", "unico", "unica"}
# Without accents. Each side of a direction, in both languages.
OPPOSITES = (
    ("increase increases increased aumenta aumento", "decrease decreases decreased reduces disminuye disminucion"),
    ("higher highest greater maximum mayor maximo maxima", "lower lowest smaller minimum menor minimo minima"),
    ("most more mas", "least less menos"),
    ("before antes", "after despues"),
    ("early earliest precoz temprano", "late latest tardio tardia"),
    ("left izquierdo izquierda", "right derecho derecha"),
    ("acute agudo aguda", "chronic cronico cronica"),
)


def drift(old: str, new: str, options: Sequence[str], language: Language) -> Rejection | None:
    """How `new` departs from `old`, if it does. Neither should hold an option."""
    was, now = set(words(old)), set(words(new))
    if len(new) > len(old) + MOST_ADDED:
        return Rejection("too_long", f"The wording adds over {MOST_ADDED} characters.")
    if re.search(f"{HAN}|[。，？]", new) or spaced_language(new) not in (None, language, spaced_language(old)):
        return Rejection("changed_language", f"The wording is in another language: {new}")
    if _amounts(old) != _amounts(new):
        return Rejection("changed_numbers", f"A number or unit changed: {new}")
    if negations(old, language) != negations(new, language):
        return Rejection("changed_negation", f"A negation came or went: {new}")
    if bool(was & _RANK) != bool(now & _RANK):
        return Rejection("changed_sense", f"A superlative came or went: {new}")
    for sides in OPPOSITES:
        before, after = ({side for side in sides if found.intersection(side.split())} for found in (was, now))
        if before and after - before:
            return Rejection("changed_sense", f"A word was turned into its opposite: {new}")
    if named := [option for option in options if _names(new, option) and not _names(old, option)]:
        return Rejection("answer_leaked", f"The wording names {named[0]}: {new}")
    return first_cue(language, stem=new)


def _names(text: str, option: str) -> bool:
    return len(option) > 1 and holds(text, option)  # the option A is not named by every "a"


def _amounts(text: str) -> Counter[tuple[str, str]]:
    """Each number with its unit, and each name with a digit in it, so that B12 cannot become B6."""
    found = words(text)
    return Counter(
        (word, after.removesuffix("s") if _UNIT.fullmatch(after) else "")
        for word, after in zip(found, [*found[1:], ""], strict=False)
        if any(map(str.isdigit, word))
    )
