"""Checks that a model's wording is about the same things: drug, disease, patient, route and all else that it names.

No list of such names is ever whole, so the list is of the words that name nothing.
"""

import re
from collections.abc import Collection
from functools import cache

from caremi.evidence.stems import stems
from caremi.inputs.toml_tables import bundled_table
from caremi.language.folding import fold
from caremi.language.quantities import in_figures, quantities_in
from caremi.language.synonyms import alternatives, usual_names
from caremi.language.words import Segmenter
from caremi.schemas.base import Language
from caremi.schemas.steps import Rejection

_FRAMING = "assistance/framing.toml"
_NAMES = ("same", "paraphrase", "lay")  # sections of the synonyms
_HOW_MANY = re.compile("(?:几|多少)个?(?:小时|分钟|[天日周月年岁次])")
_RUN = re.compile(r"[^\W\d_]+")


def changed_subject(old: str, new: str, given: str = "", language: Language = "zh") -> Rejection | None:
    """`new` must name all that `old` does, and nothing more but what is `given` beside it, as a case is."""
    lost, added = unmentioned(old, new, language), unmentioned(new, f"{old}，{given}", language)
    changes = [f"{verb} {', '.join(found)}" for verb, found in (("drops", lost), ("adds", added)) if found]
    return Rejection("changed_subject", f"The wording {' and '.join(changes)}: {new}") if changes else None


def unmentioned(text: str, other: str, language: Language = "zh") -> list[str]:
    """The telling words of `text` that `other` lacks, under any of their names."""
    if language != "zh":
        known = {*stems(other, language), *_framing(language)}
        return [stem for stem in dict.fromkeys(stems(text, language)) if stem not in known]
    # As written too, since a name is found only where its words stand together.
    as_written, as_usual = (_lacking(spelt, fold(other), _usual(other)) for spelt in (fold(text), _usual(text)))
    return min(as_written, as_usual, key=len)


def _lacking(text: str, *spellings: str) -> list[str]:
    other, names, table = "，".join(spellings), alternatives(*_NAMES), bundled_table(_FRAMING)
    theirs, alone = set(_words(other)), table["zh_alone"].split()
    alike = (row for row in map(str.split, table["zh_alike"]) if not theirs.isdisjoint(row))
    known = theirs.union(_framing("zh"), *alike)
    return [
        word
        for word in dict.fromkeys(_words(text))
        if word not in alone and not _is_made_of(word, known, other)
        if not any(name in known or (len(name) > 1 and name in other) for name in names.get(word, ()))
    ]


def _is_made_of(word: str, words: Collection[str], text: str) -> bool:
    """Two texts are seldom cut alike. One character or Latin letters count only as a whole word: 铁 is not in 地铁."""
    if word.isascii():
        return not word or word in words
    heads = (word[:end] for end in range(len(word), 0, -1))
    return any(
        (head in words or (len(head) > 1 and head in text)) and _is_made_of(word[len(head) :], words, text)
        for head in heads
    )


def _words(text: str) -> list[str]:
    """Without amounts."""
    text = in_figures(_HOW_MANY.sub(" ", text))
    for start, end in reversed([found.span for found in quantities_in(text)]):
        text = f"{text[:start]} {text[end:]}"
    return [word for run in _RUN.findall(text) for word in _segmenter().words(run)]


def _usual(text: str) -> str:
    return usual_names(*_NAMES).rename(fold(text))


@cache
def _segmenter() -> Segmenter:
    return Segmenter()


@cache
def _framing(language: Language) -> frozenset[str]:
    listed = bundled_table(_FRAMING)[language]
    return frozenset([*listed.split(), *_usual(listed).split()] if language == "zh" else stems(listed, language))
