"""Keeps the check for outdated facts true between refreshes.

Verdicts bear on it: a claim may be rejected or corrected, and an accepted fact has its own text and evidence.
"""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from caremi.expert_review.settling import Change, settle
from caremi.inputs.digests import digest
from caremi.inputs.workspace import Workspace
from caremi.ledger.changes import accepted_since_refresh, facts_to_check
from caremi.ledger.tables import among, current_rows, make_current
from caremi.schemas.errors import CaremiError
from caremi.schemas.facts import Fact
from caremi.schemas.review import Concern, Decision
from caremi.schemas.settings import Settings

if TYPE_CHECKING:
    from caremi.evidence.library import Library

_BY_CLAIMS, _BY_CORPORA = ("superseded", "implausible"), ("newer_document", "evidence_changed", "evidence_vanished")
_CLAIMS = """
    SELECT id, id IN (SELECT unnest([fact_id, body->>'claim']) FROM concerns WHERE until_run IS NULL) IS TRUE
    FROM facts WHERE until_run IS NULL AND {} AND (body->>'family') = 'claims'
"""


def settle_verdicts(db: DuckDBPyConnection, settings: Settings, run: int) -> None:
    """Every command that stores verdicts, or acts on them, does this."""
    changed = settle(db, settings, run)
    reworded = {new.fact_id for old, new in changed if _corrected(old) != _corrected(new)}
    due = None if _alters_advice(db, changed, reworded) else reworded
    if due is not None and not due:
        return
    from caremi.claims.amounts import implausible_amounts
    from caremi.claims.current import claims_in_force
    from caremi.claims.superseding import CurrentAdvice

    claims = claims_in_force(db, settings.checks_starter)
    advice = CurrentAdvice([each.fact for each in claims], {each.fact.id for each in claims if each.is_unvetted})
    if _replace(db, run, _BY_CLAIMS, due, lambda fact: advice.against(fact) + implausible_amounts(fact)):
        settle(db, settings, run, compare=True)


def recheck_acceptances(db: DuckDBPyConnection, workspace: Workspace, run: int) -> None:
    """Against the corpora. That needs their index, so a release does it and a pull does not."""
    if (due := accepted_since_refresh(db)) and (library := _library_as_built(db, workspace)):
        from caremi.evidence.revisions import concerns_about

        ranks = {corpus.name: corpus.rank for corpus in workspace.settings.corpora}
        _replace(db, run, _BY_CORPORA, due, lambda fact: concerns_about([fact], library, ranks)[0])


def _library_as_built(db: DuckDBPyConnection, workspace: Workspace) -> "Library | None":
    """None if the corpora's files have changed. That is for a refresh, which guards against a cut-off file."""
    from caremi.evidence.library import Library

    corpora = workspace.settings.corpora
    try:
        files = {corpus.name: tuple(workspace.files(corpus.path)) for corpus in corpora}
    except CaremiError:
        return None
    built = {row[1:] for row in current_rows(db, "input_files") if row[0] == "corpus"}
    unhashed = {(name, file) for name, file, content in built if content is None}  # too large
    now = {
        (name, path.name, None if (name, path.name) in unhashed else digest(path))
        for name, paths in files.items()
        for path in paths
    }
    if not now or now != built:
        return None
    dates = {corpus.name: corpus.date for corpus in corpora if corpus.date}
    return Library.open(files, workspace.cache, workspace.settings.retrieval, dates)


def _corrected(decision: Decision | None) -> str | None:
    body = decision and decision.accepted
    return body if body and '"corrected":true' in body else None


def _alters_advice(db: DuckDBPyConnection, changed: Sequence[Change], reworded: Collection[str]) -> bool:
    """A claim's plain acceptance matters only if it was held back itself, or holds a fact back as unvetted."""
    turned, vetted = (
        {new.fact_id for old, new in changed if bool(old and old.status == status) != (new.status == status)}
        for status in ("rejected", "accepted")
    )
    chosen, ids = among("id", {*turned, *vetted, *reworded})
    claims = db.execute(_CLAIMS.format(chosen), ids).fetchall()
    return any(is_named or id_ in turned or id_ in reworded for id_, is_named in claims)


def _replace(
    db: DuckDBPyConnection,
    run: int,
    reasons: tuple[str, ...],
    ids: Collection[str] | None,
    check: Callable[[Fact], list[Concern]],
) -> bool:
    """The concerns of these kinds, on these facts or on all. Returns whether any changed."""
    facts = (Fact.model_validate_json(body) for body, _ in facts_to_check(db, ids).values())
    rows = [(fact.id, concern.model_dump_json()) for fact in facts for concern in check(fact)]
    chosen, parameters = among("fact_id", ids)
    return make_current(db, "concerns", rows, run, (f"(body->>'reason') IN {reasons} AND {chosen}", parameters))
