"""The words by which a fact shows the advice that a claim supersedes.

`潜伏期 初产妇|产程 -经产妇 → 16小时` is a fact that has 潜伏期, either 初产妇 or 产程, and not 经产妇,
and whose key is 16 hours. `16..20小时` is any amount within those two, and `；` separates wordings.
They are plain words and not patterns, so that experts can check them.
"""

import math
import re
from collections.abc import Iterable
from functools import cached_property

from caremi.claims.implied import Section, implied_by
from caremi.language.comparison import edges
from caremi.language.folding import fold
from caremi.language.negation import NEGATIVE_CHARACTERS, negations_in
from caremi.language.quantities import Quantity, quantities_in
from caremi.language.tables import table_cache
from caremi.schemas.facts import OldWording
from caremi.schemas.steps import Rejection

_SPAN = re.compile(r"(\d+(?:\.\d+)?)\.\.(\d+(?:\.\d+)?)(\D*)")
_RATIO = re.compile(r"\d[/:×]\d")
_CLAUSE = re.compile("[^,;。]+")
_IS_WELL = re.compile(r"(?:(?<![不欠])(?:正常|良?好)|无异常|未见异常|阴性|\(-\)|胎心率?1[1-5]\d次/分)$")


class Text:
    """A part of a fact, as written, under the usual names of things, and with the words that it implies."""

    def __init__(self, written: str, *implying: Section) -> None:
        from caremi.evidence.revisions.normalising import plain  # a reader of claims does without the tables

        self.folded, self.plain = fold(written).replace("∶", ":"), plain(written)
        self.spellings = f"{self.folded}\n{self.plain}"
        self.implied = implied_by(self.folded, *implying)

    @cached_property
    def amounts(self) -> list[Quantity]:
        return list(quantities_in(self.folded))

    @cached_property
    def _findings(self) -> "Text":
        """Without what is absent or normal: 无呕吐 and 心肺正常 are no reason for an exception."""
        clauses = (clause for clause in _CLAUSE.findall(self.folded) if not _IS_WELL.search(clause))
        return Text(",".join(map(_before_absence, clauses)))

    def has(self, word: str) -> bool:
        if word in self.implied:
            return True
        match _read(word):
            case str(literal):
                return literal in self.spellings
            case re.Pattern() as pattern:
                return bool(pattern.search(self.spellings))
            case (wanted, is_span):
                return any(_is_meant(wanted, is_span, amount) for amount in self.amounts)

    def has_all(self, groups: Iterable[Iterable[str]], unless: Iterable[str]) -> bool:
        return all(any(map(self.has, group)) for group in groups) and not any(map(self._bars, unless))

    def _bars(self, word: str) -> bool:
        is_finding = not (word[0].isdigit() or any(each in word for each in NEGATIVE_CHARACTERS))
        return self.has(word) and (not is_finding or self._findings.has(word))


def _before_absence(clause: str) -> str:
    absent = (word.start for word in negations_in(clause) if word.kind == "absence" or clause[word.start] == "未")
    return clause[: next(absent, None)]


def old_wordings(cell: str) -> tuple[OldWording, ...] | Rejection:
    wordings = []
    for written in filter(str.strip, re.split("[;；]", cell.replace("->", "→").replace("｜", "|"))):
        sides = [_side(side) for side in written.split("→")]
        if len(sides) != 2 or not (sides[0][0] or sides[1][0]):
            example = "Write the question's words, an arrow and the old answer: 潜伏期 初产妇 → 16小时."
            return Rejection("unclear_outdates", f"What it outdates is {written.strip()[:30]!r}. {example}")
        (anywhere, nowhere), (in_key, not_in_key) = sides
        wordings.append(OldWording(anywhere=anywhere, nowhere=nowhere, in_key=in_key, not_in_key=not_in_key))
    return tuple(wordings)


def _side(text: str) -> tuple[tuple[tuple[str, ...], ...], tuple[str, ...]]:
    groups = [(part.startswith("-"), tuple(filter(None, part.removeprefix("-").split("|")))) for part in text.split()]
    wanted = tuple(words for is_barred, words in groups if words and not is_barred)
    return wanted, tuple(word for is_barred, words in groups if is_barred for word in words)


@table_cache(20_000)
def _read(word: str) -> str | re.Pattern[str] | tuple[Quantity, bool]:
    word = fold(word)
    span = _SPAN.fullmatch(word)
    text = f"{span[1]}~{span[2]}{span[3]}" if span else word
    if text[:1].isdigit() and not _RATIO.search(text):
        for amount in quantities_in(text):
            if amount.span == (0, len(text)):
                return amount, bool(span)
    # CT is not in OCT, nor 5:1 in 15:1.
    before, after = ("a-z" if end.isalpha() else r"\d" if end.isdigit() else "" for end in _latin_ends(word))
    if not (before or after):
        return word
    return re.compile(f"(?<![{before}])" * bool(before) + re.escape(word) + f"(?![{after}])" * bool(after))


def _latin_ends(word: str) -> list[str]:
    return [end if end.isascii() else "" for end in (word[:1], word[-1:])]


def _is_meant(wanted: Quantity, is_span: bool, amount: Quantity) -> bool:
    """What an amount is per is often said in words, and a bare number takes any unit."""
    if wanted.unit and wanted.unit.partition("/")[0] != amount.unit.partition("/")[0]:
        return False
    ours, theirs = edges(wanted), edges(amount)
    if is_span:
        return all(wanted.low - 1e-9 <= edge <= wanted.high + 1e-9 for edge in theirs)
    return len(ours) == len(theirs) and all(map(math.isclose, ours, theirs))
