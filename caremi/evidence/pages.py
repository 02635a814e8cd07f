"""Removes page furniture: the page numbers and running headers that a PDF or scan leaves in mid-sentence."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import compress, pairwise
from statistics import median

from caremi.evidence.headings import CHAPTER_MARKER, is_heading
from caremi.language.quantities import quantities_in
from caremi.language.tables import NO_EXTENSIONS

_DIGIT = re.compile(r"\d")
_PAGE_MARK = re.compile(
    r"[-–—－·•・.\[【]+ *\d{1,4} *[-–—－·•・]+|\. \d{1,4} \.|第 *\d+ *[页頁][ ,，/（(]*(?:共 *\d+ *[页頁][)）]?)?"
    r"|[-= ]*(?:page|página|p\.) *\d+(?: *(?:of|de|/) *\d+)?[-= ]*|[^，]*?第 *\d+ *卷[ ,，]*第 *\d+ *期[^，。]*",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(\d{1,4})(?: */ *(\d{1,4}))?")
_NUMBERED = re.compile(r"[(（]?\d{1,2}[.．、)）]")
_VARYING = re.compile(r"[\d\s·•\-—|]+")
_PROSE = re.compile(r"[，。；！？]|[a-z]+ [a-z]+ [a-z]+")
_COMMA = re.compile("[，、；]")
_ENDS = tuple("。！？；：!?;:.")
_LONGEST_HEADER = 120  # characters
_REACH = 3  # lines of header and footer on each side of a page break


def without_furniture(text: str) -> tuple[str, set[str]]:
    """The text with furniture lines blanked, so that line numbers stay the same, and the set of those lines."""
    rows = text.replace("\f", "\n\f\n").split("\n")  # a form feed gets a row of its own
    stripped = list(map(str.strip, rows))
    lines = list(filter(None, stripped))
    if len(lines) < 3:
        return text, set()
    row_of = list(compress(range(len(rows)), stripped))
    feeds = {bisect(row_of, at) for at, row in enumerate(rows) if row == "\f"} - {len(lines)} if "\f" in text else set()
    short = {place: line for place, line in enumerate(lines) if len(line) <= _LONGEST_HEADER and "。" not in line}
    marks = _page_marks(lines, short, row_of, feeds)
    places = marks | _running_headers(lines, short, marks, feeds)
    places |= _repeated_chapters(lines, places)
    for place in places:
        rows[row_of[place]] = rows[row_of[place]].replace(lines[place], "")
    return "\n".join(rows).replace("\n\f\n", "\f") if places else text, {lines[place] for place in places}


def _page_marks(lines: Sequence[str], short: Mapping[int, str], row_of: Sequence[int], feeds: set[int]) -> set[int]:
    """Only `short` lines can be furniture. `feeds` are the places of the lines that follow a form feed."""
    with_digits = [(place, text) for place, text in short.items() if _DIGIT.search(text)]
    marks = {place for place, text in with_digits if _PAGE_MARK.fullmatch(text)}
    figures = {place: found for place, text in with_digits if (found := _NUMBER.fullmatch(text))}
    totals = {None, *(found[2] for found in figures.values() if found[1] == found[2])}  # 2/3 is a page if 3/3 follows
    numbers = {place: int(found[1]) for place, found in figures.items() if found[2] in totals}
    values = set(numbers.values())
    for place, number in numbers.items():
        is_last = place + 1 == len(lines)
        before, after = lines[place - 1] if place else "", "" if is_last else lines[place + 1]
        # A number on its own line can also be a table's cell, or an amount that was wrapped.
        in_sequence = bool({number - 1, number + 1} & values)
        is_set_off = row_of[place] - (row_of[place - 1] if place else 0) > 1 and (
            is_last or row_of[place + 1] - row_of[place] > 1
        )
        signs = in_sequence + is_set_off - _ends_an_amount(after) - (not in_sequence and before.endswith(_ENDS))
        in_prose = _PROSE.search(before + after) or (place > 1 and _PROSE.search(lines[place - 2]))
        in_table = any(
            place + step in numbers or (place + 2 * step in numbers and not _PROSE.search(lines[place + step]))
            for step in (-1, 1)
        )
        if feeds & {place, place + 1} or (signs > 0 and in_prose and not in_table):
            marks.add(place)
    return marks


def _ends_an_amount(line: str) -> bool:
    amounts = NO_EXTENSIONS.call(quantities_in, f"1{line[:4]}")  # so that editing a table outdates no index
    has_unit = any(amount.unit for amount in amounts[:1]) and not re.match("[A-Za-z]{4} ?[a-z]", line)
    return has_unit or line.startswith((*_ENDS, *"，、~～)）．"))


def _running_headers(lines: Sequence[str], short: Mapping[int, str], marks: set[int], feeds: set[int]) -> set[int]:
    """Lines that recur, numbers aside, mostly at a page break or in the middle of a sentence."""
    recurring = defaultdict(list)
    for place, text in short.items():
        if place not in marks and not text.endswith(_ENDS):
            recurring[_VARYING.sub("", text)].append(place)
    candidates = [
        places
        for words, places in recurring.items()
        if len(places) > 1 and len(words) > 3 and not _is_title(lines[places[0]])
        if all(later - earlier > 1 for earlier, later in pairwise(places))
    ]
    beside_feeds = feeds | {place - 1 for place in feeds}
    breaks = sorted(marks | feeds)
    found: set[int] = set()
    for _ in range(_REACH if breaks else 0):
        known = marks | found
        for places in candidates:
            at_breaks = [place for place in places if place in beside_feeds or known & {place - 1, place + 1}]
            at_top = places[0] < _REACH and places[0] not in at_breaks  # the title is the usual header
            is_often = len(at_breaks) + at_top > 1 + bool(_COMMA.search(lines[places[0]]))
            if is_often and 2 * len(at_breaks) >= len(places) and _on_most_pages(at_breaks, breaks):
                found.update(at_breaks)
    for places in candidates:
        if 2 * sum(_interrupts(lines, place) for place in places) >= len(places) > 2:
            found.update(places)
    return found


def _on_most_pages(places: Sequence[int], breaks: Sequence[int]) -> bool:
    """Left and right pages may have headers of their own, and a page may have both a number and a form feed."""
    pages = [bisect(breaks, place) for place in places]
    return len(pages) == 1 or median(later - earlier for earlier, later in pairwise(pages)) <= 4


def _is_title(line: str) -> bool:
    return is_heading(line) or bool(_NUMBERED.match(line))


def _repeated_chapters(lines: Sequence[str], furniture: set[int]) -> set[int]:
    """A book repeats the chapter's title on every other page."""
    repeats, chapter, before = set(), "", 0
    for place, line in enumerate(lines):
        if line[0] == "第" and (marker := CHAPTER_MARKER.match(line)):
            is_bare = len(line) <= 40 and not _PROSE.search(line)
            if marker[0] == chapter and is_bare and not lines[before].endswith(_ENDS):
                repeats.add(place)
            chapter = marker[0]
        elif place not in furniture:
            before = place
    return repeats


def _interrupts(lines: Sequence[str], place: int) -> bool:
    """Whether a line without punctuation stands between a sentence's start and more prose."""
    if not 0 < place < len(lines) - 1 or _COMMA.search(lines[place]):
        return False
    before, after = lines[place - 1], lines[place + 1]
    return bool(not before.endswith(_ENDS) and _PROSE.search(before) and _PROSE.search(after))
