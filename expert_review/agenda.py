"""What experts should have in front of them, and in what order."""

from collections import Counter
from typing import get_args

from duckdb import DuckDBPyConnection

from expert_review.form.display import task_data
from expert_review.histories import History, histories
from expert_review.rounds import verdicts_of
from ledger import review
from ledger.decisions import current_decisions
from ledger.store import Row, select
from schemas.evidence import Support
from schemas.review import Accepted, Concern, Decision, Queue, Sheet, sheet_id
from schemas.settings import Review


class Agenda:
    """The ids of the sheets that each queue should hold, first in line first."""

    def __init__(self, db: DuckDBPyConnection, limit: int | None) -> None:
        self.queues: dict[Queue, list[str]] = {"first": [], "third": []}
        self.urgent: set[str] = set()
        self._decisions = current_decisions(db)
        self._facts: dict[str, tuple[str, str]] = {}
        facts = _by_priority(select(db, "SELECT id, version, source, subtopic, support, flags FROM reviewable_facts"))
        waiting = sum(decision.status == "pending" for decision in self._decisions.values())
        unsent = [fact["id"] for fact in facts if fact["id"] not in self._decisions]
        admitted = set(unsent if limit is None else unsent[: max(limit - waiting, 0)])
        self.unsent = len(unsent) - len(admitted)
        for fact in facts:
            decision = self._decisions.get(fact["id"])
            queue = decision.awaits if decision else "first" if fact["id"] in admitted else None
            if queue:
                sheet = sheet_id(fact["version"], decision.round if decision else 0, queue)
                self._facts[sheet] = fact["id"], fact["version"]
                self.queues[queue].append(sheet)
                if decision and decision.status == "stale":
                    self.urgent.add(sheet)
        for sheets in self.queues.values():
            sheets.sort(key=lambda sheet: sheet not in self.urgent)

    def counted_responses(self) -> set[str]:
        return {response for decision in self._decisions.values() for response in decision.counted}

    def record_new_sheets(self, db: DuckDBPyConnection, rules: Review, run: int) -> None:
        known = review.sheet_ids(db)
        new = histories(db, dict(fact for sheet, fact in self._facts.items() if sheet not in known))
        sheets = (_sheet(history, self._decisions.get(history.fact.id), rules.experts) for history in new)
        review.record_sheets(db, ((sheet, task_data(sheet)) for sheet in sheets), run)


def _sheet(history: History, decision: Decision | None, experts: int) -> Sheet:
    sheet = Sheet(version=history.version, claim=history.claim, fact=history.fact, questions=tuple(history.questions))
    if decision is None:
        return sheet
    concerns = tuple(map(Concern.model_validate_json, decision.concerns))
    if decision.awaits == "third":
        first = next(shown for shown in history.sheets if (shown.round, shown.queue) == (decision.round, "first"))
        verdicts = verdicts_of(history.round(decision.round, experts).first)
        return first.model_copy(update={"queue": "third", "disputed": tuple(verdicts)})
    if decision.accepted:
        accepted = Accepted.model_validate_json(decision.accepted)
        gone = {concern.passage for concern in concerns}
        offered = {each.id: each for each in (*accepted.fact.evidence, *history.fact.evidence) if each.id not in gone}
        fact = accepted.fact.model_copy(update={"evidence": tuple(offered.values())})
        sheet = sheet.model_copy(update={"fact": fact, "questions": accepted.questions})
    return sheet.model_copy(update={"round": decision.round, "concerns": concerns})


def _by_priority(facts: list[Row]) -> list[Row]:
    """Best supported first; within a level, sources take turns, and so do the subtopics of each source."""
    for fact in facts:
        fact["level"] = (get_args(Support).index(fact["support"]), bool(fact["flags"]))
    facts.sort(key=lambda fact: fact["id"])
    for group in (("level", "source", "subtopic"), ("level", "source")):
        turns: Counter[tuple[object, ...]] = Counter()
        for fact in facts:
            key = tuple(fact[field] for field in group)
            fact["turn"], turns[key] = turns[key], turns[key] + 1
        facts.sort(key=lambda fact: (fact["level"], fact["turn"], fact["id"]))
    return facts
