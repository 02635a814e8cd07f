"""The features from which a linear model scores whether a clause revises a fact.

Those that suggest a revision run from 0 to 1, and those against it from 0 to -1.
No feature names a disease, a drug or a phrase, and none depends on any other document.
"""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from caremi.evidence.aspects import SHOWN, aspects_of
from caremi.evidence.revisions.amounts import values_in
from caremi.evidence.revisions.clauses import Clause
from caremi.evidence.revisions.criteria import is_exact
from caremi.evidence.revisions.cues import SAYS
from caremi.evidence.revisions.normalising import plain
from caremi.evidence.revisions.propositions import Proposition
from caremi.evidence.revisions.relevance import Setting
from caremi.evidence.revisions.revision_kinds import NAMING_KEY, ON_LIMITS, names_rival, takes_back
from caremi.evidence.revisions.topics import Terms, held, terms_of, weight_of
from caremi.language.comparison import comparable
from caremi.language.quantities import Quantity

Features = dict[str, float]

_GENRE = re.compile("专家|共识|指南|规范|规程|方案|标准|诊[治疗断]|防治|管理|处理|临床|实践|技术|应用|评估|监测|与")
# From the narrowest group of patients to the widest.
_GROUPS = tuple(
    map(
        re.compile,
        (
            "新生|(?<!产)生后|出生|足月儿|早产儿",
            "(?<!胎)儿|婴|月龄|孩",
            "孕|妊娠|产[妇后程前时褥]|分娩|胎|流产|哺乳|妇女",
        ),
    )
)
_WHOM = ("者", "患儿", "孕妇", "产妇", "妇女", "少年", "成人")
_DISEASE = re.compile("综合征|[炎癌瘤症病](?![原毒理例因])")
_STRAY = 0.6  # what a lone character counts for: words of one meaning often share one
_NAME, _MUCH = 3, 10  # the weight of a name and of many words, in characters
_SHORT, _RAMBLING = 60, 140  # characters: so long a sentence is a table or a list, and holds any word by chance


class Reading(NamedTuple):
    clause: Clause
    kind: str
    relevance: float


def topic_features(proposition: Proposition, setting: Setting) -> Features:
    """Features for whether the passage is on the fact's topic. They are quick, so they decide whether it is read."""
    whole, text = f"{setting.heading} {setting.text}", terms_of(setting.text)
    asked = proposition.topic + next(iter(proposition.subjects), ())
    title = terms_of(_GENRE.sub(" ", setting.title))
    diseases = [(term,) for term in title if _DISEASE.search(term.text)]
    patients = next((group for group in _GROUPS if group.search(proposition.text)), None)
    positive = {
        "title_field": setting.field,
        "title_in_own": _share(title, proposition.own),
        "title_in_context": _share(title, proposition.context),
        "question_in_passage": _share(asked, whole) * (not proposition.is_case),
        "characters_in_passage": _share(asked, whole, 1),
        "much_of_question": _much(asked, whole),
        "findings_in_passage": _share(proposition.findings, whole),
        "key_in_passage": _key_in(proposition, setting.text),
        "passage_in_own": _share(text, proposition.own, _STRAY),
        "passage_in_context": _share(text, proposition.context),
        "no_background": not proposition.cited,  # so there is little context to be in
    }
    negative = {
        "title_on_other_topic": _lacking(title, proposition.context, _MUCH),
        "title_on_other_disease": max((_lacking(each, proposition.statement, _NAME) for each in diseases), default=0),
        "other_patients": bool(patients and not patients.search(whole)),
    }
    return _signed(positive, negative)


def key_features(proposition: Proposition, clauses: Sequence[Clause]) -> Features:
    """Features for whether the passage as a whole keeps or drops the key."""
    dropping = [
        each.former or ",".join((*each.before[-1:], each.text))
        for each in clauses
        if each.former or takes_back(proposition, each.text)
    ]
    standing = [each for each in clauses if not any(takes_back(proposition, text) for text in (each.text, *each.after))]
    advised = [
        each.current
        for each in standing
        if any(SAYS[cue].search(each.text) for cue in ("first_choice", "advice", "still"))
    ]
    negative = {
        "key_kept": _key_in(proposition, *advised),
        "key_stands": _key_in(proposition, *(each.current for each in standing if not each.revises)),
    }
    return _signed({"key_dropped": _key_in(proposition, *dropping)}, negative)


