"""Graphs are noisy, so a graph fact goes to experts only if a passage supports it."""

from caremi.evidence.library import Library
from caremi.knowledge_graphs.entries import entry_of
from caremi.knowledge_graphs.false_support import DECISIVE, false_support_in
from caremi.schemas.facts import Fact
from caremi.schemas.steps import Rejection


def screen_graph_fact(fact: Fact, library: Library) -> Fact | Rejection:
    passages = [passage for passage in fact.evidence if passage.support != "none"]
    if not passages:
        cause = "No passage bears this triple out." if fact.evidence else "No corpus has a passage on this triple."
        return Rejection("unsupported", cause)
    entry = entry_of(library, fact.subject)
    objections = [false_support_in(fact, passage, entry.section_names) for passage in passages]
    for passage, objection in zip(passages, objections, strict=True):
        if objection in DECISIVE:
            return Rejection("unsupported", f"A passage, {passage.ref}, {objection}.")
    if all(objections):
        return Rejection("unsupported", f"The best passage, {passages[0].ref}, {objections[0]}.")
    return fact
