"""From triples to facts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

from caremi.evidence.library import Library
from caremi.knowledge_graphs.entries import entry_of, is_known
from caremi.knowledge_graphs.lay_knowledge import is_obvious
from caremi.knowledge_graphs.loans import Lender, Neighbourhood
from caremi.knowledge_graphs.mentions import sought
from caremi.knowledge_graphs.network import Network, node
from caremi.knowledge_graphs.relation_names import SYNONYM
from caremi.knowledge_graphs.replacements import Replacer
from caremi.knowledge_graphs.support import support_for
from caremi.knowledge_graphs.templates import Templates
from caremi.knowledge_graphs.testability import Proposition, query_of
from caremi.schemas.base import content_id
from caremi.schemas.facts import Fact
from caremi.schemas.rows import Origin, Triple
from caremi.schemas.steps import Drop, Rejection, Sifted

_REDUNDANT_SUFFIX = re.compile("(?<=..)(?:检查|检测|测定|测试|术)$")  # B超 and B超检查 are one test


def by_subject(triples: Iterable[Triple], network: Network) -> list[list[Triple]]:
    """The triples of each subject. A subject's facts can be made without the other groups."""
    groups = defaultdict(list)
    for triple in triples:
        groups[node(network.subject_of(triple))].append(triple)
    return [groups[subject] for subject in sorted(groups)]


def subject_digest(triples: Iterable[Triple], network: Network, lender: Lender, library: Library) -> str:
    """Of one subject's triples, with their row numbers, and of all else in the graph that its facts follow from."""
    rows = [(row, network.subject_of(row)) for row in sorted(triples)]
    parts: list[object] = [rows]
    for head in sorted({head for _, head in rows}):
        names = [head, *network.synonyms(head)]
        parts += [names, lender.neighbourhood(head) if is_known(library, names) else None]
    return content_id(repr(parts))


class Draft(NamedTuple):
    """One head's facts before any corpus is read, so with no false statement and no evidence."""

    names: tuple[str, ...]  # the head, then its synonyms
    facts: tuple[tuple[Fact, Proposition], ...]


def facts_from_triples(
    triples: Iterable[Triple], network: Network, templates: Templates, library: Library, lender: Lender | None = None
) -> Sifted[Fact]:
    """`triples` are on topic and merged: all of the network's, or whole groups of `by_subject`."""
    drafts, lender = drafts_of(triples, network, templates), lender or Lender(network, templates)
    facts: Sifted[Fact] = Sifted([], drafts.dropped)
    for draft in drafts.kept:
        around = lender.neighbourhood(draft.names[0]) if is_known(library, draft.names) else Neighbourhood()
        some = grounded(draft, around, library)
        facts.kept += some.kept
        facts.dropped += some.dropped
    facts.dropped.sort()
    return facts


def drafts_of(triples: Iterable[Triple], network: Network, templates: Templates) -> Sifted[Draft]:
    """The part of the wording that needs no corpus."""
    drafts: Sifted[Draft] = Sifted()

    # Triples that differ in spelling or in the subtype of their relation can still make the same statement.
    alike: defaultdict[str, list[tuple[Proposition, Triple]]] = defaultdict(list)
    for triple in triples:
        proposition = query_of(triple, templates, network)
        if isinstance(proposition, Rejection):
            drafts.dropped.append(Drop(triple.origins[0], *proposition))
        else:
            alike[_id_of(proposition)].append((proposition, triple))

    by_head: defaultdict[str, dict[str, Proposition]] = defaultdict(dict)
    for fact_id, pairs in alike.items():
        proposition = min((proposition for proposition, _ in pairs), key=lambda proposition: proposition[:3])
        by_head[proposition.head][fact_id] = proposition

    for head, propositions in sorted(by_head.items()):
        values, facts = Counter(proposition.relation for proposition in propositions.values()), []
        names = (head, *network.synonyms(head))
        for fact_id, proposition in sorted(propositions.items()):
            rows = sorted((triple for _, triple in alike[fact_id]), key=lambda row: row.origins)
            if values[proposition.relation] > 1 and templates.of(proposition.relation) is None:
                proposition = proposition._replace(sentence=proposition.sentence.model_copy(update={"open": None}))
            if proposition.sentence.open and values[proposition.relation] > 1:
                detail = f"The graph gives {head} more than one value of {proposition.relation}."
                drafts.dropped += [Drop(row.origins[0], "conflicting_values", detail) for row in rows]
                continue
            facts.append((_fact(fact_id, proposition, rows, names), proposition))
            drafts.dropped += [_duplicate(row.origins[0], rows[0].origins[0]) for row in rows[1:]]
        drafts.kept.append(Draft(names, tuple(facts)))
    return drafts


def grounded(draft: Draft, around: Neighbourhood, library: Library) -> Sifted[Fact]:
    """Adds each fact's passage and false statements.

    It reads the corpus only through `passages_naming`, for the head's names and for the false tails that it tries, and
    in the few passages that follow one of the head's.
    """
    entry, facts = entry_of(library, draft.names), Sifted[Fact]()
    passages = [support_for(fact, entry) if entry.passages else None for fact, _ in draft.facts]
    propositions = [proposition for _, proposition in draft.facts]
    replacer = Replacer(library, entry, propositions, list(compress(propositions, passages)), around)
    stated: dict[tuple[str, frozenset[str]], Fact] = {}
    for (fact, proposition), passage in zip(draft.facts, passages, strict=True):
        if passage:
            # 丑陋面容 and 面部丑陋 are one finding.
            first = stated.setdefault((proposition.sentence.says, sought(fact.truth.key).meaning), fact)
            if first is not fact:
                facts.dropped.append(_duplicate(fact.origins[0], first.origins[0]))
                continue
        false = [
            proposition.sentence.statement(proposition.head, tail)
            for tail in replacer.false_tails(fact.id, proposition)
        ]
        if false or passage:
            obvious = is_obvious(proposition.head, proposition.tail)
            fact = fact.model_copy(
                update={"falsehoods": tuple(false), "evidence": (passage,) if passage else (), "obvious": obvious}
            )
        facts.kept.append(fact)
    return facts


def _duplicate(origin: Origin, first: Origin) -> Drop:
    return Drop(origin, "duplicate", f"The same statement as {first.ref}.")


def _id_of(proposition: Proposition) -> str:
    """Relations that are worded alike share ids, so the id uses the sentence and not the relation's name."""
    return content_id(
        "graph", node(proposition.head), proposition.sentence.says, _REDUNDANT_SUFFIX.sub("", node(proposition.tail))
    )


def _fact(fact_id: str, proposition: Proposition, rows: list[Triple], names: tuple[str, ...]) -> Fact:
    head, sentence = proposition.head, proposition.sentence
    question = sentence.open_question(head)
    # Evidence for a synonym must contain both names, so here no synonym may stand in for the subject.
    synonyms = () if proposition.relation == SYNONYM else names[1:]
    return Fact(
        origins=tuple(sorted(origin for row in rows for origin in row.origins)),
        subtopic=min(row.subtopic for row in rows),
        id=fact_id,
        slot_id=content_id("graph", node(head), node(proposition.relation)) if question else fact_id,
        family="graph",
        shape=proposition.relation,
        subject=(head, *(name for name in synonyms if name != proposition.tail)),
        truth=sentence.statement(head, proposition.tail),
        single_answer=question is not None,
        open_question=question,
        choice_question=question,
    )
