"""Which of users' questions the current facts cover."""

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from caremi.demand.matching import COVERS, MOST_FACTS, Match, Matcher
from caremi.demand.needs import name_needs, summed_up
from caremi.inputs.atomic import write_atomically
from caremi.inputs.gitignore import ignore
from caremi.inputs.user_questions import read_questions
from caremi.inputs.workspace import Workspace
from caremi.language.populations import YEAR
from caremi.ledger.reviewed import reviewed_facts
from caremi.ledger.selection import facts_digest
from caremi.ledger.store import Ledger, Row
from caremi.schemas.demand import Demand
from caremi.topics.topic import Topic

STATUSES = ("covered", "not_covered", "out_of_scope", "unreadable")
_SCHOOL_AGE = 7 * YEAR


def coverage(workspace: Workspace, file: str | Path, model: str | None = None) -> Row:
    """Also keeps the demand for the report and for selections. It stays out of the ledger, which people pass on."""
    with Ledger(workspace.ledger_path).reading() as db:
        current = [each for each in reviewed_facts(db) if each.status != "rejected"]
    read = read_questions(Path(file).expanduser())
    times = Counter(question for _, question in read if isinstance(question, str))
    matcher, topic = Matcher([each.fact for each in current]), Topic.load(workspace.settings.topic, workspace.root)
    is_maternity = workspace.settings.topic.strip().lower() == "maternity"
    matches = {
        question: match
        for question, match in zip(times, matcher.matches(times), strict=True)
        if _in_scope(question, match, topic, is_maternity)
    }
    needs = dict(zip(matches, name_needs([*matches.values()], [times[q] for q in matches], matcher), strict=True))
    chosen = {}
    if model is not None:
        from caremi.demand.confirming import confirmed

        chosen = confirmed(workspace, model, matches, {each.fact.id: each.fact for each in current})
    rows = []
    for number, question in read:
        row: Row = {"row": number, "question": None, "status": "unreadable", "covered": False, "fact_ids": []}
        if not isinstance(question, str):
            row["reason"] = question.reason
        elif match := matches.get(question):
            ids, (who, word) = chosen.get(question, match.covering)[:MOST_FACTS], needs[question]
            row |= {"question": question, "status": "covered" if ids else "not_covered", "covered": bool(ids)}
            row |= {"fact_ids": ids, "who": who, "need": word}
        else:
            row |= {"question": question, "status": "out_of_scope"}
        rows.append(row)
    counts = Counter(row["status"] for row in rows)
    in_scope = [(needs[row["question"]], row["question"], row["covered"]) for row in rows if "need" in row]
    demand = Demand(
        date=datetime.now(UTC).date().isoformat(),
        facts=facts_digest(current),
        counts={status: counts[status] for status in STATUSES},
        needs=summed_up(in_scope, matcher),
        by_fact=Counter(id_ for row in rows for id_ in row["fact_ids"]),
    )
    with FileLock(workspace.demand_record.with_suffix(".lock")):
        ignore(workspace.root)
        write_atomically(workspace.demand_record, demand.model_dump_json(), mode=0o600)
    unvetted = {each.fact.id for each in current if each.is_unvetted}
    return {
        "counts": demand.counts,
        "share_covered": counts["covered"] / len(in_scope) if in_scope else None,
        "model": model,
        "unanswered": len(matches) - len(chosen) if model else 0,
        "only_model_written": sum(row["covered"] and unvetted.issuperset(row["fact_ids"]) for row in rows),
        "needs": [
            need.model_dump(mode="json", exclude={"is_common_word"}) | {"gap": need.gap} for need in demand.needs
        ],
        "questions": rows,
    }


def _in_scope(question: str, match: Match, topic: Topic, is_maternity: bool) -> bool:
    """A chatbot's users often leave out whom they ask about, so a close match is enough."""
    people = match.population
    if is_maternity and people:
        return bool(people.stages or (people.ages and people.ages[0] < _SCHOOL_AGE))
    return isinstance(topic.of_name(question), str) or bool(match.facts and match.facts[0][1] >= 1.25 * COVERS)
