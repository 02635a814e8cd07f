"""For each term, the passages that hold it, in arrays that are built by sorting and mapped from disk."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from caremi.evidence.sieve import code_points

_PLANE = 0xFFFF  # two characters share 32 bits, so a rare one beyond the basic plane is taken for another
_BLOCK = 200_000  # numbers that are handled at a time, as fresh memory costs more than the work


class Postings(NamedTuple):
    terms: NDArray[np.uint32]  # their codes, in order
    starts: NDArray[np.int64]  # term n is in the passages at places[starts[n] : starts[n + 1]]
    places: NDArray[np.int32]
    keys: NDArray[np.int64]  # of the passage at each place
    lengths: NDArray[np.int64]

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in cls._fields))


class Terms(NamedTuple):
    """Of some passages, as they come."""

    codes: NDArray[np.uint32]
    counts: NDArray[np.int64]  # of the codes that belong to each passage
    keys: Sequence[int]
    lengths: NDArray[np.int64]

    @classmethod
    def of_bigrams(cls, keys: Sequence[int], texts: Sequence[str]) -> Self:
        characters = code_points("\0".join([*texts, ""]))
        lengths = np.array(list(map(len, texts)), np.int64)
        codes = characters << np.uint32(16)
        codes[:-1] |= characters[1:] & _PLANE
        return cls(codes, lengths + 1, keys, lengths)

    @classmethod
    def of_words(cls, keys: Sequence[int], texts: Sequence[str]) -> Self:
        words = [text.split() for text in texts]
        codes = np.array([word_code(word) for each in words for word in each], np.uint32)
        return cls(codes, np.array(list(map(len, words)), np.int64), keys, np.array(list(map(len, texts)), np.int64))


def bigram_code(gram: str) -> int:
    return (ord(gram[0]) & _PLANE) << 16 | ord(gram[1]) & _PLANE if len(gram) == 2 else _PLANE << 16


def word_code(word: str) -> int:
    return crc32(word.encode())


def write_postings(parts: Iterable[Terms], folder: Path, earlier: Postings | None = None) -> None:
    """The passages of `parts` take the places after those of the `earlier` postings."""
    new = _sorted(parts, len(earlier.keys) if earlier else 0)
    places: Iterable[NDArray[np.int32]] = [new.places]
    if earlier:
        places = _interleaved(earlier, new)
        unknown = new.terms[earlier.terms.searchsorted(new.terms) == earlier.terms.searchsorted(new.terms, "right")]
        terms = np.insert(earlier.terms, at := earlier.terms.searchsorted(unknown), unknown)
        counts = np.insert(np.diff(earlier.starts), at, 0)
        counts[terms.searchsorted(new.terms)] += np.diff(new.starts)
        keys, lengths = np.append(earlier.keys, new.keys), np.append(earlier.lengths, new.lengths)
        new = Postings(terms, np.append(0, counts.cumsum()), new.places, keys, lengths)
    for name, array in new._asdict().items():
        size, blocks = (int(new.starts[-1]), places) if name == "places" else (len(array), [array])
        with (folder / f"{name}.npy").open("wb") as file:  # `np.save` would not say that the disk is full
            header = np.lib.format.header_data_from_array_1_0(array) | {"shape": (size,)}
            np.lib.format.write_array_header_1_0(file, header)
            file.writelines(block.data for block in blocks)


def _sorted(parts: Iterable[Terms], first: int) -> Postings:
    """One sort of all pairs of term and place. Their memory then takes the places that are no repeats."""
    memory, keys, lengths = bytearray(), list[int](), [np.empty(0, np.int64)]
    for part in parts:
        halves = np.empty((len(part.codes), 2), "<u4")
        halves[:, 0] = (np.arange(len(part.keys), dtype=np.uint32) + (first + len(keys))).repeat(part.counts)
        halves[:, 1] = part.codes
        memory.extend(halves.ravel().data)
        keys += part.keys
        lengths.append(part.lengths)
    pairs, places = np.frombuffer(memory, "<u8"), np.frombuffer(memory, np.int32)
    pairs.sort()
    terms, starts, count, last = [np.empty(0, np.uint32)], [], 0, np.empty(0, np.uint64)
    for at in range(0, len(pairs), _BLOCK):
        block = pairs[at : at + _BLOCK]
        block = block[_firsts(block, last)]
        codes = block.view("<u4")[1::2]
        opening = np.flatnonzero(_firsts(codes, last >> np.uint64(32)))
        terms.append(codes[opening])
        starts.append(opening + count)
        places[count : count + len(block)] = block.view("<u4")[::2]
        count, last = count + len(block), block[-1:] if len(block) else last
    edges = np.concatenate([*starts, [count]])
    return Postings(np.concatenate(terms), edges, places[:count], np.array(keys, np.int64), np.concatenate(lengths))


def _interleaved(earlier: Postings, new: Postings) -> Iterator[NDArray[np.int32]]:
    """Each term's earlier places, and then its new ones."""
    before = earlier.starts[earlier.terms.searchsorted(new.terms, "right")].repeat(np.diff(new.starts))
    for at in range(0, len(earlier.places) + 1, _BLOCK):
        start, end = before.searchsorted([at, at + _BLOCK])
        yield np.insert(earlier.places[at : at + _BLOCK], before[start:end] - at, new.places[start:end])


def _firsts(ordered: NDArray[np.unsignedinteger], last: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Which numbers differ from the one before. `last` has the one before them all, if there is one."""
    firsts = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=firsts[1:])
    firsts[: len(last)] = ordered[: len(last)] != last
    return firsts
