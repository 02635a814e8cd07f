"""Tells how much of each part of a query a few passages hold, in one pass over them all."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from caremi.language.clauses import SENTENCE_ENDS

Table = NDArray[np.float32]
Part = Mapping[str, float]  # terms of one or two characters, with their weights

_MARKS = f"\0\n{SENTENCE_ENDS}"  # they are numbered from 1, and end a passage, its headings and a sentence
_PLANE = 0x10000  # the rare characters beyond it are all taken for its last


class Shares(NamedTuple):
    """Each table has a column for each part: the share of its weight that is there."""

    passages: Table
    headings: Table
    sentences: Table  # of all the passages in turn, with a row of zeros ahead of each passage's
    is_first: NDArray[np.bool_]  # marks those rows
    telling: Table  # for each passage, the weight of its terms that few of the others have


def shares_in(passages: Sequence[str], parts: Sequence[Part]) -> Shares:
    """Each passage is its headings and its text, on a line each."""
    terms = list(chain.from_iterable(parts))
    characters = "".join(dict.fromkeys(_MARKS + "".join(terms)))
    size, width = len(characters) + 1, len(terms) + 1
    numbers = np.zeros(_PLANE, np.int16)
    numbers.put(_codes(characters), np.arange(1, size), mode="clip")

    # A pair is known by the numbers of its characters, and a character as a pair whose second is 0.
    spelt = numbers.take(np.array(terms, "U2").view(np.uint32), mode="clip").astype(np.intp)
    pairs = spelt[::2] * size + spelt[1::2] * (spelt[1::2] > 1)
    columns = np.zeros(size * size, np.int16)
    columns[pairs] = np.arange(1, width)
    weights = np.zeros((width, len(parts)), np.float32)
    given = np.fromiter(chain.from_iterable([part.values() for part in parts]), np.float32, len(terms))
    weights[columns.take(pairs), np.arange(len(parts)).repeat(list(map(len, parts)))] = given
    weights /= np.maximum(weights.sum(axis=0), 1)

    text = numbers.take(_codes("\0".join(passages) + "\0"), mode="clip")
    at = text.astype(bool).nonzero()[0]
    own = text.take(at).astype(np.intp)  # from here on, only the terms' characters and the marks remain
    found = columns.take(np.array([own * size, own * size + text.take(at + 1, mode="clip")]))
    is_mark = own <= len(_MARKS)
    marks = own[is_mark]
    holds = _held(found, own == 1, len(passages), width)
    sentences, is_heading = _held(found, is_mark, len(marks), width) @ weights, marks == 2
    headings, sentences[is_heading] = sentences[is_heading], 0
    telling = holds @ (weights.sum(axis=1) * np.log((len(passages) + 1) / (holds.sum(axis=0) + 0.5)))
    return Shares(holds @ weights, headings, sentences, is_heading, telling)


def _held(found: NDArray[np.int16], ends: NDArray[np.bool_], rows: int, width: int) -> Table:
    """A row for each stretch of text, with a 1 for each term that is found in it."""
    table = np.zeros((rows + 1, width), np.float32)
    table.ravel()[ends.cumsum() * width + found] = 1
    return table[:-1]


def _codes(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
