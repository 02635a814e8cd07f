"""Chinese words, by jieba. Nothing is loaded until the first text is cut."""

import re
import warnings
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import accumulate
from operator import add
from typing import Any

_TOTAL = 60_101_967  # of the counts in jieba's dictionary


class Segmenter:
    """Cuts text, with any extra terms in the dictionary. One segmenter's terms never affect another's.

    jieba takes most of a second to read its dictionary, so it is given only the words that begin as a text's may.
    """

    def __init__(self, terms: Iterable[str] = ()) -> None:
        self._terms = sorted(set(terms), key=lambda term: (len(term), term))
        self._loaded: set[str] = set()  # characters and pairs

    def words(self, text: str, *, guessing: bool = False) -> list[str]:
        """Guessing unknown words can glue a term to the characters beside it."""
        return list(self._load(self._tokenizer, text).cut(text, HMM=guessing))

    def boundaries(self, text: str) -> list[int]:
        """The offsets at which words start and end, from 0 to the length of the text."""
        return [0, *accumulate(map(len, self.words(text)))]

    def knows(self, text: str) -> bool:
        return bool(self._load(self._tokenizer, text[:2]).FREQ.get(text))

    @cached_property
    def _tokenizer(self) -> Any:
        tokenizer = _jieba().Tokenizer()
        # `initialize` would log, and load a cache from the shared temp folder, where any user can replace it.
        tokenizer.total, tokenizer.initialized = _TOTAL, True
        for term in self._terms:
            self._load(tokenizer, term).add_word(term)
        return tokenizer

    def _load(self, tokenizer: Any, text: str) -> Any:
        starts, entries, counts = {*text, *map(add, text, text[1:])} - self._loaded, _entries(), tokenizer.FREQ
        for start in starts:
            counts.setdefault(start[0], 0)
            at = bisect_left(entries, opening := start.ljust(2))
            while at < len(entries) and entries[at].startswith(opening):
                word, count, _ = entries[at].split(" ")
                counts[word], at = int(count), at + 1
                for end in range(2, len(word)):  # jieba reads on only past a known beginning
                    counts.setdefault(word[:end], 0)
        self._loaded |= starts
        return tokenizer


_PLAIN = Segmenter()


def words(text: str) -> list[str]:
    """The text cut as `jieba.lcut` cuts it. Marks and spaces are kept, so the pieces join to the text."""
    return _PLAIN.words(text, guessing=True)


def is_word(text: str) -> bool:
    """Whether jieba's dictionary lists it."""
    return _PLAIN.knows(text)


@cache
def pattern_of(listed: str) -> re.Pattern[str]:
    """Finds any of the space-separated words."""
    return re.compile("|".join(map(re.escape, listed.split())))


@cache
def _jieba() -> Any:
    with warnings.catch_warnings():  # its source has old escapes and imports pkg_resources
        warnings.simplefilter("ignore")
        import jieba
    return jieba


@cache
def _entries() -> list[str]:
    """The dictionary's lines in order, each a word, its count and its class."""
    with _jieba().Tokenizer().get_dict_file() as file:
        return sorted(file.read().decode().splitlines())
