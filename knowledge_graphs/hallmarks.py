"""Terms that mark out one condition: those of a bundled list, and the graph's tails that a corpus shows to be such."""

from functools import cache
from typing import NamedTuple, get_args

from caremi.evidence.headings import subject_of
from caremi.evidence.library import Library
from caremi.evidence.spelling import searchable
from caremi.evidence.trails import trail_cache
from caremi.inputs.toml_tables import bundled_table
from caremi.knowledge_graphs.body import People, System
from caremi.knowledge_graphs.entries import Passage, entry_of, names_of, passages_naming
from caremi.knowledge_graphs.kinds import Role, kind_by_suffix
from caremi.knowledge_graphs.loans import Loan
from caremi.knowledge_graphs.terms import broader_name_of, fault_of

_MOST_PASSAGES = 60  # that hold a hallmark
_LEAST_SHARE = 0.7  # of them that are about its condition


class Listed(NamedTuple):
    people: People
    systems: frozenset[System]
    related: tuple[str, ...]  # words in the names of other conditions of which its terms may be true
    loans: tuple[Loan, ...]


@cache
def listed_conditions() -> dict[str, Listed]:
    return {
        name: Listed(
            row["people"],
            frozenset(row["systems"]),
            tuple(map(searchable, row["related"].split())),
            tuple(Loan(term, role) for role in get_args(Role) for term in row.get(role, [])),
        )
        for name, row in bundled_table("knowledge_graphs/hallmarks.toml").items()
    }


@cache
def listed_by_spelling() -> dict[str, Listed]:
    return {searchable(name): listed for name, listed in listed_conditions().items()}


@cache
def listed_loans(role: Role) -> list[tuple[str, Listed, Loan]]:
    return [(name, row, loan) for name, row in listed_conditions().items() for loan in row.loans if loan.role == role]


def is_condition(name: str) -> bool:
    return kind_by_suffix(name) in ("disease", "cancer") and not fault_of(name)


@trail_cache(1 << 12)
def is_hallmark(library: Library, condition: str, loan: Loan) -> bool:
    """The corpus must know the term: its silence rules out none that it never uses."""
    passages, listed = _passages(library, loan.term), listed_conditions().get(condition)
    if listed and loan in listed.loans:
        return bool(passages) or entry_of(library, (condition,)).has(loan.term)
    names = names_of([condition, broader_name_of(condition)])
    own = sum(any(name in passage.heading + passage.text for name in names) for passage in passages)
    # A term that stands only once may be a chance wording of something common.
    return own >= 2 and len(passages) < _MOST_PASSAGES and own >= _LEAST_SHARE * len(passages)


@trail_cache(1 << 12)
def conditions_with(library: Library, term: str) -> set[str]:
    passages = _passages(library, term)
    return set(filter(is_condition, {subject_of(passage.heading) or "" for passage in passages}))


def _passages(library: Library, term: str) -> list[Passage]:
    return passages_naming(library, searchable(term), _MOST_PASSAGES)
