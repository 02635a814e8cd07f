"""Finds the Chinese words that deny, forbid or warn, and passes over those that only look as if they did."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from caremi.language.clauses import clause_after, clause_before
from caremi.language.tables import rows, table_cache

Kind = Literal["plain", "prohibition", "needless", "absence", "warning", "exception", "term", "idiom"]

DENYING: tuple[Kind, ...] = ("plain", "prohibition", "needless", "absence", "warning")
LOOKALIKES: tuple[Kind, ...] = ("term", "idiom")
NEGATIVE: tuple[Kind, ...] = (*DENYING, "exception", "term")  # to add or drop one changes what a text says

PREFIXES = "不无未非"  # each turns a term into its opposite
NEGATIVE_CHARACTERS = f"{PREFIXES}没勿否"
# Beside a negation these make it a matter of degree: the least likely is not the impossible.
MATTER_OF_DEGREE = re.compile("最|较|[少罕]见|不常|不太|不大|暂|一般|主要不|很少")
_EITHER_WAY = r"(?P<verb>[^\W不没])[不没](?P=verb)"  # 是不是 and 有没有 only ask


class Negation(NamedTuple):
    kind: Kind
    bears_on: str  # as `negations.txt` explains
    start: int
    end: int


def negations_in(text: str, kinds: Collection[Kind] = DENYING) -> list[Negation]:
    pattern, entries = _table()
    found = (Negation(*entries.get(word[0], ("idiom", "nothing")), *word.span()) for word in pattern.finditer(text))
    return [negation for negation in found if negation.kind in kinds]


def without_lookalikes(text: str) -> str:
    """The text with a _ for each of 不良, 非常, 是不是 and their like, for a caller with patterns of its own."""
    for found in reversed(negations_in(text, LOOKALIKES)):
        text = f"{text[: found.start]}_{text[found.end :]}"
    return text


def denial_before(text: str, start: int, kinds: Collection[Kind] = DENYING, reach: int = 4) -> Kind | None:
    """How the term at `start` is denied by a word that ends at most `reach` characters before it, in its clause."""
    clause = clause_before(text, start)
    found = negations_in(clause)
    reaches = {"next": 0, "following": reach, "either": reach}
    for word in reversed(found):
        if word.kind in kinds and len(clause) - word.end <= reaches.get(word.bears_on, -1):
            is_undone = any(other.end == word.start and other.kind == "plain" for other in found)  # 不能排除
            return None if is_undone else word.kind
    return None


def denial_of(text: str, start: int, end: int, reach: int = 4) -> Kind | None:
    """How the term between two offsets is denied or warned against in its clause, from either side."""
    later = negations_in(clause_after(text, end))
    kinds = (word.kind for word in later if word.start <= reach and word.bears_on in ("preceding", "either"))
    return denial_before(text, start, reach=reach) or next(kinds, None)


@table_cache()
def _table() -> tuple[re.Pattern[str], dict[str, tuple[Kind, str]]]:
    entries: dict[str, tuple[Kind, str]] = {}
    for kind in (*NEGATIVE, "idiom"):
        for row in rows("negations.txt", kind):
            bears_on, _, words = " ".join(row).rpartition(":")
            entries |= dict.fromkeys(words.split(), (kind, bears_on or "following"))
    words = "|".join(map(re.escape, sorted(entries, key=len, reverse=True)))
    firsts = re.escape("".join({word[0] for word in entries}))  # spares most characters a try of every word
    return re.compile(f"{_EITHER_WAY}|(?=[{firsts}])(?:{words})"), entries