def clause_features(proposition: Proposition, reading: Reading, confirmed: float) -> Features:
    """Features for whether the clause answers the fact's question. `confirmed` is the best confirming relevance."""
    clause, kind, near = reading
    so_far = ",".join((*clause.before, clause.text))
    sentence = ",".join((so_far, *clause.after))
    said, whom = terms_of(sentence), terms_of(so_far[: max(0, *map(so_far.rfind, _WHOM))])
    offers = not proposition.values and kind not in NAMING_KEY
    forms = [form for value in proposition.values for form in value]
    pairs = [(form, each) for form in forms for each in values_in(clause.text) if comparable(form, each)]
    relation, aspect = proposition.relation, _aspect_of(sentence)
    positive = {
        kind: 1,
        "nearness": near,
        "question_in_clause": _share(proposition.topic, clause.text, _STRAY),
        "question_in_sentence": _share(proposition.topic, sentence, _STRAY),
        "findings_in_sentence": _much(proposition.findings, sentence),
        "key_in_sentence": _key_in(proposition, plain(clause.sentence)),
        "sentence_in_own": _share(said, proposition.own, _STRAY),
        "sentence_in_statement": _share(said, proposition.statement),
        "much_in_own": _much(said, proposition.own),
        "much_in_context": _much(said, proposition.context),
        "same_aspect": bool(relation and SHOWN[relation].search(sentence)),
        "revises": clause.revises,
        "ranks": any(SAYS[cue].search(clause.current) for cue in ("first_choice", "commonest")),
        "rival": names_rival(proposition, clause.current),
        "new_words": offers * _lacking(terms_of(clause.current), proposition.context, _NAME),
        "criterion": bool(SAYS["criterion"].search(sentence)) * proposition.is_judged,
        "narrows": bool(SAYS["narrows"].search(sentence)) * proposition.is_case,
        "exact_limit": kind in ON_LIMITS and is_exact(proposition.measurements, clause),
        # A revised value is like the old one: a range for a range, and not far off.
        "same_shape": any((ours.low == ours.high) == (theirs.low == theirs.high) for ours, theirs in pairs),
    }
    negative = {
        "far_value": min((min(1, abs(_size(ours) - _size(theirs))) for ours, theirs in pairs), default=0),
        "own_condition": min(1, (weight_of(whom) - held(whom, [(proposition.statement, 1)], _STRAY)) / _MUCH),
        "other_aspect": bool(relation and aspect and aspect != relation),
        "key_offered": offers * _key_in(proposition, clause.current) * (not takes_back(proposition, clause.text)),
        "key_confirmed": min(1, confirmed / near),
        "key_confirmed_nearer": confirmed > near,
        # Notices are long-winded, but do not replace the fact's own value by chance.
        "rambling": min(1, max(0, len(clause.sentence) - _SHORT) / (_RAMBLING - _SHORT)) * (kind != "former_value"),
    }
    return _signed(positive, negative)


def _signed(positive: Mapping[str, float], negative: Mapping[str, float]) -> Features:
    return {**positive, **{name: -value for name, value in negative.items()}}


def _size(amount: Quantity) -> float:
    return math.log10(max(1e-12, amount.high if math.isfinite(amount.high) else amount.low))


@lru_cache(10_000)
def _aspect_of(text: str) -> str | None:
    return aspects_of(text)[0]


def _lacking(terms: Terms, text: str, full: float) -> float:
    return min(1, (weight_of(terms) - held(terms, [(text, 1)])) / full)


def _key_in(proposition: Proposition, *texts: str) -> float:
    return 0 if proposition.values else max((_share(proposition.key, text, _STRAY) for text in texts), default=0)


def _share(terms: Terms, text: str, stray: float = 0) -> float:
    return held(terms, [(text, 1)], stray) / (weight_of(terms) + 0.5)


def _much(terms: Terms, text: str) -> float:
    """The matched weight on an absolute scale: many shared words say more than all of a few."""
    return min(1, held(terms, [(text, 1)]) / _MUCH)
