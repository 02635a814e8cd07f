"""Checks the open question and statement that a model wrote for an English or Spanish item."""

from caremi.assistance.asking import Draft
from caremi.assistance.en_es_fidelity import drift
from caremi.assistance.fidelity import frame_of, with_key
from caremi.assistance.subjects import changed_subject
from caremi.exams.en_es.statements import Parts, fact_of, is_open_question
from caremi.language.en_es import holds, words
from caremi.schemas.facts import Fact, Statement
from caremi.schemas.rows import ExamItem
from caremi.schemas.steps import Rejection

WORDING_FAULTS = {"not_a_question", "needs_options"}


def fact_from_draft(item: ExamItem, parts: Parts, draft: Draft) -> Fact | Rejection:
    if not draft.single_answer:
        return Rejection("several_answers", draft.reason or "Without its options it has several right answers.")
    if _uncapitalised(draft.key or "") != _uncapitalised(parts.key):
        return Rejection("changed_key", f"The key {parts.key} became {draft.key}")
    question, truth = " ".join((draft.question or "").split()), _with_spaces(draft, parts.key)
    if not is_open_question(question, item.language):
        return Rejection("not_a_question", f"It is no open question: {question}")
    if not (truth.before or truth.after) or "?" in frame_of(truth):
        return Rejection("not_a_statement", f"It does not stand alone as a statement: {truth.text}")
    for wording in (question, frame_of(truth)):
        if fault := drift(parts.ask, wording, [parts.key, *parts.options], item.language):
            return fault
    # In the statement, the key may take the place of the noun that is asked for: "Which organ…", "The placenta…".
    asked_for = "".join(words(question)[1:2])
    for wording in (question, f"{frame_of(truth)} {asked_for}"):
        if fault := changed_subject(parts.ask, wording, parts.case, item.language):
            return fault
    if holds(question, parts.key):
        return Rejection("answer_in_question", f"The question states its answer, {parts.key}.")
    chosen = set(map(_uncapitalised, draft.options or ()))
    falsehoods = [with_key(truth, option) for option in parts.options if _uncapitalised(option) in chosen]
    if not falsehoods:
        return Rejection("no_other_option", f"No other option fits the sentence: {truth.text}")
    return fact_of(item, "reworded", parts.case, question, [truth, *falsehoods])


def _uncapitalised(option: str) -> str:
    """Models lower an option's first letter. The source's spelling is what is kept, so that case tells nothing."""
    bare = option.strip().rstrip(". ")
    return bare[:1].lower() + bare[1:]


def _with_spaces(draft: Draft, key: str) -> Statement:
    """With the spaces around the key, which models leave out as often as not."""
    before, after = " ".join((draft.before or "").split()), " ".join((draft.after or "").split()).rstrip(". ")
    return Statement(
        before=before if before[-1:] in "(“" else f"{before} ",
        key=key,
        after=after if after[:1] in ",;:)”" else f" {after}",
    )
