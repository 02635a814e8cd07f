"""Estimates whether each proposed passage settles a fact, and whether it bears on it at all.

A small neural network reads how much of each part of the query a passage holds. `benchmarks/evidence_weights.py` fits
it to model-labelled passages.
"""

import json
import math
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain, count, islice, starmap
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from caremi.evidence.aspects import is_off_topic, sections_for
from caremi.evidence.headings import subject_of
from caremi.evidence.index import bigrams
from caremi.evidence.matching import held
from caremi.evidence.occurrences import Part, Table, shares_in
from caremi.evidence.queries import Query
from caremi.evidence.reranking import WeightedQuery
from caremi.evidence.terms import Terms

WEIGHTS = Path(__file__).with_name("bearing_weights.json")
KINDS = ("statement", "claim", "diagnosis", "case")
_FIGURE = 6  # the weight of a key's first number
_KEY, _CONTEXT = slice(0, 2), slice(2, 8)  # among the parts
Chances = Sequence[float]  # that a passage settles the fact, and that it is on the point


class Proposed(NamedTuple):
    weighted: WeightedQuery
    passages: Sequence[str]  # in the index's order


class Network(NamedTuple):
    """One hidden layer. Each bias is the last row of its table."""

    hidden: NDArray[np.float64]
    output: NDArray[np.float64]

    @classmethod
    @cache
    def bundled(cls) -> Self:
        return cls(**{name: np.array(rows) for name, rows in json.loads(WEIGHTS.read_bytes()).items()})

    def chances(self, table: Table) -> list[Chances]:
        units = np.maximum(table @ self.hidden[:-1] + self.hidden[-1], 0)
        odds = units @ self.output[:-1] + self.output[-1]
        found: list[Chances] = (1 / (1 + np.exp(-odds))).round(4).tolist()  # so that no order of sums tells
        return found


def estimates(batch: Sequence[Proposed]) -> list[list[Chances]]:
    """For each passage of each query."""
    given = [each for each in batch if each.passages]
    found = iter(Network.bundled().chances(features(given)) if given else ())
    return [list(islice(found, len(each.passages))) for each in batch]


def kind_of(query: Query) -> str:
    return (
        "claim" if query.is_claim else "diagnosis" if query.asks_diagnosis else "case" if query.findings else KINDS[0]
    )


def features(batch: Sequence[Proposed]) -> Table:
    """A row for each passage. None depends on the size of the corpus, or on another query."""
    shares = [shares_in(passages, _parts(weighted)) for weighted, passages in batch]
    in_passage, headings, sentences, is_first, telling = map(np.concatenate, zip(*shares, strict=True))
    starts, counts = is_first.nonzero()[0], np.array([len(passages) for _, passages in batch])
    fits = (sentences[:, _KEY].sum(axis=1) + 0.1) * (sentences[:, _CONTEXT].sum(axis=1) + 0.1)
    whole = np.column_stack([in_passage, np.maximum.reduceat(fits, starts) / 4, telling / 5])
    beside_others = whole / (np.maximum.reduceat(whole, counts.cumsum() - counts) + 0.01).repeat(counts, axis=0)
    in_one_sentence = np.maximum.reduceat(sentences, starts)
    own = np.fromiter(chain.from_iterable(chain.from_iterable(starmap(_of_passages, batch))), np.float32)
    asked = np.array([_of_query(weighted, len(passages)) for weighted, passages in batch]).repeat(counts, axis=0)
    tables = [whole, beside_others, in_one_sentence, headings, own.reshape(len(whole), -1), asked]
    return np.hstack(tables, dtype=np.float32)


def _parts(weighted: WeightedQuery) -> list[Part]:
    query, key = weighted.query, weighted.keys[0]
    subject = weighted.subjects[0].terms if weighted.subjects and not query.about else ()
    if not (subject or query.findings):  # a statement opens with its subject
        opening = query.asked.lstrip().partition(" ")[0].partition(",")[0]
        subject = tuple([term for term in weighted.asked if term[0] in opening])
    return [
        _in_pairs((*key.terms, (key.figure, _FIGURE)) if key.figure else key.terms),
        dict.fromkeys(key.text.replace(" ", ""), 1),
        _in_pairs(subject),
        _in_pairs(weighted.asked),
        dict.fromkeys(query.asked.replace(" ", ""), 1),
        _in_pairs(weighted.findings),
        _pairs_of(query.findings),
        _in_pairs(weighted.why),
        _pairs_of(f"{query.stem} {key.text}"),
    ]


def _in_pairs(terms: Terms) -> Part:
    """A Latin word shares its weight among its pairs of letters."""
    part: dict[str, float] = dict(terms)
    for word in [term for term in part if len(term) > 2]:
        part |= dict.fromkeys(bigrams(word), part.pop(word) / (len(word) - 1))
    return part


def _pairs_of(text: str) -> Part:
    return dict.fromkeys([pair for pair in bigrams(text.replace(",", " ")) if " " not in pair], 1)


def _of_passages(weighted: WeightedQuery, passages: Sequence[str]) -> list[tuple[float, ...]]:
    query, key = weighted.query, weighted.keys[0]
    headings = [_heading(passage[: passage.find("\n")], query.relation, query.patients) for passage in passages]
    entries, longest = [heading[0] for heading in headings], min(200, max(map(len, passages)))
    named, subject = set(query.text + "".join(query.subjects + query.about)), (*query.subjects, "\0")[0]
    return [
        (
            *placed,
            len(named & characters) / len(characters) if entry else 0.3,
            entries.count(entry) / len(entries) if entry else 0,
            subject in passage,
            min(3, passage.count(key.text) ** 0.5),
            key.figure in passage and held([key], passage) if key.amounts else 0,
            min(1, len(passage) / longest),
            place**-0.5,
        )
        for place, passage, (entry, characters, placed) in zip(count(1), passages, headings)
    ]


@lru_cache(100_000)
def _heading(heading: str, relation: str | None, patients: str) -> tuple[str, frozenset[str], tuple[bool, ...]]:
    """Its entry and that entry's characters; whether it is on other patients, the section asked for, or another."""
    entry, innermost = subject_of(heading) or "", heading.rpartition("›")[2]
    is_asked = any(part in innermost for part in sections_for(relation))
    return entry, frozenset(entry), (patients not in heading, is_asked, is_off_topic(heading, relation))


def _of_query(weighted: WeightedQuery, candidates: int) -> list[float]:
    query, key = weighted.query, weighted.keys[0]
    return [
        *map(kind_of(query).__eq__, KINDS),
        bool(key.amounts),
        key.is_bare_amount,
        key.unknown,
        math.log1p(len(key.text)) / 3,
        math.log1p(len(weighted.asked)) / 3,
        math.log1p(len(weighted.findings)) / 3,
        bool(weighted.subjects),
        query.subject_is_given,
        bool(query.relation),
        bool(query.ranking),
        bool(query.patients),
        max(0, 1 - candidates / 10),
    ]
