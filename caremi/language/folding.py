"""One spelling for text that differs only in script, width, case or punctuation."""

import re
import unicodedata
from functools import cache

from opencc import OpenCC

from caremi.language.characters import HAN_RANGE

# Soft hyphens, zero-width spaces, direction marks and byte order marks come along with pasted text.
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_DASHES = re.compile("[~〜∼‐‒–—―−]+")
_IDLE_MARKS = re.compile(r"[\s_\"'“”‘’「」『』()\[\]【】《》]+")
# Between digits a mark carries meaning: 1.5 is not 15, and 1、2 is not 12.
_IDLE_STOPS = re.compile(r"(?<!\d)[.,:、。;?!]+|[.,:、。;?!](?!\d)")
_LIST_STOPS = re.compile("[、。;?!]")


@cache
def _converter() -> OpenCC:
    return OpenCC("t2s")


def simplify(text: str) -> str:
    return str(_converter().convert(text))


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text)


def narrow(text: str) -> str:
    """Ordinary widths, for matching where case matters, as in an option's letter."""
    return unicodedata.normalize("NFKC", visible(text))


def fold(text: str) -> str:
    """Simplified characters, ordinary widths and lower case. For matching, never for showing."""
    return simplify(narrow(text)).lower()


def identity(text: str) -> str:
    """What is left of a text when spelling is set aside. Ids are made from this. Signs stay: (+) is not (-)."""
    bare = _IDLE_MARKS.sub("", _DASHES.sub("-", fold(text)))
    return _LIST_STOPS.sub(",", _IDLE_STOPS.sub("", bare))


# One space beside a Chinese character or mark. The space after a clause's number or a heading's mark is meant.
_CHINESE = f"[\u3001-\u303f{HAN_RANGE}\uff01-\uff5e“”]"
_INNER_SPACE = re.compile(rf"(\A[A-Z]?[\d.]+ )|(?<={_CHINESE}) (?! )|(?<![ #]) (?={_CHINESE})")


def without_inner_spaces(text: str) -> str:
    """Typesetting leaves spaces inside words: 母 乳 喂养 is 母乳喂养."""
    return _INNER_SPACE.sub(r"\1", text)
