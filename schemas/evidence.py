"""Passages offered as evidence for a fact."""

from typing import Literal

from caremi.schemas.base import Record, unless_default
from caremi.schemas.steps import Drop

Support = Literal["strong", "partial", "none"]
FEWEST_PASSAGES = 5000  # a smaller library misses most facts, so a lack of support there proves nothing
CLAIM = "(claim)"  # stands for the corpus, where the text is a claim that a correction was taken from


class Evidence(Record):
    id: str  # from the passage's text alone
    corpus: str
    ref: str  # file name:line or record number
    text: str  # as in the source, damage included
    sentence: tuple[int, int] | None = None  # the deciding sentence, as offsets into `text`
    support: Support = "none"
    favours: str | None = None  # the wrong key that it gives as the answer; `sentence` is then where
    leads_to: str | None = unless_default(None)  # the first step of a chain: the condition that it finds in the case
    heading: str | None = None  # the headings above it, outermost first; often the only mention of its subject
    title: str | None = None
    url: str | None = None
    date: str | None = None  # ISO 8601, as exact as the source: 2020, 2020-08 or 2020-08-18


class CorpusCount(Record):
    """What became of a corpus. A record that could not be read counts as one passage."""

    corpus: str
    files: int
    kept: int
    drops: tuple[Drop, ...] = ()  # bad rows one by one; short and repeated passages by file

    @property
    def dropped(self) -> dict[str, int]:
        reasons = sorted({drop.reason for drop in self.drops})
        return {reason: sum(drop.rows for drop in self.drops if drop.reason == reason) for reason in reasons}
