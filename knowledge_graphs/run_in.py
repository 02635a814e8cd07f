"""Entries with no heading of their own. A book numbers a paragraph and opens it with the name: 2.蚕豆病多见于…."""

import re
from collections.abc import Iterator, Sequence

from caremi.evidence.changes import FARTHEST
from caremi.evidence.headings import subject_of
from caremi.evidence.passage_store import PassageStore

# Outermost first. An item runs until the next marker of its own kind or of an outer one.
_MARKERS = (r"[\[【]附[\]】]", r"[\dl]{1,2}\.(?=\D|\d+-?[^\d\W_a-z])", r"\([\dl]{1,2}\)", r"[\dl]{1,2}\)")
MARKER_ENDS = ".)]】"
_OPENING = re.compile("|".join(f"({marker})" for marker in _MARKERS))
_CLOSING = re.compile(rf"(?:^|(?<=[。\]】]))(?:{_OPENING.pattern})")
_NOT_THE_SUBJECT = tuple("、和或及与儿")  # after the name
_ITEMS_ARE_OTHERS = re.compile("因素|原因|并发症|影响|适应|禁忌")  # such sections list causes or effects by name


def run_in_entry(store: PassageStore, key: int, names: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """The key, start and end of each stretch of text in an entry that opens in this passage, if one does."""
    heading, text = store.texts([key])[0].split("\n", 1)
    opening = next((found for found in _OPENING.finditer(text) if _names_it(text, found.end(), names)), None)
    if opening is None or _ITEMS_ARE_OTHERS.search(heading.rpartition("›")[2]):
        return
    level, start, read = opening.lastindex or 0, opening.start(), opening.end()
    for _ in range(FARTHEST):
        closing = next((found for found in _CLOSING.finditer(text, read) if (found.lastindex or 0) <= level), None)
        yield key, start, closing.start() if closing else len(text)
        if closing or not (following := store.around(key)[1]):
            return
        key, start, read = following[0], 0, 0
        above, text = store.texts([key])[0].split("\n", 1)
        # An appendix has sections of its own, which stand under the heading of the entry before it.
        if above != heading and not (level == 1 and subject_of(above) == subject_of(heading)):
            return


def _names_it(text: str, at: int, names: Sequence[str]) -> bool:
    name = max((name for name in names if text.startswith(name, at)), key=len, default="")
    return bool(name) and not text.startswith(_NOT_THE_SUBJECT, at + len(name))
