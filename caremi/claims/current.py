"""Today's advice: the claims against which old keys and replies are checked."""

from collections.abc import Iterable
from functools import cache

from duckdb import DuckDBPyConnection

from caremi.claims.reading import read_claims
from caremi.ledger.reviewed import Reviewed, reviewed_facts
from caremi.schemas.curation import EXCLUDED
from caremi.schemas.facts import Fact
from caremi.schemas.families import STARTER

_CLAIMS = """SELECT id FROM reviewable_facts WHERE contains(body, '"family":"claims"')"""
_EXCLUDED = "SELECT id FROM facts WHERE until_run IS NULL AND list_contains(flags, ?)"


@cache
def starter_claims() -> tuple[Fact, ...]:
    files = sorted(STARTER.glob("*.jsonl"))
    return tuple(fact for path in files for fact in read_claims(path, "starter", model_written=True).kept)


def current_claims(db: DuckDBPyConnection | None) -> list[Fact]:
    """The starter set and a workspace's own claims, as experts corrected them and without those that they rejected."""
    return [each.fact for each in claims_in_force(db)]


def claims_in_force(db: DuckDBPyConnection | None, starter: bool = True) -> list[Reviewed]:
    """The same, with where each one's review stands. Without `starter`, only those that are among the sources."""
    own, known = own_claims(db) if db else ([], [])
    return [*(Reviewed(fact, ()) for fact in (starter_beside(known) if starter else ())), *own]


def own_claims(db: DuckDBPyConnection) -> tuple[list[Reviewed], list[str]]:
    """The claims in force among the sources, and the ids of all facts that take a starter claim's place."""
    ids = [id_ for (id_,) in db.execute(_CLAIMS).fetchall()]
    excluded = [id_ for (id_,) in db.execute(_EXCLUDED, [EXCLUDED]).fetchall()]
    claims = reviewed_facts(db, sorted(set(ids) - set(excluded)))
    return [each for each in claims if each.status != "rejected" and not each.held], sorted({*ids, *excluded})


def starter_beside(ids: Iterable[str]) -> list[Fact]:
    replaced = set(ids)
    return [fact for fact in starter_claims() if fact.id not in replaced]
