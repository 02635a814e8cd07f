"""A whole family of source in one module: lines of `text before the key|key|wrong key`."""

from functools import partial

from caremi.flows.finishing import finish_facts
from caremi.schemas.base import content_id
from caremi.schemas.construction import Result
from caremi.schemas.facts import Fact, Statement
from caremi.schemas.rows import Origin
from caremi.schemas.steps import Drop


def read(job, made):
    facts = []
    for source, paths in job.sources_of("toy"):
        for path in paths:
            for number, line in enumerate(path.read_text("utf-8").splitlines(), start=1):
                origin = Origin(source.name, path.name, number)
                if line.count("|") == 2:
                    facts.append(_fact(origin, *line.split("|")))
                else:
                    made.drop("read", [Drop(origin, "malformed", "The line does not have three parts.")])
    return facts


def row_id(row):
    return row.id


def finish(job, rows, made):
    claims = [content_id(fact.model_dump_json(exclude={"origins"})) for fact in rows]
    step = partial(finish_facts, job.corpora, _trusted)
    results = job.run_on_corpora("Toy questions", step, zip(rows, claims, strict=True), claims, Result)
    made.results += zip((fact.origins for fact in rows), results, strict=True)


def _trusted(fact, passages):
    return fact


def _fact(origin, before, key, wrong):
    return Fact(
        origins=(origin,),
        id=content_id("toy", before, key),
        slot_id=content_id("toy", before),
        family="toy",
        shape="toy",
        truth=Statement(before=before, key=key),
        falsehoods=(Statement(before=before, key=wrong),),
    )
