import pytest

from caremi.evidence.library import Library
from caremi.flows.finishing import _own_evidence_first
from caremi.knowledge_graphs.network import Network
from caremi.knowledge_graphs.screening import screen_graph_fact
from caremi.knowledge_graphs.statements import facts_from_triples
from caremi.knowledge_graphs.templates import Templates
from caremi.schemas.rows import Origin, Triple
from caremi.schemas.settings import Retrieval
from caremi.schemas.steps import Drop, Rejection, Sifted


@pytest.fixture
def triples():
    """Triples from lines such as 鹅口疮/药物治疗/制霉菌素. An end may carry a type after @."""

    def make(*lines, source="graph"):
        made = []
        for row, line in enumerate(lines, 1):
            head, relation, tail = line.split("/", 2)
            (head, _, head_type), (tail, _, tail_type) = head.partition("@"), tail.partition("@")
            ends = {"head": head, "tail": tail, "head_type": head_type, "tail_type": tail_type}
            made.append(Triple(origins=(Origin(source, "graph.txt", row),), relation=relation, **ends))
        return made

    return make


@pytest.fixture
def library(tmp_path):
    def make(*paragraphs):
        book = tmp_path / "book.md"
        book.write_text("\n\n".join(paragraphs), encoding="utf-8")
        return Library.open({"book": [book]} if paragraphs else {}, tmp_path / "cache", Retrieval())

    return make


@pytest.fixture
def worded(triples, library):
    def make(*lines, book=(), context=(), screened=False):
        corpora = library(*book)
        rows = triples(*lines)
        facts = facts_from_triples(rows, Network(rows, context), Templates.load(), corpora)
        if not screened:
            return facts
        found = zip(corpora.attach(facts.kept), facts.kept, strict=True)
        attached = [_own_evidence_first(fact, given) if given.evidence else fact for fact, given in found]
        results = [(fact.origins[0], screen_graph_fact(fact, corpora)) for fact in attached]
        dropped = [Drop(origin, *result) for origin, result in results if isinstance(result, Rejection)]
        return Sifted([result for _, result in results if not isinstance(result, Rejection)], dropped)

    return make
