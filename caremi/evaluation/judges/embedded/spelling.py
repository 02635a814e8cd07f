"""One spelling for replies, questions and keys, so that the same thing said twice looks the same."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from caremi.language.characters import HAN, HAN_RANGE
from caremi.language.folding import fold
from caremi.language.numerals import figures
from caremi.language.quantities import in_figures
from caremi.language.synonyms import usual_names
from caremi.language.tables import table_cache

_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_TIME_UNITS = {"hour": "小时", "hora": "小时", "day": "天", "dia": "天", "week": "周", "semana": "周"}
_TIME_UNITS |= {"month": "个月", "mes": "个月", "year": "年", "ano": "年", "minute": "分钟", "minuto": "分钟"}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBER_WORDS = {word: n for n, word in enumerate(_SMALL.split())}
_NUMBER_WORDS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_UNIT_WORDS = {"microgram": "μg", "mcg": "μg", "milligram": "mg", "kilogram": "kg", "gram": "g", "milliliter": "ml"}


class Respelling(NamedTuple):
    pattern: str
    replacement: str | Callable[[re.Match[str]], str]
    example: str
    result: str


RESPELLINGS = {
    "accent": Respelling("[à-ÿ]", lambda found: unicodedata.normalize("NFD", found[0])[0], "sí", "si"),
    "apostrophe": Respelling("’(?=[st] )", "'", "isn’t so", "isn't so"),
    "space": Respelling(r" (?:(?<![!-~] )|(?![!-~]))", "", "维生素 K 缺乏", "维生素k缺乏"),
    "hyphen": Respelling(rf"-(?:(?<=[a-z]-)(?=\d)|(?<=[{HAN_RANGE}a-zα-ω]-)(?={HAN}))", "", "CA-153", "ca153"),
    "thousands": Respelling(r",(?<=\d,)(?=\d{3}(?!\d))", "", "2,500g", "2500g"),
    "centimetre": Respelling(r"(?<=\d)公分", "厘米", "46公分", "46厘米"),
    "tenths": Respelling(
        r"[一二两三四五六七八九]成(?![不熟人年])", lambda found: f"{figures(found[0][0])}0%", "三成", "30%"
    ),
    "first_birthday": Respelling(r"(?<!\d)周岁", "1岁", "满周岁", "满1岁"),
    "half_hour": Respelling(r"(?<![\d个])半个?小时", "30分钟", "半小时", "30分钟"),
    "half_year": Respelling(r"(?<![\d岁年])半[岁年]", "6个月", "半岁", "6个月"),
    "half_month": Respelling(
        r"(\d{1,2}|[一二两三四五六七八九])个半月", lambda found: f"{figures(found[1])}.5个月", "一个半月", "1.5个月"
    ),
    "ordinal_range": Respelling(r"第(\d{1,3})[周天]?[至到~-]第(?=\d{1,3}[周天])", r"\1~", "第24周至第28周", "24~28周"),
    "per_kilogram": Respelling(
        r"每(?:公斤|千克)(?:体重)?(?:每[天日])?[约给需用]{0,2}([\d.~到至-]{1,11})(ml|mg|g|毫升|毫克|克)",
        r"\1\2/kg",
        "每公斤20ml",
        "20ml/kg",
    ),
    "roman": Respelling(r"(?<![a-z])(?:iv|i{1,3})(?=[度期级型])", lambda found: _ROMAN[found[0]], "Ⅲ度", "3度"),
    "catty": Respelling(
        r"(?<![\d.~-])(\d{1,3}(?:\.\d)?)斤", lambda found: f"{float(found[1]) / 2:g}kg", "5斤", "2.5kg"
    ),
    "repeated_unit": Respelling(r"(?<=\d)次[到至~-](?=\d{1,3}次)", "~", "110次到160次", "110~160次"),
    "rate": Respelling(r"每分钟[约在]?([\d~到至-]{1,9})次", r"\1次/分", "每分钟40次", "40次/分"),
    "time_unit": Respelling(
        rf"(?<=\d)[ -]({'|'.join(_TIME_UNITS)})(?:e?s)?(?![a-z])", lambda found: _TIME_UNITS[found[1]], "6 weeks", "6周"
    ),
}
# These come first, and only for text with a Latin word in it.
LATIN_RESPELLINGS = {
    "digraph": Respelling(r"(?:(?<=[hnpc])a|(?<=[fh])o|\bo)e(?=[mdst][a-z]|a\b)", "e", "haematoma", "hematoma"),
    "ise": Respelling(r"(?<=[a-z]{4})is(?=ation|e[ds]?\b|ing\b)", "iz", "immunisation", "immunization"),
    "our": Respelling(r"(?<=[a-z]{3})our(?=s?\b)", "or", "labour", "labor"),
    "litre": Respelling(r"(?<=lit|met)re(?=s?\b)", "er", "litre", "liter"),
    "prefix": Respelling(r"\b(pre|post|anti|intra|non)-(?=[a-z])", r"\1", "pre-term", "preterm"),
    "number_word": Respelling(
        rf"\b(?:(?:{_TENS.replace(' ', '|')})[ -])?(?:{'|'.join(_NUMBER_WORDS)})\b(?! of| hundred| thousand)",
        lambda found: str(sum(_NUMBER_WORDS[word] for word in re.split("[ -]", found[0]))),
        "forty-two",
        "42",
    ),
    "unit_word": Respelling(
        rf"(?<=\d) ?({'|'.join(_UNIT_WORDS)})(?:o|me)?s?\b", lambda found: _UNIT_WORDS[found[1]], "5 grams", "5g"
    ),
    "ranked": Respelling(
        r"\b(type|stage|grade|tipo|grado) (iv|i{1,3})\b", lambda found: found[1] + _ROMAN[found[2]], "type II", "type2"
    ),
    "ranked_digit": Respelling(r"\b(type|stage|grade|tipo|grado) (?=\d)", r"\1", "type 2", "type2"),
    "vitamin": Respelling(r"\b(vitamin)a? (?=[a-ek]\d{0,2}\b)", r"\1", "vitamin K", "vitamink"),
}
_RESPELLINGS, _LATIN_RESPELLINGS = (
    [(re.compile(row.pattern), row.replacement) for row in table.values()] for table in (RESPELLINGS, LATIN_RESPELLINGS)
)
_LATIN_WORD = re.compile("[a-z]{3}")

_SYNONYMS = ("same", "paraphrase")
_IDLE = re.compile("[的了是为在和与及或其这该此个种也都就而等吗呢]")
_PAIR = re.compile(f"(?=({HAN}{{2}}))")
_WORD = re.compile(r"[a-zα-ω][a-z\d]*|\d+(?:\.\d+)?")
_SPACED_WORDS = re.compile("[A-Za-z] (?=[A-Za-z])")
_PLURAL = re.compile("(?<=...)ies$|(?<=....)s$")
_IDLE_WORDS = frozenset(
    re.findall(r"\w+", "the an of is are to in and or for with what which it by el la los las de del es en un una que")
)


@table_cache(256)  # an item's texts are asked for by several readers
def spelled(text: str) -> str:
    if not text:  # most items lack several of their texts
        return text
    text = in_figures(fold(text.encode(errors="replace").decode()))
    for pattern, replacement in _LATIN_RESPELLINGS + _RESPELLINGS if _LATIN_WORD.search(text) else _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return usual_names(*_SYNONYMS).rename(text)


def is_latin(text: str) -> bool:
    """Whether a text is English or Spanish. Once spelled, it may hold a few Chinese names and units."""
    return len(_SPACED_WORDS.findall(text)) > len(_PAIR.findall(text)) / 2


def stems(text: str) -> list[str]:
    """Latin words, in the singular, and numbers."""
    return [_PLURAL.sub(_singular, word) for word in _WORD.findall(text) if word not in _IDLE_WORDS]


def _singular(ending: re.Match[str]) -> str:
    return "y" if ending[0] == "ies" else ""


def grams(text: str) -> set[str]:
    """What a text is about, as pairs of characters and stems. It needs no dictionary, so nothing has to load."""
    return {*_PAIR.findall(_IDLE.sub(" ", text)), *stems(text)}


def share(wanted: frozenset[str] | set[str], present: frozenset[str] | set[str]) -> float:
    return len(wanted & present) / len(wanted) if wanted else 0.0
