"""Drops the facts that every model of a panel gets right. Whole facts go, so yes and no stay in balance."""

from collections.abc import Sequence
from functools import partial

from caremi.assistance.asking import Assistant, Checked, Unanswered
from caremi.language.phrases import PHRASES
from caremi.prompts.replies import Reply
from caremi.question_forms.forms import questions_of
from caremi.question_forms.screening import screen_question
from caremi.releases.scoring import Row, reading
from caremi.schemas.facts import Fact
from caremi.schemas.steps import Rejection


def drop_easy(panel: Sequence[Assistant], facts: Sequence[Fact]) -> list[Checked]:
    """One wrong answer keeps a fact, so the later models are not asked about it."""
    quizzes, facts = list(map(_quiz, facts)), list(facts)
    all_correct = [place for place, quiz in enumerate(quizzes) if quiz]
    unanswered: dict[int, tuple[Assistant, Unanswered]] = {}
    for assistant in panel:
        answers = iter(
            assistant.ask([(_shown(row), partial(_is_right, row)) for at in all_correct for row in quizzes[at]])
        )
        missed = set()
        for place in all_correct:
            marks = [next(answers) for _ in quizzes[place]]
            if False in marks:
                missed.add(place)
                facts[place] = assistant.touched(facts[place], "answered_wrongly")
            elif lost := next((mark for mark in marks if isinstance(mark, Unanswered)), None):
                unanswered[place] = assistant, lost
            else:
                facts[place] = assistant.touched(facts[place], "answered_rightly")
        all_correct = [place for place in all_correct if place not in missed]
    checked = list(map(Checked, facts))
    for place in all_correct:
        if place in unanswered:
            assistant, lost = unanswered[place]
            checked[place] = Checked(assistant.flagged(facts[place], lost))
        else:
            detail = f"Every model of the panel answered all {len(quizzes[place])} of its questions rightly."
            checked[place] = Checked(facts[place], Rejection("too_easy", detail))
    return checked


def _quiz(fact: Fact) -> list[Row]:
    """The fact's questions for the panel. They include a yes and a no, or a model that always agrees would pass."""
    asked = [each for each in questions_of(fact) if each.kind in ("tf", "mcq") and not screen_question(each)]
    rows = [question.model_dump() for question in asked]
    golds = {row["gold"] for row in rows}
    for gold, claim in (("yes", fact.truth.text), ("no", fact.truth.denial)):
        if gold not in golds:
            if not claim:
                return []
            question = fact.case + PHRASES[fact.language].is_it_true.format(f"“{claim}”")
            rows.append({"kind": "tf", "question": question, "gold": gold, "language": fact.language})
    return rows


def _shown(row: Row) -> Row:
    return {name: row[name] for name in ("kind", "question", "language")}


def _is_right(row: Row, reply: Reply) -> bool | None:
    answer = reading(row, reply.text)
    return None if answer is None else answer == row["gold"]
