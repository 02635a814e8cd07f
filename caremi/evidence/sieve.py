"""Picks out the few places in a long text that are worth trying a pattern on, by pairs of characters."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

_FIRSTS, _SECONDS = 1 << 16, 1 << 6  # only a character's low bits are kept, so some other pairs get through
_AT_FIRST, _AT_SECOND = 1, 2  # bits that say which character of a pair is wanted


class Sieve:
    def __init__(self, wanted: Iterable[tuple[str, str, str]]) -> None:
        """Each is a character between those that may stand before it and after it. An empty side allows any."""
        passes = np.zeros((_FIRSTS, _SECONDS), np.uint8)
        for before, character, after in wanted:
            firsts, seconds, bit = (before, character, _AT_SECOND) if before else (character, after, _AT_FIRST)
            columns = [ord(second) % _SECONDS for second in seconds] or slice(None)
            for first in firsts:
                passes[ord(first) % _FIRSTS, columns] |= bit
        self._passes = passes.ravel()

    def places(self, codes: NDArray[np.uint32]) -> NDArray[np.intp]:
        """Every place of a wanted character, and a few more, in no order."""
        pairs = (codes & _FIRSTS - 1) * _SECONDS
        pairs[:-1] |= codes[1:] & _SECONDS - 1
        bits = self._passes.take(pairs, mode="wrap")
        passed = np.flatnonzero(bits > 0)
        seconds = passed[bits[passed] & _AT_SECOND > 0] + 1
        return np.append(passed[bits[passed] & _AT_FIRST > 0], seconds[seconds < len(codes)])


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
