"""Brings a query and the passages to one wording, so that 发烧 finds 发热 and 转化区 finds 移行带."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from caremi.evidence.index import bigrams
from caremi.evidence.queries import Query
from caremi.evidence.spelling import all_searchable
from caremi.language.synonyms import alternatives, usual_names

_SECTIONS = ("same", "paraphrase", "lay", "exam")
_SHORTEST_LATIN = 3  # letters; fewer would be found within other words


class Wording(NamedTuple):
    changes: tuple[tuple[str, str], ...] = ()  # a name, and the one that stands for it
    weighed: str = ""  # the names whose rarity decided that

    def of(self, texts: Sequence[str]) -> list[str]:
        if not (self.changes and texts):
            return list(texts)
        joined = "\0".join(texts)
        for other, usual in self.changes:
            joined = joined.replace(other, usual)
        return joined.split("\0")


class Reworder:
    def __init__(self, rarity: Callable[[str], int]) -> None:
        self._rarity = rarity
        self._wording_of = lru_cache(10_000)(self._choose)

    def reworded(self, query: Query) -> tuple[Query, Wording]:
        texts = " ".join([query.keys[0], query.asked, query.findings, *query.subjects[:2], *query.about])
        spans = () if query.from_graph else usual_names(*_SECTIONS, spelling=all_searchable).spans(texts)
        each = [self._wording_of(name) for name in dict.fromkeys(texts[start:end] for start, end in spans)]
        changes: dict[str, str] = {}
        for other, usual in (change for wording in each for change in wording.changes):
            if other not in changes and usual not in changes and other not in changes.values():
                changes[other] = usual
        longest_first = tuple(sorted(changes.items(), key=lambda change: -len(change[0])))
        wording = Wording(longest_first, " ".join([found.weighed for found in each]))
        if not changes:
            return query, wording
        text, asked, findings = wording.of([query.text, query.asked, query.findings])
        keys, subjects, about = (
            tuple(dict.fromkeys(wording.of(names))) for names in (query.keys, query.subjects, query.about)
        )
        distractors = tuple(wording.of(query.distractors))
        return query._replace(
            text=text,
            asked=asked,
            findings=findings,
            keys=keys,
            subjects=subjects,
            about=about,
            distractors=distractors,
        ), wording

    def _choose(self, name: str) -> Wording:
        names = alternatives(*_SECTIONS, spelling=all_searchable).get(name, [name])
        names = [each for each in names if each == name or not each.isascii() or len(each) >= _SHORTEST_LATIN]
        rarities = {each: list(map(self._rarity, bigrams(each))) for each in names}
        used = [each for each in names if all(rarities[each])]
        is_lay = name in alternatives("lay", spelling=all_searchable)
        commonest = min(used, key=lambda each: (each.isascii(), max(rarities[each], default=0)), default=name)
        usual = name if name in used and not is_lay else commonest
        # A name within the usual one cannot be changed without doubling a part of that.
        others = [each for each in dict.fromkeys([name, *used]) if each not in usual]
        return Wording(tuple((other, usual) for other in others), " ".join(names))
