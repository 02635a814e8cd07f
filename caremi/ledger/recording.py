"""Store what a build made and dropped."""

from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cache, partial
from importlib.metadata import version
from itertools import chain
from operator import itemgetter
from typing import Any

from duckdb import DuckDBPyConnection
from more_itertools import map_reduce

from caremi.language.folding import identity
from caremi.language.synonyms import rewordings
from caremi.ledger.tables import make_current
from caremi.schemas.construction import Construction, FactRow, Result, body_with_origins
from caremi.schemas.curation import FIXED
from caremi.schemas.review import text_version
from caremi.schemas.rows import Origin

# Of each fact that experts have answered: the claim, flags and keys on the last of its first sheets.
_LAST_JUDGED = """
    SELECT DISTINCT ON (fact_id) fact_id, claim, body->>'$.fact.flags[*]',
        list_append(body->>'$.fact.falsehoods[*].key', body->>'$.fact.truth.key')
    FROM fact_sheets WHERE round = 0 AND queue = 'first' AND id IN (SELECT sheet_id FROM current_responses)
    ORDER BY fact_id, run DESC, id DESC
"""


def record_run(db: DuckDBPyConnection, kind: str, topic: str, seconds: float) -> int:
    run: int = db.execute("SELECT coalesce(max(id), 0) + 1 FROM runs").fetchall()[0][0]
    finished = datetime.now(UTC).replace(tzinfo=None)
    db.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?)", [run, kind, finished, seconds, version("caremi"), topic])
    return run


def record_construction(db: DuckDBPyConnection, made: Construction, run: int) -> None:
    results = chain(made.results, *made.held_back)
    judged = {fact_id: shown for fact_id, *shown in db.execute(_LAST_JUDGED).fetchall()}
    tails = cache(partial(_tails_by_head, made))  # it reads every result again, and is seldom needed
    facts = (
        _fact_row(origins, _with_judged_claim(result.fact, judged, tails), result)
        for origins, result in results
        if result.fact
    )
    questions = (question[:8] for _, result in made.results for question in result.questions)
    db.execute("SET memory_limit = '800MB'")  # or DuckDB would keep all that it is given in memory
    make_current(db, "outcomes", _outcome_rows(made), run)
    make_current(db, "row_texts", ((*origin, text) for origin, text in chain(*made.texts) if text), run)
    make_current(db, "facts", facts, run)
    make_current(db, "questions", questions, run)
    make_current(db, "passage_counts", _passage_rows(made), run)
    make_current(db, "model_steps", made.model_steps, run)
    db.execute("RESET memory_limit")


def _tails_by_head(made: Construction) -> dict[str, list[str]]:
    facts = (result.fact for _, result in chain(made.results, *made.held_back))
    return map_reduce((fact.ends for fact in facts if fact and fact.ends), itemgetter(0), itemgetter(-1))


def _with_judged_claim(
    fact: FactRow, judged: dict[str, list[Any]], tails: Callable[[], dict[str, list[str]]]
) -> FactRow:
    """New rules, tables or neighbours can word a row anew. It makes the same claim while all that experts saw holds.

    An exam row must still offer their options. A graph must not have come to give the head one of their false tails.
    """
    if fact.id not in judged or fact.claim == judged[fact.id][0]:
        return fact
    claim, flags, keys = judged[fact.id]
    if fact.ends and FIXED not in fact.flags:
        false = {name for key in keys[:-1] for name in rewordings(key)}
        others = (identity(tail) for tail in tails()[fact.ends[0]] if tail != fact.ends[-1])
        holds = keys[-1] == fact.ends[-1] and not any(_may_mean(tail, name) for tail in others for name in false)
    else:
        holds = set(map(identity, keys)) <= set(map(identity, fact.options))
    return fact._replace(claim=claim) if holds and set(flags) == set(fact.flags) else fact


def _may_mean(one: str, other: str) -> bool:
    """Loosely, as 丑陋面容 is 面部丑陋: a needless review costs less than a truth that is released as false."""
    return 2 * len(set(one) & set(other)) >= min(len(set(one)), len(set(other)))


def _fact_row(origins: tuple[Origin, ...], fact: FactRow, result: Result) -> tuple[Any, ...]:
    version = text_version(fact.statements, (question.id for question in result.questions if not question.reason))
    described = (fact.shape, fact.subtopic, fact.support, fact.flags, result.dropped is not None, fact.claim, version)
    return (fact.id, fact.slot_id, origins[0].source, origins[0].ref, *described, body_with_origins(fact, origins))


def _outcome_rows(made: Construction) -> Iterator[tuple[Any, ...]]:
    fact_ids: dict[Origin, str | None] = {drop.origin: None for stage, drop in made.drops if stage == "merge"}
    endings: Counter[tuple[Any, ...]] = Counter()
    for origins, result in chain(made.results, *made.held_back):
        if result.fact:
            fact_ids.update((origin, result.fact.id) for origin in origins if origin in fact_ids)
        stage, why = result.dropped or (None, (None, None))
        endings[origins[0], stage, *why, result.fact and result.fact.id] += 1  # a corpus record can give several
    for stage, drop in made.drops:
        merged_into = fact_ids[drop.origin] if stage == "merge" else None
        endings[drop.origin, stage, drop.reason, drop.detail, merged_into] += drop.rows
    for (origin, *ending), rows in endings.items():
        yield *origin, rows, *ending


def _passage_rows(made: Construction) -> list[tuple[Any, ...]]:
    counts: Counter[tuple[Any, ...]] = Counter()
    for corpus in made.corpora:
        counts[corpus.corpus, None, None, None, None] = corpus.kept
        for drop in corpus.drops:
            counts[corpus.corpus, drop.origin.file, drop.origin.row, drop.reason, drop.detail] += drop.rows
    return [(*place, passages) for place, passages in counts.items()]
