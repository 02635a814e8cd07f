"""From graph files to results. A subject is worded again only if its triples or their neighbourhood have changed.

Most triples of a large graph are worded only to be held back, so facts and results stay in the cache until needed.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from sys import intern
from typing import NamedTuple, cast

from more_itertools import constrained_batches

from caremi.evidence.trails import Trail, packed, recording
from caremi.flows.corpora import Corpora
from caremi.flows.finishing import finish_facts
from caremi.flows.job import Job, load_topic
from caremi.flows.memo import Memo
from caremi.flows.stream import Counted, Stream
from caremi.schemas.base import content_id
from caremi.schemas.construction import Construction, Drops, Result
from caremi.schemas.errors import interruptible
from caremi.schemas.facts import Fact
from caremi.schemas.families import GraphFormat
from caremi.schemas.rows import Edge, Origin, Triple
from caremi.schemas.steps import RowText

_PART = 10_000  # rows


class Worded(NamedTuple):
    """A fact that has no evidence yet."""

    id: str
    origins: tuple[Origin, ...]
    key: str  # a digest of all that its result follows from
    claim: str
    body: str  # JSON, which only the worker that finishes it need parse


class WordedPart(NamedTuple):
    facts: list[Worded]
    drops: Drops
    texts: Sequence[RowText] = ()  # of rows that gave no fact


class MergedPart(NamedTuple):
    triples: list[Triple]
    context: list[Edge]
    drops: Drops
    texts: Sequence[RowText] = ()


def read(job: Job, made: Construction) -> Counted[Worded]:
    key = content_id(job.inputs.sources["graph"], job.inputs.templates, job.evidence_basis, job.corpora.state)
    parts, count = Memo(job.cache, "graph_facts", WordedPart).parts(key, partial(_worded, job)), 0
    for facts, drops, _ in parts:
        made.drops += drops
        count += len(facts)
    made.texts.append(text for part in parts for text in part.texts)
    return Stream(count, lambda: chain.from_iterable(part.facts for part in parts))


def row_id(row: Worded) -> str:
    return row.id


def finish(job: Job, rows: Counted[Worded], made: Construction) -> None:
    keys, origins = [], []
    for fact in rows:
        keys.append(fact.key)
        origins.append(fact.origins)
    results = job.run_on_corpora("Graph evidence and questions", partial(_finished, job.corpora), rows, keys, Result)
    traced = partial(zip, origins, results, strict=True)
    kept = [each for each in traced() if not each[1].dropped]
    made.results += kept
    made.held_back.append(Stream(len(keys) - len(kept), lambda: (each for each in traced() if each[1].dropped)))


def _finished(corpora: Corpora, facts: Iterable[Worded]) -> list[tuple[Result, bytes]]:
    from caremi.knowledge_graphs.screening import screen_graph_fact

    parsed = [(Fact.model_validate_json(fact.body), fact.claim) for fact in facts]
    return finish_facts(corpora, lambda fact, _: screen_graph_fact(fact, corpora.library()), parsed)


def _worded(job: Job) -> Iterator[WordedPart]:
    # A run that reuses the wording does without these rules.
    from caremi.knowledge_graphs.loans import Lender
    from caremi.knowledge_graphs.network import Network
    from caremi.knowledge_graphs.statements import by_subject, facts_from_triples, subject_digest
    from caremi.knowledge_graphs.templates import Templates

    templates = Templates.load(job.workspace.override("relations.toml"))
    triples: list[Triple] = []
    context: list[Edge] = []
    for some, edges, drops, texts in Memo(job.cache, "graph_rows", MergedPart).parts(
        job.inputs.sources["graph"], partial(_merged, job)
    ):
        triples += (each._replace(head=intern(each.head), tail=intern(each.tail)) for each in some)
        context += edges
        yield WordedPart([], drops, texts)
    network, library = Network(triples, context), job.corpora.library()

    lender = Lender(network, templates)

    def word(due: Counted[list[Triple]]) -> Iterator[tuple[WordedPart, bytes]]:
        for subject in job.runner.track("Graph statements", due):
            trail: Trail = []
            with recording(trail):
                facts = facts_from_triples(_numbered(subject), network, templates, library, lender)
            yield WordedPart(_with_claims(facts.kept), [("statements", drop) for drop in facts.dropped]), packed(trail)

    subjects = [sorted(subject) for subject in by_subject(triples, network)]
    basis = content_id(job.inputs.templates, job.evidence_basis)
    keys = [content_id(basis, subject_digest(_numbered(subject), network, lender, library)) for subject in subjects]
    worded = Memo(job.cache, "graph_subjects", WordedPart).traced(keys, subjects, word, library)
    for pairs in constrained_batches(
        zip(subjects, worded, strict=True), _PART, get_len=lambda pair: len(pair[0]), strict=False
    ):
        yield _with_origins(pairs)


def _numbered(subject: list[Triple]) -> list[Triple]:
    """Numbers stand in for origins, so that a subject whose rows have only moved is not worded again."""
    return [Triple((Origin("", "\0", number),), *triple[1:]) for number, triple in enumerate(subject)]


def _with_origins(subjects: Iterable[tuple[list[Triple], WordedPart]]) -> WordedPart:
    """Undoes `_numbered`, in details such as "The same statement as…" too."""
    texts: list[RowText] = []
    part = WordedPart([], [], texts)
    for rows, (facts, drops, _) in subjects:
        for fact in facts:
            origins = sorted(origin for number in fact.origins for origin in rows[number.row].origins)
            part.facts.append(fact._replace(origins=tuple(origins)))
        for stage, drop in drops:
            pieces = re.split(r"\x00:(\d+)", drop.detail)
            pieces[1::2] = [rows[int(number)].origins[0].ref for number in pieces[1::2]]
            part.drops.append((stage, drop._replace(origin=rows[drop.origin.row].origins[0], detail="".join(pieces))))
            row = rows[drop.origin.row]
            texts += ((origin, f"{row.head} | {row.relation} | {row.tail}") for origin in row.origins)
    return part


def _with_claims(facts: list[Fact]) -> list[Worded]:
    # Another fact about the same subject can make a false statement true, so they all belong to a fact's claim.
    about = defaultdict(list)
    for fact in facts:
        about[fact.subject[0]].append(fact.id)
    neighbours = {subject: content_id(*sorted(ids)) for subject, ids in about.items()}
    worded = []
    for fact in facts:
        claim = content_id(fact.truth.model_dump_json(), neighbours[fact.subject[0]])
        body = fact.model_copy(update={"origins": ()}).model_dump_json(exclude_defaults=True)
        worded.append(Worded(fact.id, fact.origins, content_id(claim, body), claim, body))
    return worded


def _merged(job: Job) -> Iterator[MergedPart]:
    from caremi.knowledge_graphs.merge import merge_triples
    from caremi.knowledge_graphs.readers import read_graph

    topic, made = load_topic(job.topic), Construction()
    triples: list[Triple] = []
    context: list[Edge] = []
    for source, paths in job.runner.track("Read graphs", job.sources_of("graph")):
        with interruptible():
            rows = read_graph(paths, cast(GraphFormat, source.format), source.name, topic)
        made.drop("read", rows.unreadable)
        made.drop("topic", rows.off_topic)
        triples.extend(rows.triples)
        context.extend(rows.context)
        yield MergedPart([], [], [], rows.texts)
        del rows
    triples = made.keep("merge", [merge_triples(triples)])
    for at in range(0, max(len(triples), len(context), len(made.drops)), _PART):
        yield MergedPart(triples[at : at + _PART], context[at : at + _PART], made.drops[at : at + _PART])
