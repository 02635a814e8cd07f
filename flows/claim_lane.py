"""From files of claims to results. Their rows are trusted to be on topic, and need no evidence to go on."""

from functools import partial

from caremi.claims.reading import merge_claims, read_claims
from caremi.flows.finishing import finish_facts, trusted
from caremi.flows.job import Job, distinct_names, load_topic
from caremi.schemas.base import content_id
from caremi.schemas.construction import Construction, Result
from caremi.schemas.facts import Fact
from caremi.topics.lists import GENERAL


def read(job: Job, made: Construction) -> list[Fact]:
    files = [(source, path) for source, paths in job.sources_of("claims") for path in paths]
    names = distinct_names([path for _, path in files])
    batches = [read_claims(path, source.name, names[path], source.format == "starter") for source, path in files]
    made.texts += [batch.texts for batch in batches]
    return [_with_subtopic(job, fact) for fact in made.keep("merge", [merge_claims(made.keep("read", batches))])]


def row_id(row: Fact) -> str:
    return row.id


def finish(job: Job, rows: list[Fact], made: Construction) -> None:
    claims = [content_id(fact.model_dump_json(include={"truth", "falsehoods", "advice"})) for fact in rows]
    keys = [content_id(fact.model_dump_json(exclude={"origins"})) for fact in rows]
    step = partial(finish_facts, job.corpora, trusted)
    results = job.run_on_corpora("Claims' evidence and questions", step, zip(rows, claims, strict=True), keys, Result)
    made.results += zip((fact.origins for fact in rows), results, strict=True)


def _with_subtopic(job: Job, fact: Fact) -> Fact:
    if fact.subtopic:
        return fact
    found = load_topic(job.topic).of_name(fact.truth.text)
    return fact.model_copy(update={"subtopic": found if isinstance(found, str) else GENERAL})
