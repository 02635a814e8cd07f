"""Finds a graph's term in a sentence that words it a little differently: 肌酐升高 in 血肌酐明显增高."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import permutations

from caremi.evidence.queries import other_names
from caremi.evidence.spelling import all_searchable, searchable
from caremi.inputs.toml_tables import bundled_table
from caremi.language.synonyms import Names
from caremi.language.words import words

_TABLE = bundled_table("knowledge_graphs/mentions.toml")
_PADDING = re.compile(_TABLE["padding"])
_WIDEST_GAP, _GAP = 5, re.compile("[^,;:。不无未]*")  # between the words of one term
_LATIN = re.compile("[a-z]{2}")
_MOST_REORDERED = 3  # words

Span = tuple[int, int]


class Sought:
    """Texts must be spelt as `searchable` spells them. A pattern for each term costs more to compile than to use."""

    def __init__(self, term: str) -> None:
        self._name = searchable(term)
        self._names = tuple(dict.fromkeys([*other_names(self._name), self._name.replace("-", "")]))

    @cached_property
    def _words(self) -> list[list[str]]:
        """The forms of each word."""
        return [_alike().get(word, [word]) for word in words_of(self._name)]

    @property
    def meaning(self) -> frozenset[str]:
        """Equal for two terms that bear each other out."""
        return frozenset(forms[0] for forms in self._words)

    def exactly_in(self, text: str) -> Span | None:
        """The term or one of its other names."""
        return min(_spans(self._names, text), key=lambda span: (span[0], -span[1]), default=None)

    def span_in(self, text: str) -> Span | None:
        return self.exactly_in(text) or min(self._loosely_in(text), default=None)

    def spans_in(self, text: str) -> list[Span]:
        return [*_spans(self._names, text), *self._loosely_in(text)]

    def _loosely_in(self, text: str) -> list[Span]:
        if not all(any(map(text.__contains__, forms)) for forms in self._words):
            return []
        places = [_spans(forms, text) for forms in self._words]
        found: list[Span] = []
        for runs, *rest in permutations(places) if len(places) <= _MOST_REORDERED else [tuple(places)]:
            for spans in rest:
                runs = [(start, end) for start, at in runs for end in _ends_of_next(spans, text, at)]
            found += runs
        return found


sought = lru_cache(maxsize=1 << 12)(Sought)


def words_of(name: str) -> list[str]:
    """The words that carry a searchable term's meaning."""
    bare = _PADDING.sub("", name)
    bare = bare if len(bare) > 1 else name
    found, done = [], 0
    for start, end in [*_known_words().spans(bare), (len(bare), len(bare))]:
        found += [*(words(bare[done:start]) if start > done else ()), bare[start:end]]
        done = end
    return [word for word in found if word not in "、及和与的性且"] or [name]


def alike_names(name: str) -> list[str]:
    """A searchable name, and any others that the table gives for the whole of it."""
    return [name, *_alike().get(name, ())]


def _ends_of_next(spans: list[Span], text: str, at: int) -> list[int]:
    near = spans[bisect_left(spans, (at, 0)) : bisect_left(spans, (at + _WIDEST_GAP + 1, 0))]
    return [end for start, end in near if _GAP.fullmatch(text, at, start)]


def _spans(forms: Sequence[str], text: str) -> list[Span]:
    """In order. CT is not found in ACTH."""
    spans = []
    for form in filter(None, forms):
        start, is_latin = -1, form[0].isascii() or form[-1].isascii()
        while (start := text.find(form, start + 1)) >= 0:
            end = start + len(form)
            if not is_latin or not ((start and _LATIN.match(text, start - 1)) or _LATIN.match(text, end - 1)):
                spans.append((start, end))
    return sorted(spans)


@cache
def _alike() -> dict[str, list[str]]:
    rows = (all_searchable(row.split()) for row in _TABLE["alike"])
    return {word: row for row in rows for word in row}


@cache
def _known_words() -> Names:
    return Names({word: word for word in _alike()})
