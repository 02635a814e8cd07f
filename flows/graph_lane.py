"""From graph files to results. A triple's wording depends on its neighbours, so the graphs are worded as a whole."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import cast

from flows.finishing import finish_facts
from flows.job import Job, load_topic
from flows.memo import Memo
from schemas.base import content_id
from schemas.construction import Construction, Drops, Result
from schemas.errors import interruptible
from schemas.facts import Fact
from schemas.rows import Triple
from schemas.settings import GraphFormat, Source


@dataclass
class MergedGraphs:
    triples: list[Triple] = field(default_factory=list)
    context: list[tuple[str, str, str]] = field(default_factory=list)
    made: Construction = field(default_factory=Construction)


def graph_facts(job: Job, made: Construction) -> list[Fact]:
    if not any(source.is_graph for source, _ in job.sources):
        return []
    key = content_id(job.inputs.graphs, job.inputs.templates, job.evidence_basis)
    facts, drops = Memo(job.cache, "graph_facts", tuple[list[Fact], Drops]).one(key, partial(_worded, job))
    made.drops += drops
    return facts


def finish_graph_facts(job: Job, facts: list[Fact], made: Construction) -> None:
    # Another fact about the same subject can make a false statement true, so they all belong to a fact's claim.
    about = defaultdict(list)
    for fact in facts:
        about[fact.subject[0]].append(fact.id)
    neighbours = {subject: content_id(*sorted(ids)) for subject, ids in about.items()}
    claimed = [(fact, content_id(fact.truth.model_dump_json(), neighbours[fact.subject[0]])) for fact in facts]
    keys = [content_id(job.evidence_basis, claim, fact.model_dump_json(exclude={"origins"})) for fact, claim in claimed]
    work = partial(job.runner.map, "Graph evidence and questions", partial(finish_facts, job.corpora))
    results = Memo(job.cache, "graph_results", Result).many(keys, claimed, work)
    made.results += zip((fact.origins for fact in facts), results, strict=True)


def _worded(job: Job) -> tuple[list[Fact], Drops]:
    # These load networkx, which a run that reuses the graphs does without.
    from knowledge_graphs.statements import facts_from_triples
    from knowledge_graphs.templates import Templates

    templates = Templates.load(job.workspace.override("relations.toml"))
    graphs = Memo(job.cache, "graph_rows", MergedGraphs).one(job.inputs.graphs, partial(_merged, job))
    word = partial(facts_from_triples, graphs.triples, graphs.context, templates, job.corpora.library())
    return graphs.made.keep("statements", [job.runner.once("Graph statements", word)]), graphs.made.drops


def _merged(job: Job) -> MergedGraphs:
    from knowledge_graphs.merge import merge_triples
    from knowledge_graphs.readers import read_graph

    topic, graphs = load_topic(job.topic), MergedGraphs()

    def read(source: Source, paths: list[Path]) -> None:
        with interruptible():
            rows = read_graph(paths, cast(GraphFormat, source.format), source.name, topic)
        graphs.made.drop("read", rows.unreadable)
        graphs.made.drop("topic", rows.off_topic)
        graphs.triples += rows.triples
        graphs.context += rows.context

    job.runner.each("Read graphs", lambda graph: read(*graph), [graph for graph in job.sources if graph[0].is_graph])
    graphs.triples = graphs.made.keep(
        "merge", [job.runner.once("Merge triples", partial(merge_triples, graphs.triples))]
    )
    return graphs
