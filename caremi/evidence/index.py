"""Finds the passages that hold some terms. Results depend only on the passages, not on the order of indexing."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from operator import add
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from caremi.evidence.postings import Postings, bigram_code
from caremi.evidence.trails import Look, note

_RARE, _MANY = 8, 1024  # a common term is in about 1% of passages, and at least this power of two
_MASKS = 100_000_000  # bytes, for the common terms
_NOWHERE = np.empty(0, np.int32)


class Tally(NamedTuple):
    """The weight that each passage holds, which several searches can share."""

    weights: Mapping[str, int]
    sums: NDArray[np.signedinteger[Any]]  # of the rare terms
    most: int  # of a passage that had them all
    common: list[NDArray[np.bool_]]  # where each other term is
    common_weights: NDArray[np.float32]


def priors(keys: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.float64]:
    """A factor on each score that marks long passages down, as they match by chance. The key breaks ties."""
    return 750 / (lengths + 600) + keys % 9973 / 200_000


def bigrams(text: str) -> list[str]:
    return list(map(add, text, text[1:]))


class Index:
    """Each search adds itself to the open trail. Whoever uses `rarity` says so with `note_weighed`."""

    def __init__(self, folder: Path, corpus: str | None = None, code: Callable[[str], int] = bigram_code) -> None:
        self._corpus = corpus
        terms, starts, self._places, self._keys, lengths = Postings.load(folder)
        self._terms, self._starts, self._code = terms.data, starts.data, code
        self._priors = priors(self._keys, lengths)
        self._holders = lru_cache(200_000)(self._look_up)
        self._holds = lru_cache(_MASKS // (len(self) + 20_000))(self._mask)
        self.rarity = lru_cache(200_000)(self._rarity)

    def __len__(self) -> int:
        return len(self._keys)

    def frequency(self, term: str) -> int:
        return len(self._holders(term))

    def note_weighed(self, text: str) -> None:
        note(Look(self._corpus, weighed=text))

    def tally(self, weights: Mapping[str, int]) -> Tally:
        """Weights are whole numbers, which add up to the same in any order."""
        # A common term adds weight but brings in no passage by itself, which saves scoring a tenth of the corpus.
        heaviest = max(weights, key=weights.__getitem__, default="")
        many = max(_MANY, 1 << max(0, len(self).bit_length() - _RARE + 1))
        is_light = sum(weights.values()) < 2**15  # then there is half the memory to sweep
        kind: type[np.signedinteger[Any]] = np.int16 if is_light else np.int32
        holders, rare, common = [_NOWHERE], [0], {}
        for term, weight in weights.items():
            if len(held := self._holders(term)) >= many and term != heaviest:
                common[term] = weight
            else:
                holders.append(held)
                rare.append(weight)
        listed, sums = np.concatenate(holders, dtype=np.intp), np.zeros(len(self), kind)
        np.add.at(sums, listed, np.array(rare, kind).repeat(list(map(len, holders))))
        return Tally(weights, sums, sum(rare), list(map(self._holds, common)), np.array([*common.values()], "f"))

    def best(self, weights: Mapping[str, int], limit: int) -> tuple[list[int], float]:
        """Keys of the passages that hold the most weight, and the score of the next: 0 if there is none."""
        return self.leaders(self.tally(weights), limit)

    def leaders(
        self, tally: Tally, limit: int, needed: Sequence[str] = (), least: float = 0
    ) -> tuple[list[int], float]:
        """As `best`, among the passages with every `needed` term.

        Without those, a passage must hold more than the share `least` of the rare terms' weight.
        """
        places = self._with_all(needed) if needed else (tally.sums > int(least * tally.most)).nonzero()[0]
        totals = tally.sums.take(places)
        if tally.common:
            held = np.array([holds.take(places) for holds in tally.common], np.float32)
            totals = totals + tally.common_weights @ held
        scores, floor = (totals + float(len(needed))) * self._priors.take(places), 0.0
        if len(scores) > limit:  # of two passages that tie for the last place, neither is taken
            floor = float(np.partition(scores, -limit - 1)[-limit - 1])
        chosen = (scores > floor).nonzero()[0]
        ranked = sorted(zip((-scores[chosen]).tolist(), self._keys[places[chosen]].tolist(), strict=True))
        note(Look(self._corpus, tally.weights, needed, floor))
        return [key for _, key in ranked], floor

    def most_similar(self, terms: Sequence[str], limit: int) -> list[int]:
        """Keys of the passages that best match some terms, each weighted by its rarity."""
        weights = {term: rarity for term in terms if (rarity := self.rarity(term))}
        self.note_weighed(" ".join(terms))
        return self.best(weights, limit)[0] if weights else []

    def holding(self, terms: Sequence[str], limit: int) -> list[int]:
        """The lowest keys of passages that hold every term."""
        note(Look(self._corpus, needed=terms, floor=0))
        keys: list[int] = np.sort(self._keys[self._with_all(terms)])[:limit].tolist() if terms else []
        return keys

    def _with_all(self, terms: Sequence[str]) -> NDArray[np.intp]:
        places, *others = sorted(map(self._holders, terms), key=len)
        for other in others:
            places = places[other.take(other.searchsorted(places), mode="clip") == places]
        return places.astype(np.intp)

    def _look_up(self, term: str) -> NDArray[np.int32]:
        at = bisect_left(self._terms, code := self._code(term))
        is_known = at < len(self._terms) and self._terms[at] == code
        return self._places[self._starts[at] : self._starts[at + 1]] if is_known else _NOWHERE

    def _mask(self, term: str) -> NDArray[np.bool_]:
        mask = np.zeros(len(self), bool)
        mask[self._holders(term)] = True
        return mask

    def _rarity(self, term: str) -> int:
        """Inverse document frequency in whole bits, so that one more document seldom changes it. 0 if absent."""
        frequency = len(self._holders(term))
        return frequency and len(self._keys).bit_length() - frequency.bit_length() + 1
