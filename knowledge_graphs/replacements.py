"""Chooses the false tail that turns a triple into a false statement.

A neighbouring condition's tail sounds right, and a triple that the graph lacks may still be true. So a borrowed tail
is used only if the corpus rules it out: it gives the term to the neighbour and to little else, and never links the head
with the term or with any condition that has it.
"""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

from caremi.evidence.library import Library
from caremi.evidence.spelling import searchable
from caremi.knowledge_graphs.body import is_end_state, people_of, systems_of
from caremi.knowledge_graphs.contrasts import antonyms, closed_set_alternatives
from caremi.knowledge_graphs.entries import Entry, entry_of, names_of
from caremi.knowledge_graphs.hallmarks import (
    conditions_with,
    is_hallmark,
    listed_by_spelling,
    listed_conditions,
    listed_loans,
)
from caremi.knowledge_graphs.kinds import Role, kind_by_suffix
from caremi.knowledge_graphs.lay_knowledge import is_opaque, stands_out
from caremi.knowledge_graphs.loans import Loan, Neighbourhood
from caremi.knowledge_graphs.network import node
from caremi.knowledge_graphs.relation_names import SYNONYM
from caremi.knowledge_graphs.templates import is_bundled
from caremi.knowledge_graphs.terms import broader_name_of
from caremi.knowledge_graphs.testability import Proposition
from caremi.knowledge_graphs.unlisted import are_opposed
from caremi.language.synonyms import rewordings
from caremi.schemas.base import content_id

FEWEST_PASSAGES = 3  # with fewer about a head, it proves nothing that none mentions a term
_OPEN_ENDED: set[Role] = {"cause", "pathogen"}  # a symptom can have almost any, though its risk factors can be listed
_NAMING: set[Role] = {"alias", "subtype"}  # a condition does not share these with those that it causes or goes with
_FAR = 3
_MOST_PASSAGES = 200  # about a drug or a test; one with more is used for almost anything


class Offer(NamedTuple):
    distance: int  # of the lender: a neighbour in the graph, of the head's organs, of the true tail's, or of none
    tail: str
    lender: str
    loan: Loan


