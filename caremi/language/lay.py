"""The words of a parent's question that tell its need, each under one name."""

import re
from collections.abc import Iterable

from caremi.language.characters import HAN_RANGE
from caremi.language.folding import fold
from caremi.language.synonyms import Names
from caremi.language.tables import rows
from caremi.language.words import Segmenter

TABLE = "lay.txt"
_PIECE = re.compile(rf"[a-z{HAN_RANGE}]+")
_COUNTED = re.compile("[一二两三四五六七八九十几半多第零]*(?:[岁周天号日月年次点]|个多?月|个|小时)?[多半]?")


class LayReader:
    def __init__(self, terms: Iterable[str] = ()) -> None:
        """Each of `terms` is read as one word."""
        same = {name: row[0] for row in rows(TABLE, "same") for name in row}
        self._names = Names({name: usual for name, usual in same.items() if len(name) > 1})
        self._short = {name: usual for name, usual in same.items() if len(name) == 1}  # 屎 alone, and not in 耳屎
        self._idle = {word for row in rows(TABLE, "idle") for word in row}
        self.terms = frozenset([*map(self.usual, terms), *same.values()])
        self._segmenter = Segmenter([*self.terms, *self._idle])

    def phrases(self, text: str) -> list[list[str]]:
        """Runs of telling words. Numbers, marks and idle words end a run."""
        found: list[list[str]] = []
        for piece in _PIECE.findall(self.usual(text)):
            found.append([])
            for word in self._segmenter.words(piece):
                if word in self._idle or _COUNTED.fullmatch(word):
                    found.append([])
                else:
                    found[-1].append(self._short.get(word, word))
        return [run for run in found if run]

    def usual(self, text: str) -> str:
        return self._names.rename(fold(text))
