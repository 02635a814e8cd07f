"""What a run changed, compared with the run before."""

from collections.abc import Collection

from duckdb import DuckDBPyConnection

from caremi.ledger.store import select
from caremi.ledger.tables import among, append
from caremi.schemas.construction import without_origins
from caremi.schemas.errors import CaremiError
from caremi.schemas.facts import Fact
from caremi.schemas.review import Concern

FEW_FACTS, FEW_PASSAGES = 3, 50  # losing no more than these is an edit, however small the source

_BEFORE = "since_run < $run AND coalesce(until_run, $run) >= $run"
_PLACE = "row_number() OVER (PARTITION BY slot_id ORDER BY id) AS place"
# A fact with a new answer has a new id, and takes the place of the fact that left its slot.
_FATES = f"""
    WITH before AS (SELECT id, slot_id, version, source FROM facts WHERE NOT held_back AND {_BEFORE}),
    gone AS (SELECT *, {_PLACE} FROM before ANTI JOIN current_facts USING (id)),
    come AS (SELECT slot_id, {_PLACE} FROM current_facts ANTI JOIN before USING (id))
    SELECT b.source, if(b.version = f.version, 'unchanged', 'changed') AS fate
    FROM before b JOIN current_facts f USING (id)
    UNION ALL
    SELECT source, CASE WHEN gone.place IS NULL THEN 'new' WHEN come.place IS NULL THEN 'retired' ELSE 'changed' END
    FROM gone FULL JOIN come USING (slot_id, place)
"""
_LOSSES = f"""
    SELECT source AS name, 'facts' AS unit, count(*) AS had, count(*) FILTER (fate = 'retired') AS lost
    FROM ({_FATES}) WHERE fate <> 'new' GROUP BY source
    UNION ALL
    SELECT corpus, 'passages', sum(passages) FILTER ({_BEFORE}) AS had,
           had - coalesce(sum(passages) FILTER (until_run IS NULL), 0)
    FROM passage_counts WHERE reason IS NULL GROUP BY corpus HAVING had > 0
    ORDER BY ALL
"""
_CHANGED_ANSWERS = """
    SELECT f.body, arg_max(d.accepted->>'fact', d.since_run)
    FROM current_facts f
    JOIN (SELECT id, slot_id, max(until_run) AS left_in FROM facts GROUP BY ALL HAVING count(until_run) = count(*)) old
        ON old.slot_id = f.slot_id
    JOIN decisions d ON d.fact_id = old.id AND d.until_run = old.left_in AND d.accepted IS NOT NULL
    WHERE NOT EXISTS (FROM facts e WHERE e.id = f.id AND e.since_run < old.left_in
                      AND coalesce(e.until_run, old.left_in) >= old.left_in)
    GROUP BY f.body
"""


def record_changes(db: DuckDBPyConnection, run: int, basis: str) -> dict[str, int]:
    """`stale` counts every fact that is stale now, whichever of the other four it is too."""
    counts = dict.fromkeys(("new", "changed", "retired", "stale", "unchanged"), 0)
    counts.update(db.execute(f"SELECT fate, count(*) FROM ({_FATES}) GROUP BY fate", {"run": run}).fetchall())
    counts["stale"] = db.execute("SELECT count(*) FROM current_decisions WHERE status = 'stale'").fetchall()[0][0]
    append(db, "changes", [(run, basis, *counts.values())])
    return counts


def guard_against_loss(db: DuckDBPyConnection, run: int, share: float) -> None:
    """Refuses a refresh that loses over `share` of a source, since a truncated file looks just like withdrawn rows."""
    for loss in select(db, _LOSSES, {"run": run}):
        few = FEW_FACTS if loss["unit"] == "facts" else FEW_PASSAGES
        if loss["lost"] > share * loss["had"] and (loss["lost"] > few or loss["lost"] == loss["had"] > 1):
            cause = "This refresh would retire {lost:,} of the {had:,} {unit} of {name}".format(**loss)
            remedy = "Check that its files are whole. If the loss is meant, run `caremi refresh --confirm`."
            raise CaremiError(f"{cause}, which is over {share:.0%}. Nothing was changed.", remedy)


def refresh_basis(db: DuckDBPyConnection, inputs: str) -> str:
    """A digest of all that a refresh depends on. Acceptances and rejected claims bear on what is outdated."""
    accepted = """
        SELECT bit_xor(md5_number(coalesce(accepted, if(status = 'rejected' AND is_claim, fact_id, NULL))))
        FROM current_decisions LEFT JOIN (
            SELECT id AS fact_id, contains(body, '"family":"claims"') AS is_claim FROM current_facts) USING (fact_id)
    """
    return f"{inputs} {db.execute(accepted).fetchall()[0][0]}"


def is_up_to_date(db: DuckDBPyConnection, inputs: str) -> bool:
    return db.execute("SELECT arg_max(basis, run) FROM changes").fetchall() == [(refresh_basis(db, inputs),)]


def accepted_since_refresh(db: DuckDBPyConnection) -> list[str]:
    query = """
        SELECT fact_id FROM decisions
        WHERE until_run IS NULL AND accepted IS NOT NULL AND since_run > (SELECT max(run) FROM changes)
    """
    return [fact_id for (fact_id,) in db.execute(query).fetchall()]


def facts_to_check(db: DuckDBPyConnection, ids: Collection[str] | None = None) -> dict[str, tuple[str, bool]]:
    """By id: each fact as JSON, and whether experts accepted it. If so it is as they left it, even when stale."""
    chosen, parameters = among("f.id", ids)
    query = f"""
        SELECT f.id, coalesce(d.accepted->>'fact', f.body), d.accepted IS NOT NULL
        FROM reviewable_facts f LEFT JOIN current_decisions d ON d.fact_id = f.id WHERE {chosen} ORDER BY f.id
    """
    rows = db.execute(query, parameters).fetchall()
    return {
        fact_id: (body if is_accepted else without_origins(body), is_accepted) for fact_id, body, is_accepted in rows
    }


def changed_answers(db: DuckDBPyConnection) -> list[tuple[str, Concern]]:
    """Facts that took the slot of an accepted fact when it retired."""
    pairs = [map(Fact.model_validate_json, bodies) for bodies in db.execute(_CHANGED_ANSWERS).fetchall()]
    return [
        (new.id, Concern(reason="answer_changed", old=_answer(old, new), new=_answer(new, old))) for new, old in pairs
    ]


def _answer(fact: Fact, other: Fact) -> str:
    """The text that shows a changed answer. For a "which is wrong" item, that is its false statement."""
    if fact.truth.text == other.truth.text and fact.falsehoods:
        return f"错误的是：{fact.falsehoods[0].text}"
    return fact.truth.text
