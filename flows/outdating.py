"""The one check of whether a fact is still true today, for facts as built and as accepted."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

from duckdb import DuckDBPyConnection

from caremi.evidence.trails import ANYWHERE, packed, recording
from caremi.flows.corpora import Corpora
from caremi.flows.job import Job
from caremi.language.tables import active_extensions
from caremi.ledger.changes import facts_to_check
from caremi.schemas.base import content_id
from caremi.schemas.facts import Fact
from caremi.schemas.review import Concern

if TYPE_CHECKING:
    from caremi.claims.superseding import CurrentAdvice

_BATCH = 500  # facts, since the claims travel with each batch


class _Claims(NamedTuple):
    """In a form that can be sent to another process."""

    bodies: tuple[str, ...]  # the workspace's own
    unvetted: tuple[str, ...]
    has_starter: bool  # it is read only where a fact is due
    replaced: tuple[str, ...]


def current_concerns(db: DuckDBPyConnection, job: Job) -> list[tuple[str, Concern]]:
    from caremi.claims.current import own_claims

    settings, facts = job.workspace.settings, facts_to_check(db)
    in_force, replaced = own_claims(db)
    bodies = tuple(each.fact.model_dump_json(exclude={"evidence": True, "advice": {"wordings"}}) for each in in_force)
    unvetted = tuple(each.fact.id for each in in_force if each.is_unvetted)
    claims = _Claims(bodies, unvetted, settings.checks_starter, tuple(replaced))
    ranks = {corpus.name: corpus.rank for corpus in settings.corpora}
    # Two steps, so that a change of claims does not search the corpora again.
    digests, basis = [content_id(*map(str, each)) for each in facts.values()], content_id(repr(claims))
    keys = [content_id(job.inputs.topic, basis, digest) for digest in digests]
    by_claims = job.run(
        "Check against claims", partial(_by_claims, claims), facts.values(), keys, list[Concern], _BATCH
    )
    keys, step = [content_id(repr(ranks), digest) for digest in digests], partial(_by_corpora, job.corpora, ranks)
    by_corpora = job.run_on_corpora("Check against newer documents", step, facts.values(), keys, list[Concern])
    found = zip(facts, by_claims, by_corpora, strict=True)
    return [(fact_id, concern) for fact_id, first, second in found for concern in first + second]


def _by_claims(claims: _Claims, bodies: Sequence[tuple[str, bool]]) -> list[list[Concern]]:
    from caremi.claims.amounts import implausible_amounts

    advice = _advice(claims, active_extensions().digest)
    facts = (Fact.model_validate_json(body) for body, _ in bodies)
    return [advice.against(fact) + implausible_amounts(fact) for fact in facts]


def _by_corpora(
    corpora: Corpora, ranks: dict[str, int], bodies: Sequence[tuple[str, bool]]
) -> list[tuple[list[Concern], bytes]]:
    from caremi.evidence.revisions import concerns_about

    library, found = corpora.library(), []
    for body, is_accepted in bodies:
        trail = [ANYWHERE] * is_accepted  # its ticked passages may be anywhere, or gone
        with recording(trail):
            (concerns,) = concerns_about([Fact.model_validate_json(body)], library, ranks, is_accepted)
        found.append((concerns, packed(trail)))
    return found


@lru_cache(maxsize=1)
def _advice(claims: _Claims, _extensions: str) -> "CurrentAdvice":
    from caremi.claims.current import starter_beside
    from caremi.claims.superseding import CurrentAdvice

    starter = starter_beside(claims.replaced) if claims.has_starter else []
    unvetted = {*claims.unvetted, *(fact.id for fact in starter)}
    return CurrentAdvice([*starter, *map(Fact.model_validate_json, claims.bodies)], unvetted)
