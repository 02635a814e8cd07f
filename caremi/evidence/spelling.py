"""The one spelling in which passages and facts are compared: folded, without spaces, with OCR damage repaired."""

import re
from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from caremi.evidence.sieve import Sieve, code_points
from caremi.language.clauses import SENTENCE_ENDS
from caremi.language.folding import fold

SEPARATOR = "\x1e"  # joins many texts, so that one call converts them all

_SHORT = 200  # characters; below this, arrays cost more than they save
_BATCH = 1000  # texts; keeps the arrays small
_DIGITS = "0123456789"

_UNSEEN, _DELETED, _EXPANDED = 0, 0x110000, 0x110001
_folded_codes = np.zeros(0x110000, dtype=np.uint32)  # filled as characters are met
_SAME_MARK = str.maketrans("〜∼–—−", "~~~~-")


class Repair(NamedTuple):
    right: str
    misread_as: str
    words: list[str]  # none: wherever it stands


class Misreading(NamedTuple):
    context: str  # a pattern that looks around from just after the wrong character
    right: str
    before: str = ""  # the pattern cannot match unless one of these stands just before, if any are given
    after: str = ""  # likewise


_IN_NUMBERS = (
    ("-", Misreading(r"(?<=[\d%]-)(?=\d)", "~", after=_DIGITS)),  # 3-4天
    ("至", Misreading(r"(?<=\d至)(?=\d)", "~", after=_DIGITS)),  # 3至4天
    ("l", Misreading(r"(?<![a-z/]l)(?=[\d~]|[lo]?o[^a-z]|oo)", "1", after=f"{_DIGITS}~lo")),  # l2周, lOOmg
    ("o", Misreading(r"(?<=\do)(?!/)", "0", before=_DIGITS)),  # 1Omg
    ("o", Misreading(r"(?<=[^a-z]lo)(?=o|[^a-z])|(?<=[^a-z][l\d]oo)", "0", before="lo")),  # lOOmg
    ("千", Misreading(r"(?<![\d一二三四五六七八九十两几数上成每]千)(?![克卡米瓦焦分万百伏赫金家差])", "于")),  # 位千
)


def searchable(text: str) -> str:
    """Sentence ends survive one for one, so the n-th sentence of the result is the n-th of the source."""
    if len(text) < _SHORT:
        text = "".join(map(_fold_character, text))
        return _suspect().sub(lambda found: _reading(text, found.start()), text)
    codes = code_points(text := _fold_characters(text)).copy()
    places = _sieve().places(codes)
    codes[places] = code_points("".join([_reading(text, place) for place in places.tolist()]))
    return str(codes.data, "utf-32-le")


def all_searchable(texts: list[str]) -> list[str]:
    batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
    joined = (SEPARATOR.join([text.replace(SEPARATOR, "") for text in batch]) for batch in batches)
    return [text for batch in joined for text in searchable(batch).split(SEPARATOR)]


def repair_table() -> list[Repair]:
    lines = files("caremi.evidence").joinpath("ocr_repairs.txt").read_text(encoding="utf-8").splitlines()
    rows = [line.split("|") for line in lines if not line.startswith("#")]
    return [Repair(right, misread_as, words.split()) for right, misread_as, words in rows]


def _reading(text: str, place: int) -> str:
    pattern, readings = _rule(text[place])
    found = pattern.match(text, place)
    return readings[found.lastindex or 0] if found else readings[0]


def _fold_characters(text: str) -> str:
    """Folding whole texts takes seconds a book; a look-up for each character takes milliseconds."""
    folded = _folded_codes.take(codes := code_points(text), mode="wrap")
    if folded.min() == _UNSEEN:
        for code in set(codes[folded == _UNSEEN].tolist()):
            result = _fold_character(chr(code))
            _folded_codes[code] = ord(result) if len(result) == 1 else _EXPANDED if result else _DELETED
        folded = _folded_codes.take(codes)
    expanding = np.flatnonzero(folded == _EXPANDED)
    folded[expanding] = codes[expanding]
    text = str(folded[folded != _DELETED].data, "utf-32-le")
    for code in sorted(set(codes[expanding].tolist())):
        text = text.replace(chr(code), _fold_character(chr(code)))
    return text


@cache
def _fold_character(character: str) -> str:
    if character == SEPARATOR:
        return character
    folded = fold(character).translate(_SAME_MARK)
    if character in SENTENCE_ENDS:
        return folded
    return "".join(c for c in folded if c.isprintable() and not c.isspace() and c not in SENTENCE_ENDS)


@cache
def _misreadings() -> dict[str, list[Misreading]]:
    """For each character, where it stands for another."""
    misreadings = defaultdict(list)
    for wrong, misreading in _IN_NUMBERS:
        misreadings[wrong].append(misreading)
    table = repair_table()
    forms: dict[str, str] = defaultdict(str)  # the rest of a word may be damaged too
    for repair in table:
        forms[repair.right] += repair.misread_as
    for right, misread_as, words in sorted(table, key=lambda repair: not repair.words):  # the particular first
        for word in words or [right]:
            before, after = ([c + forms[c] for c in side] for side in word.split(right, 1))
            behind, ahead = ("".join(f"[{each}]" for each in side) for side in (before, after))
            context = (behind and f"(?<={behind}.)") + (ahead and f"(?={ahead})")
            for wrong in misread_as:
                misreadings[wrong].append(Misreading(context, right, "".join(before[-1:]), "".join(after[:1])))
    return dict(misreadings)


@cache
def _suspect() -> re.Pattern[str]:
    return re.compile(f"[{re.escape(''.join(_misreadings()))}]")


@cache
def _sieve() -> Sieve:
    return Sieve((each.before, wrong, each.after) for wrong, found in _misreadings().items() for each in found)


@cache
def _rule(character: str) -> tuple[re.Pattern[str], list[str]]:
    """A pattern with a group for each misreading, and the character's reading by the number of the group."""
    misreadings = _misreadings().get(character, [])
    contexts = "|".join(f"({misreading.context})" for misreading in misreadings)
    return re.compile(f".(?:{contexts})", re.ASCII), [character, *(misreading.right for misreading in misreadings)]
