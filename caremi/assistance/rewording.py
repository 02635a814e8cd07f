"""A model words the exam items that no rule could."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from caremi.assistance import en_es_rewording
from caremi.assistance.asking import Assistant, Draft, FactMaker
from caremi.assistance.fidelity import (
    faithful_question,
    frame_of,
    negations,
    rewording_fault,
    trimmed_statement,
    with_key,
)
from caremi.exams.cases import lacks_findings, split_stem
from caremi.exams.cleaning import BLANK, clean_option, clean_stem
from caremi.exams.en_es.statements import Parts
from caremi.exams.facts import exam_fact
from caremi.exams.facts import fact_id as fact_id
from caremi.exams.negatives import is_negative
from caremi.exams.options import is_reordering, sound_distractors
from caremi.exams.statements import MOST_FALSEHOODS, usable_options
from caremi.exams.uniqueness import can_be_asked_openly, has_one_value
from caremi.language.folding import identity
from caremi.language.negation import MATTER_OF_DEGREE
from caremi.schemas.base import content_id
from caremi.schemas.facts import Fact
from caremi.schemas.rows import ExamItem
from caremi.schemas.steps import Rejection

# Every other reason is a fault of the item itself, which no rewording can fix.
WORDING_FAULTS = {"unknown_shape", "negative_stem", "fragment", "bad_joint"}


class Shown(NamedTuple):
    case: str  # never reworded
    ask: str
    key: str
    options: list[str]

    @classmethod
    def of(cls, item: ExamItem) -> "Shown":
        (case, ask), key = split_stem(clean_stem(item.stem)), clean_option(item.key)
        return cls(case, ask.replace(BLANK, "（　）"), key, sound_distractors(ask, key, usable_options(item, key)))


def can_be_reworded(item: ExamItem, why: Rejection) -> bool:
    if item.language != "zh":
        return why.reason in en_es_rewording.WORDING_FAULTS
    if why.reason not in WORDING_FAULTS:
        return False
    case, ask, key, options = Shown.of(item)
    # What is least likely still happens, so such a key makes no false statement.
    clause = ask.rpartition("，")[2]
    is_relative = negations(clause) and MATTER_OF_DEGREE.search(clause)
    is_an_order = case and any(is_reordering(key, option) for option in options)
    return bool(options) and not (is_relative or is_an_order or "。" in key)


def query_of(item: ExamItem) -> str:
    return content_id(fact_id(item), *item.flags, *sorted(map(identity, item.distractors)))


def reword(assistant: Assistant, items: Sequence[ExamItem]) -> list[Fact | Rejection]:
    return assistant.write_facts(list(map(_request, items)))


def _request(item: ExamItem) -> tuple[dict[str, Any], FactMaker]:
    if item.language == "zh":
        shown = Shown.of(item)
        return shown._asdict(), partial(_fact, item, shown)
    parts = Parts.of(item)
    return parts._asdict() | {"language": item.language}, partial(en_es_rewording.fact_from_draft, item, parts)


def _fact(item: ExamItem, shown: Shown, draft: Draft) -> Fact | Rejection:
    case, ask, key, _ = shown
    keyed = trimmed_statement(draft.before or "", draft.key or "", draft.after or "")
    if fault := rewording_fault(ask, key, keyed, case, made_positive=draft.key_is_false):
        return fault
    others = [with_key(keyed, option) for option in shown.options if option in (draft.options or ())]
    if not others:
        return Rejection("no_other_option", f"No other option fits the sentence: {keyed.text}")
    statements = [others[0], keyed] if draft.key_is_false else [keyed, *others[:MOST_FALSEHOODS]]

    stem = clean_stem(item.stem)
    thin = lacks_findings(stem, split_stem(stem))
    question = (
        None
        if draft.key_is_false
        else faithful_question(frame_of(keyed), draft.question, [key, *shown.options], case + ask)
    )
    single = (
        draft.single_answer and not (draft.key_is_false or is_negative(ask)) and "several_answers" not in item.flags
    )
    single = single and has_one_value(keyed.before, key, bool(case))
    is_open = single and not thin and can_be_asked_openly(keyed.before, key, bool(case))
    questions = {"open_question": question if is_open else None, "choice_question": question}
    return exam_fact(item, "reworded", case, statements, thin, single_answer=single, **questions)