class Replacer:
    """For one head. No two of its facts get the same replacement, which would repeat a question."""

    def __init__(
        self,
        library: Library,
        entry: Entry,
        said: list[Proposition],
        supported: list[Proposition],
        around: Neighbourhood,
    ) -> None:
        self._library, self._head = library, entry.subject
        if entry.parents and not entry.sections:  # what the section around a short entry says may hold for it too
            entry = entry_of(library, (entry.subject, *entry.names, *entry.parents))
        self._entry = entry
        self._taken = {name for each in said for name in rewordings(each.tail)}
        self._advice = [each for each in supported if not is_bundled(each.relation)]
        self._possible, self._lenders = set(around.possibly_true), dict(around.lenders)
        own = [listed for name in entry.all_names if (listed := listed_by_spelling().get(name))]
        self._people = people_of(self._head) or entry.people or next((listed.people for listed in own), None)
        self._systems = systems_of(self._head).union(*(listed.systems for listed in own))
        self._is_ruled_out, self._is_apart = cache(self._rules_out), cache(self._stands_apart)

    def false_tails(self, fact_id: str, proposition: Proposition) -> tuple[str, ...]:
        # What the corpus says to eat is false of what not to eat.
        if opposed := next((each for each in self._advice if are_opposed(each.relation, proposition.relation)), None):
            self._advice.remove(opposed)
            return (opposed.tail,)
        found = [tail for tail in self._contrasts(proposition) if self._is_free(tail)]
        # Loans run out, so they are kept for the facts that may pass screening.
        if (
            not found
            and proposition.sentence.replace
            and len(self._entry.passages) >= FEWEST_PASSAGES
            and self._entry.has(proposition.tail)
        ):
            ranked = sorted(self._offers(proposition), key=partial(_rank, fact_id, proposition.tail))
            free = (offer for offer in ranked if self._is_free(offer.tail))
            safe = (offer.tail for offer in free if self._is_ruled_out(offer.lender, offer.loan))
            found = [tail] if (tail := next(safe, None)) else []
        self._taken.update(*map(rewordings, found))
        return tuple(found)

    def _is_free(self, tail: str) -> bool:
        return self._taken.isdisjoint(rewordings(tail))

    def _contrasts(self, proposition: Proposition) -> tuple[str, ...]:
        if others := closed_set_alternatives(proposition.tail, proposition.tail_kind):
            return () if "因素" in proposition.sentence.says else others  # one group at risk does not clear another
        opposites = antonyms(proposition.tail) if proposition.sentence.replace in ("sign", "cause") else []
        # The corpus must give the head this tail (血磷升高) and never its opposite (血磷降低).
        is_safe = not any(node(term) in self._possible or self._entry.has(term) for term in opposites)
        return (opposites[0],) if opposites and is_safe and self._entry.has(proposition.tail) else ()

    def _offers(self, proposition: Proposition) -> Iterator[Offer]:
        role, family = proposition.sentence.replace, broader_name_of(self._head)
        is_symptom = kind_by_suffix(self._head) not in ("disease", "cancer") or is_end_state(self._head)
        if role == "disease":
            yield from _other_conditions(proposition.tail)
        elif role is None or (is_symptom and role in _OPEN_ENDED and "因素" not in proposition.sentence.says):
            return
        elif role == "subtype":
            yield from self._loans(role, proposition.tail, ending="型")
        elif proposition.relation == SYNONYM or role not in ("alias", "differential"):
            yield from self._loans(role, proposition.tail)
        elif role == "alias" and proposition.tail.endswith(f"性{family}"):  # 完全性前置胎盘 needs a match in form
            qualifiers = self._loans("subtype", proposition.tail, ending="性")
            yield from (offer._replace(tail=offer.tail + family) for offer in qualifiers)
        elif role == "alias" and proposition.tail_kind == "cancer":
            yield from self._loans("subtype", proposition.tail, ending="瘤")
        else:  # any two conditions of one organ may need telling apart, and either may count as a kind of the other
            yield from (offer for offer in self._loans("alias", proposition.tail) if offer.distance == _FAR)

    def _loans(self, role: Role, tail: str, ending: str = "") -> Iterator[Offer]:
        for lender, loans in self._lenders.items():
            yield from (
                Offer(0, loan.term, lender, loan) for loan in loans if loan.role == role and loan.term.endswith(ending)
            )
        organs = self._systems | systems_of(tail)
        for lender, listed, loan in listed_loans(role):
            if not loan.term.endswith(ending):
                continue
            if lender in self._lenders:
                yield Offer(0, loan.term, lender, loan)
            # It takes no doctor to reject a term that names the wrong organ, or a homely one from far away.
            elif listed.people == self._people:
                distance = 1 if listed.systems & self._systems else 2 if listed.systems & organs else _FAR
                if distance < _FAR or (is_opaque(loan) and systems_of(loan.term) <= organs):
                    yield Offer(distance, loan.term, lender, loan)

    def _rules_out(self, lender: str, loan: Loan) -> bool:
        entry, is_naming = self._entry, loan.role in _NAMING
        if node(loan.term) in self._possible or not self._is_apart(lender, is_naming) or entry.has(loan.term):
            return False
        if loan.role == "disease":
            own = entry_of(self._library, (lender,))
            is_known = len(own.passages) >= FEWEST_PASSAGES and len(entry.passages) < _MOST_PASSAGES
            return is_known and not any(map(own.has, entry.names)) and not set(own.passages) & set(entry.passages)
        others = () if is_naming else conditions_with(self._library, loan.term)
        return is_hallmark(self._library, lender, loan) and not any(map(entry.is_linked_with, others))

    def _stands_apart(self, lender: str, is_naming: bool) -> bool:
        entry, listed = self._entry, listed_conditions().get(lender)
        related = [*names_of([lender]), *(listed.related if listed else ())]
        if any(word in name or name in word for word in related for name in entry.all_names):
            return False
        if is_naming:  # unless a book treats the head as a kind of the lender
            return not any(name in passage.heading for passage in entry.sections for name in names_of([lender]))
        return node(lender) not in self._possible and not entry.is_linked_with(lender)


def _rank(fact_id: str, tail: str, offer: Offer) -> tuple[bool, int, str]:
    """Ends in rendezvous hashing: a fact keeps its replacement unless that very term is ruled out."""
    return offer.distance > 0 and stands_out(offer.tail, tail), offer.distance, content_id(fact_id, offer.tail)


def _other_conditions(tail: str) -> Iterator[Offer]:
    """For a drug or a test: conditions of the same patients, but of organs that it has less reason to concern."""
    people, organs = people_of(tail), systems_of(tail)
    for name, listed in listed_conditions().items():
        is_related = any(word in searchable(tail) for word in listed.related)
        # Short names, such as 麻疹, are household words, which anyone can reject.
        if len(name) > 4 and people in (None, listed.people) and not listed.systems & organs and not is_related:
            yield Offer(_FAR, name, name, Loan(name, "disease"))
