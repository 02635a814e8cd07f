"""The headings above a passage. In a textbook they are often the only place where its subject is named."""

import re
from collections import deque
from functools import lru_cache
from typing import NamedTuple

from caremi.language.characters import HAN, HAN_RANGE

SEPARATOR = " › "
_NUMERAL = "[一二三四五六七八九十百]{1,4}"
_LONGEST = 32
_OPENING_ASPECTS = ("病因", "病原", "病理", "发病", "临床表现")


class HeadingKind(NamedTuple):
    marker: str
    level: int
    example: str


_DEFINED, _ASPECT = 10, 12
KINDS = {
    **{f"markdown_{n}": HeadingKind(f"#{{{n}}} ", n, f"{'#' * n} 母乳喂养") for n in range(1, 7)},
    "chapter": HeadingKind(rf"第 ?(?:{_NUMERAL}|\d+) ?[篇章]", 7, "第三章 母乳喂养"),
    "section": HeadingKind(rf"第 ?(?:{_NUMERAL}|\d+) ?节", 8, "第二节 母乳喂养"),
    "part": HeadingKind(f"{_NUMERAL}、", 9, "一、母乳喂养"),
    "subpart": HeadingKind(f"[（(]{_NUMERAL}[）)]", 13, "（一）母乳喂养"),
}
_MARKER = re.compile("|".join(f"(?P<{name}>{kind.marker})" for name, kind in KINDS.items()))
_CHAPTER = KINDS["chapter"].level
_SECTIONS = frozenset(range(_CHAPTER + 1, _ASPECT))
CHAPTER_MARKER = re.compile(KINDS["chapter"].marker)
_PROSE = re.compile("[，,；;。？！]")
# Scanners read the brackets of 【临床表现】 in any mixture.
LABEL = re.compile(rf"[【［\[｛]([{HAN_RANGE}、]{{2,14}})[】］\]｝]")
_OPENERS = frozenset("#第一二三四五六七八九十百（(【［[｛")  # of markers and labels; spares most lines their patterns
_NAME = rf"{HAN}[{HAN_RANGE}A-Z]{{1,15}}"
_GLOSS = r" ?[(（][A-Za-z][^()（）]{3,80}[)）]"
# 鹅口疮(thrush)是…: the opening of an entry, which still names the subject where the scan lost the heading.
_DEFINITION = re.compile(rf"(?<!{HAN})一*({_NAME}){_GLOSS}，?(?:是|指|系|又|也|亦|简称|为|由)")
# Where a scan ran a heading into its text, the name ends at its own repetition, a gloss or the next number.
_RUN_IN = re.compile(rf"(.{{3,20}}?)(?=\1|{_GLOSS}|[一—]、|[（(][一—－][）)]|[1l][.．])")
_GENERAL = re.compile(
    "概述|概论|总论|病因|机制|病理|表现|症状|体征|诊断|检查|治疗|处理|预防|预后|并发症$|分类|分期|影响|其他|特点|原则|方法"
)


class Outline:
    """Fed a document's lines in order, it knows the headings above the latest."""

    def __init__(self, title: str | None) -> None:
        self._headings = {0: title} if title else {}
        self._chapter_number = ""
        self._aspects_seen: set[str] = set()
        self._since_aspect: deque[str] = deque(maxlen=4)
        self.path = title or ""

    def read(self, line: str) -> tuple[bool, bool]:
        """Whether the line opens a new part, and whether it is nothing but a heading."""
        if line[:1] in _OPENERS:
            if marker := _MARKER.match(line):
                return True, self._read_numbered(marker, line[marker.end() :].strip(" #*。：:"))
            if label := LABEL.match(line):
                self._enter_aspect(label[1])
                return True, len(line) - label.end() < 3
        if _ASPECT in self._headings:
            self._since_aspect.append(line)
        elif (definition := _DEFINITION.match(line)) and definition[1] not in self.path:
            self._enter(_DEFINED, definition[1])
        return False, False

    def _read_numbered(self, marker: re.Match[str], rest: str) -> bool:
        level = KINDS[str(marker.lastgroup)].level
        bare = len(rest) <= _LONGEST and not _PROSE.search(rest)
        if level == _CHAPTER:
            # Every other page repeats the chapter's title, often with the page number, in the middle of a section.
            if marker[0] != self._chapter_number and bare and not rest[-1:].isdigit():
                self._enter(level, rest)
            elif marker[0] != self._chapter_number:
                self._headings.pop(level, None)
            self._chapter_number = marker[0]
        elif level < _CHAPTER:
            self._enter(level, rest[: 2 * _LONGEST])
            return True
        elif (run_in := _RUN_IN.match(rest)) and not _PROSE.search(run_in[1]):
            self._enter(level, run_in[1])
            if (inner := rest[run_in.end() :]).startswith(("一、", "—、")) and level < KINDS["part"].level:
                self.read(f"一{inner[1:]}")
        else:
            self._enter(level, rest if bare else "")
        return bare

    def _enter_aspect(self, aspect: str) -> None:
        subpart = self._headings.get(KINDS["subpart"].level, "")
        if _ASPECT not in self._headings:
            if subpart:  # here （一） names a disease, and the labels come below it
                self._enter(_ASPECT - 1, subpart)
        elif aspect[:2] in self._aspects_seen and aspect.startswith(_OPENING_ASPECTS):
            # A second 【病因】 belongs to another disease, whose heading is missing.
            defined = [found[1] for line in self._since_aspect for found in _DEFINITION.finditer(line)]
            named = [level for level in self._headings if level in _SECTIONS]
            self._enter(max(named, default=_DEFINED), defined[0] if defined else subpart)
        self._aspects_seen.add(aspect[:2])
        self._since_aspect.clear()
        self._enter(_ASPECT, aspect)

    def _enter(self, level: int, name: str) -> None:
        headings = self._headings  # outermost first
        while headings and next(reversed(headings)) >= level:
            headings.popitem()
        if name:
            headings[level] = name
        if level < _ASPECT:
            self._aspects_seen.clear()
        # A chapter's title is too broad to be the subject of a section, and may be stale.
        if _CHAPTER in headings and not _SECTIONS.isdisjoint(headings):
            headings = headings.copy()
            del headings[_CHAPTER]
        self.path = SEPARATOR.join(dict.fromkeys(headings.values()))


def is_heading(line: str) -> bool:
    return bool(_MARKER.match(line) or LABEL.match(line))


@lru_cache(20_000)
def subject_of(searchable_path: str) -> str | None:
    """The innermost heading that names a thing, as opposed to an aspect of it."""
    names = (name.partition("(")[0] for name in reversed(searchable_path.split(SEPARATOR.strip())[1:]))
    return next((name for name in names if 2 <= len(name) <= 14 and not _GENERAL.search(name)), None)
