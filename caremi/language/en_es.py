"""Words, sentences and negation in the languages that put spaces between words: English and Spanish."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from caremi.language.characters import HAN
from caremi.schemas.base import Language

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_][^\W_]*")
_ACCENT = re.compile("[\u0300-\u036f]")
_STOP = re.compile(r"(?<![.?!])[.?!]+[\"”’)\]]*\s+(?=[¿¡\"“(]*(\w))")
# An initial (E. coli) or one of these ends no sentence. After a word such as "vitamin", a letter is no initial.
_ABBREVIATION = re.compile(r"(?:^|[\s(.])(?:[A-Z]|Dra?|Mrs?|Ms|Sra?|St|vs|Fig|approx|aprox|e\.g|i\.e|ej|al)\.\s+$")
_NAMED_BY_LETTER = re.compile(r"\b(?:vitamina?|hepatitis|type|tipo|group|grupo|class|clase|factor) [A-Z]\.\s+$", re.I)
_NEGATION = {
    "en": re.compile(
        r"\b(?:no|not|never|neither|nor|none|cannot|without|except|contraindicat\w+|avoid\w*|\w+n['’]t)\b"
    ),
    "es": re.compile(r"\b(?:no|nunca|ni|ningun[oa]?|tampoco|sin|excepto|salvo|contraindica\w+|evit\w+)\b"),
}
_COMMONEST: dict[Language, frozenset[str]] = {
    "en": frozenset({"the", "of", "is", "and", "which", "what", "with", "in", "to", "are"}),
    "es": frozenset({"el", "la", "de", "es", "que", "cual", "los", "las", "en", "del"}),
}


def is_spaced(text: str) -> bool:
    """Whether a text has letters, and next to none of them are Chinese."""
    return len(re.findall(HAN, text)) * 200 < sum(map(str.isalpha, text))


def spaced_language(text: str) -> Language | None:
    """The language whose commonest words make up most of a text, if they make up a tenth of it."""
    counts = Counter(words(text))
    found, language = max((sum(counts[word] for word in common), name) for name, common in _COMMONEST.items())
    return language if found * 10 > counts.total() else None


def plain(text: str) -> str:
    """Lower case, without accents. For matching, never for showing."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).lower()


def words(text: str) -> list[str]:
    """Plain words and numbers. A decimal comma is read as a point."""
    return [word.replace(",", ".") for word in _WORD.findall(plain(text))]


def holds(text: str, phrase: str) -> bool:
    """Whether the phrase stands in the text as whole words."""
    return f" {' '.join(words(phrase))} " in f" {' '.join(words(text))} "


def negations(text: str, language: Language) -> int:
    return len(_NEGATION[language].findall(plain(text)))


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for stop in _STOP.finditer(text):
        ending = text[max(0, stop.start() - 12) : stop.end()]
        if not stop[1].islower() and (not _ABBREVIATION.search(ending) or _NAMED_BY_LETTER.search(ending)):
            yield start, stop.start() + len(stop[0].rstrip())
            start = stop.end()
    yield start, len(text)
