"""How a corpus differs from its last state, and whether that could alter an earlier result."""

import json
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from caremi.evidence.index import Index, bigrams, priors
from caremi.evidence.passage_store import PassageStore
from caremi.evidence.trails import Look

_MOST_CHANGED = 3000  # passages; past this, most results are affected
_MOST_COMPARED = 30_000  # passages of the files that differ
FARTHEST = 8  # passages, that anything reads on from one that it found


class Changes:
    def __init__(self, since: str, passages: Mapping[int, str], reweighed: list[str]) -> None:
        """`passages` came, went or changed, or stand near one that did. `reweighed` bigrams have another rarity."""
        self.since, self._reweighed = since, set(reweighed)
        holders: dict[str, list[int]] = defaultdict(list)
        for place, text in enumerate(passages.values()):
            for gram in set(bigrams(text)):
                holders[gram].append(place)
        self._holders = dict(holders)
        self._priors = priors(np.array(list(passages), np.int64), np.array([*map(len, passages.values())], np.int64))
        self._highest_prior = float(self._priors.max(initial=0))
        self._holding = lru_cache(2000)(self._mask)

    @classmethod
    def load(cls, path: Path) -> Self | None:
        if not path.exists():
            return None
        since, passages, reweighed = json.loads(path.read_bytes())
        return cls(since, dict(passages), reweighed)

    def touch(self, look: Look) -> bool:
        """Whether a rarity that it used has changed, or a changed passage is among its hits or would be."""
        _, weights, needed, floor, weighed = look
        if not self._reweighed.isdisjoint(bigrams(weighed) if weighed else weights):
            return True
        if not all(map(self._holders.__contains__, needed)):
            return False
        held = [(gram, weight) for gram, weight in weights.items() if gram in self._holders]
        if (len(needed) + sum([weight for _, weight in held])) * self._highest_prior < floor:
            return False
        scores = np.full(len(self._priors), len(needed))
        for gram, weight in held:
            scores += self._holding(gram) * weight
        for gram in needed:
            scores *= self._holding(gram)
        best = (scores * self._priors).max(initial=0)
        return bool(best > 0 and best >= floor)

    def _mask(self, gram: str) -> NDArray[np.bool_]:
        mask = np.zeros(len(self._priors), bool)
        mask[self._holders[gram]] = True
        return mask


def write_changes(since: str, stores: list[PassageStore], indexes: list[Index], path: Path) -> None:
    """Each list has the old and the new. Nothing is written if the change is too large for any result to stand."""
    files, (old, new) = [dict(store.files()) for store in stores], indexes
    differing = [[(file[0], own[file]) for file in own.keys() - other.keys()] for own, other in (files, files[::-1])]
    compared = sum(len(places) for own in differing for _, places in own)
    if len(old).bit_length() != len(new).bit_length() or compared > _MOST_COMPARED:
        return
    records = [
        {
            record: (place, file)
            for name, file in own
            for place, record in enumerate(store.records(name, file), file.start)
        }
        for store, own in zip(stores, differing, strict=True)
    ]
    passages: dict[int, str] = {}
    for store, own, other in zip(stores, records, records[::-1], strict=True):
        near = {place for record in own.keys() - other.keys() for place in _near(*own[record])}
        keys = store.keys[sorted(near)].tolist()
        passages |= zip(keys, store.texts(keys), strict=True)
    if len(passages) <= _MOST_CHANGED:
        grams = {gram for text in passages.values() for gram in bigrams(text)}
        reweighed = [gram for gram in grams if old.rarity(gram) != new.rarity(gram)]
        path.write_text(json.dumps([since, list(passages.items()), reweighed]), encoding="ascii")


def _near(place: int, file: range) -> range:
    return range(max(file.start, place - FARTHEST), min(file.stop, place + FARTHEST + 1))
