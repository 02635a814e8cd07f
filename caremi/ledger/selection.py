"""Which facts a selection chooses, and which of them matter most."""

import logging
from collections.abc import Callable, Collection, Iterable, Sequence

from duckdb import DuckDBPyConnection
from pydantic import ValidationError

from caremi.inputs.text import excerpt
from caremi.inputs.workspace import Workspace
from caremi.language.folding import identity
from caremi.ledger.reviewed import Reviewed, reviewed_facts
from caremi.ledger.tracing import fact_id_of
from caremi.schemas.base import content_id
from caremi.schemas.demand import Demand
from caremi.schemas.errors import CaremiError
from caremi.schemas.selection import Priority, Selection

_RUN_COVERAGE = "Run `caremi coverage FILE` on your users' questions."
_OLD_DEMAND = f"The facts have changed since %s, and newer ones count as never asked. {_RUN_COVERAGE}"
_SCORES: dict[Priority, str] = {
    # A fact of unknown harm, as from an exam, comes after medium and before low.
    "harm": """
        SELECT id, CASE body->>'$.advice.harm' WHEN 'high' THEN 2 WHEN 'medium' THEN 1 WHEN 'low' THEN -1 ELSE 0 END
        FROM reviewable_facts""",
    "missed": """
        SELECT group_id, avg((grade = 'incorrect')::INT) FROM answers
        WHERE evaluation IN (SELECT id FROM current_evaluations) AND grade <> 'unscored'
        AND group_id IN (SELECT id FROM reviewable_facts) GROUP BY 1""",
}


def last_demand(workspace: Workspace) -> Demand | None:
    path = workspace.demand_record
    try:
        return Demand.model_validate_json(path.read_bytes()) if path.exists() else None
    except ValidationError as error:
        raise CaremiError("The record of users' questions is damaged.", _RUN_COVERAGE, path) from error


def selected(db: DuckDBPyConnection, workspace: Workspace, only: Selection) -> set[str] | None:
    """The ids of the chosen facts, or None where nothing limits them. A slip of the pen is refused, never ignored."""
    if not only:
        return None
    facts = list(reviewed_facts(db))
    _check_known("subtopic", only.subtopic, {each.fact.subtopic for each in facts})
    _check_known("source", only.source, {origin.source for each in facts for origin in each.fact.origins})
    ids = {fact_id_of(db, id_) for id_ in only.id}
    if gone := sorted(ids - {each.fact.id for each in facts}):
        raise CaremiError(f"Fact {gone[0]} gives no candidates now.", "`caremi why` tells what became of it.")
    words = [identity(word) for word in only.search]
    if not all(words):
        raise CaremiError("There is nothing to search for.", "Give --search a word.")
    asked = _demand(workspace, facts) if only.asked else {}

    def is_chosen(each: Reviewed) -> bool:
        fact = each.fact
        return (
            (not ids or fact.id in ids)
            and (not only.asked or fact.id in asked)
            and (not only.subtopic or fact.subtopic in only.subtopic)
            and (not only.source or any(origin.source in only.source for origin in fact.origins))
            and (not only.audience or fact.audience in only.audience)
            and (not only.harm or bool(fact.advice and fact.advice.harm in only.harm))
            and (not words or any(map(_text(each).__contains__, words)))
        )

    if not (chosen := {each.fact.id for each in facts if is_chosen(each)}):
        raise CaremiError(f"No fact meets the selection ({only.in_words}).", "Give fewer or other conditions.")
    return chosen


def precedence(
    db: DuckDBPyConnection, workspace: Workspace, first: Sequence[Priority]
) -> Callable[[str], tuple[float, ...]]:
    """A key that sorts facts' ids by each of `first` in turn."""
    scores = []
    for name in first:
        if name != "demand" and name not in _SCORES:
            raise CaremiError(f"Facts cannot go first by {excerpt(name)}.", "Name demand, harm or missed.")
        if name == "demand":
            scores.append(_demand(workspace, reviewed_facts(db)))
        else:
            scores.append(dict(db.execute(_SCORES[name]).fetchall()))
        if name == "missed" and not scores[-1]:
            raise CaremiError("No model has answered these facts' questions.", "Score one with `caremi eval`.")
    return lambda fact_id: tuple(-score.get(fact_id, 0) for score in scores)


def facts_digest(facts: Iterable[Reviewed]) -> str:
    return content_id(*(each.fact.id for each in facts if each.status != "rejected"))


def _demand(workspace: Workspace, facts: Iterable[Reviewed]) -> dict[str, int]:
    if not (demand := last_demand(workspace)):
        raise CaremiError("This workspace does not know what users ask.", _RUN_COVERAGE)
    if demand.facts != facts_digest(facts):  # users' questions are not kept, so they cannot be matched again here
        logging.getLogger(__name__).warning(_OLD_DEMAND, demand.date)
    return demand.by_fact


def _check_known(name: str, given: Sequence[str], known: Collection[str]) -> None:
    if unknown := [value for value in given if value not in known]:
        raise CaremiError(f"No fact has the {name} {excerpt(unknown[0])}.", f"Name one of: {', '.join(sorted(known))}.")


def _text(each: Reviewed) -> str:
    about = each.fact.advice.about if each.fact.advice else each.fact.subject
    return identity("|".join([each.fact.explained, *about, *(question.question for question in each.questions)]))
