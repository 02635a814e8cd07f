"""What the graph says around a term: its other names, its family and its neighbours."""

from collections.abc import Iterable
from functools import lru_cache

import networkx as nx

from knowledge_graphs.relation_names import FAMILY, SYNONYM
from knowledge_graphs.terms import fault_of, is_chinese, tidy
from language.folding import identity

MOST_SYNONYMS = 6
_BUSIEST = 200  # a term with more links is a class such as 疾病, and makes no kin of its members


@lru_cache(maxsize=1 << 18)
def node(term: str) -> str:
    return identity(tidy(term))


class Network:
    def __init__(self, edges: Iterable[tuple[str, str, str]]) -> None:
        self._links: nx.Graph[str] = nx.Graph()
        self._family: nx.Graph[str] = nx.Graph()
        self._synonyms: nx.Graph[str] = nx.Graph()
        self._spellings: dict[str, str] = {}
        for head, relation, tail in edges:
            ends, relation = (node(head), node(tail)), node(relation)
            if not all(ends) or ends[0] == ends[1]:
                continue
            self._links.add_edge(*ends)
            if relation in FAMILY:
                self._family.add_edge(*ends)
            if relation == SYNONYM:
                self._synonyms.add_edge(*ends)
                for end, name in zip(ends, (tidy(head), tidy(tail)), strict=True):
                    self._spellings[end] = min(name, self._spellings.get(end, name))

    def synonyms(self, term: str) -> list[str]:
        """Chinese names one step away. Longer chains run through abbreviations that two things share."""
        names = (self._spellings[other] for other in _around(self._synonyms, node(term)))
        return sorted(name for name in names if is_chinese(name) and not fault_of(name))[:MOST_SYNONYMS]

    def kin(self, term: str) -> set[str]:
        """The term with its synonyms, broader and narrower terms, and theirs: siblings among them."""
        near = {node(term)} | _around(self._family, node(term))
        return near | self._beyond(self._family, near)

    def neighbours(self, term: str) -> set[str]:
        return _around(self._links, node(term))

    def reach(self, term: str) -> set[str]:
        """All that may be true of the term: whatever is linked to its kin, or to one of its own neighbours."""
        kin, neighbours = self.kin(term), self.neighbours(term)
        return kin | neighbours | self._beyond(self._links, kin | neighbours)

    @staticmethod
    def _beyond(graph: "nx.Graph[str]", nodes: set[str]) -> set[str]:
        return {far for near in nodes if near in graph and len(graph[near]) <= _BUSIEST for far in graph[near]}


def _around(graph: "nx.Graph[str]", name: str) -> set[str]:
    return set(graph[name]) if name in graph else set()
