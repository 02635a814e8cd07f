"""One wording for a fact and a document: the searchable spelling, with one name for a thing and figures for numbers."""

import re

from caremi.evidence.spelling import all_searchable, searchable
from caremi.language.numerals import CHARACTERS
from caremi.language.quantities import in_figures
from caremi.language.synonyms import Names, usual_names
from caremi.language.tables import table_cache

_ROMAN = ("i", "ii", "iii", "iv")
_STAGE = re.compile(r"(?<![a-z])(iv|i{1,3})([abc]\d?)?(?=[期度级])")
# After a figure, as written: as `quantities_in` reads it.
_UNITS = {"国际单位": "u", "单位": "u", "iu": "u", "足天": "天", "足周": "周", "个星期": "周", "毫米汞柱": "mmhg"}
_UNITS |= {"周龄": "周", "日龄": "天", "个月龄": "月龄"} | dict.fromkeys("颗枚块", "个") | {"倍": ""}
_UNIT = re.compile(rf"(?<=[\d万])(?:{'|'.join(_UNITS)})")
_NOT_AN_AMOUNT = re.compile(r"(?:19|20)\d\d(?:年(?:\d\d?月(?:\d\d?日)?)?|版)|^\(?\d\d?[.、)](?!\d)|\[[\d,~]+\]|×109")
_FIRST_BIRTHDAY = re.compile(rf"(?<![\d{CHARACTERS}])(?<!未满|不满)(?=周岁)")
_OR_BEYOND = re.compile("[及或](?=以[上下])")
_ORDINAL_RANGE = re.compile(r"(?<=\d)[至到~]第(?=\d)")


@table_cache(50_000)
def plain(text: str) -> str:
    text = _NOT_AN_AMOUNT.sub(" ", searchable(text))
    text = in_figures(_OR_BEYOND.sub("", text))
    text = _FIRST_BIRTHDAY.sub("1", text)
    text = _STAGE.sub(_stage_as_number, _ORDINAL_RANGE.sub("~", text))
    return _UNIT.sub(lambda unit: _UNITS[unit[0]], _names().rename(text))


@table_cache(50_000)
def spellings(text: str) -> tuple[str, ...]:
    """A plain text, and the other names of the things in it, under which the index may have them."""
    named = {text[start:end] for start, end in names_in(text)}
    return text, *(name for name, usual in _names().usual.items() if usual in named)


def names_in(text: str) -> list[tuple[int, int]]:
    """Where a plain text has a name that the tables know."""
    return list(_names().spans(text))


def _stage_as_number(stage: re.Match[str]) -> str:
    """ⅠB期 is 1.2期, so that stages are compared as amounts are."""
    part = f".{'abc'.index(stage[2][0]) + 1}{stage[2][1:]}" if stage[2] else ""
    return f"{_ROMAN.index(stage[1]) + 1}{part}"


def _names() -> Names:
    return usual_names("same", "topic", spelling=all_searchable)
