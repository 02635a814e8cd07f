"""Whether a passage confirms a fact, contradicts it, or says nothing of it."""

import json
from collections.abc import Mapping, Sequence
from importlib.resources import files
from math import inf
from typing import NamedTuple

from caremi.evidence.revisions.clauses import clauses_of
from caremi.evidence.revisions.cues import SAYS
from caremi.evidence.revisions.features import Features, Reading, clause_features, key_features, topic_features
from caremi.evidence.revisions.propositions import Proposition
from caremi.evidence.revisions.relevance import greatest_relevance, is_off_topic, relevance, setting_of
from caremi.evidence.revisions.revision_kinds import CONFIRMING, INDIRECT, NAMING_KEY, revision_kind
from caremi.evidence.revisions.topics import held, weight_of
from caremi.schemas.evidence import Evidence

WEIGHTS = files("caremi.evidence.revisions") / "weights.json"
# For each sort of question. `least_topic` is no weight, but the topic score below which no clause can raise a concern.
_FITTED: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_bytes())
_LEAST, _LEAST_OF_PASSAGE = 0.12, 0.2  # relevance
_AS_NEAR = 0.6
_OUTRIGHT = 0.1  # a score
_PARTICULAR = 5  # the weight of a question that says what it is about
_SETTLED = 0.75


class Stance(NamedTuple):
    score: float  # of a contradiction: above 0 it raises a concern
    kind: str
    sentence: str  # as in the source
    answer: str = ""  # the deciding clause in the plain wording, less any former answer
    former: str = ""

    @property
    def confirms(self) -> bool:
        return self.kind in CONFIRMING


def stance_of(proposition: Proposition, passage: Evidence) -> Stance | None:
    """A confirmation counts only if it is so clear that older documents no longer matter."""
    weights = _FITTED[proposition.asks_for]
    contrary, confirming = read(proposition, passage, weights)
    scored = (
        (max(weights["bias"] + _score(features, weights), _floor(proposition, each)), each.kind, each.clause)
        for each, features in contrary
    )
    best = max((Stance(score, kind, at.sentence, at.current, at.former) for score, kind, at in scored), default=None)
    if best and best.score > 0:
        return best
    return Stance(0, confirming.kind, confirming.clause.sentence) if confirming else None


def read(
    proposition: Proposition, passage: Evidence, weights: Mapping[str, float] | None = None
) -> tuple[Sequence[tuple[Reading, Features]], Reading | None]:
    """The clauses that may contradict the fact, with their features, and one that clearly confirms it.

    With `weights`, a passage that is too far from the topic to score is not read.
    """
    setting = setting_of(proposition, passage)
    if greatest_relevance(proposition, setting) < _LEAST_OF_PASSAGE:
        return [], None
    topic = topic_features(proposition, setting)
    if weights and _score(topic, weights) < weights["least_topic"]:
        return [], None
    clauses = clauses_of(passage.text)
    kinds = [(clause, kind) for clause in clauses if (kind := revision_kind(proposition, clause))]
    readings = [
        Reading(clause, kind, relevance(proposition, setting, clause, kind in NAMING_KEY))
        for clause, kind in kinds
        if proposition.is_case or not is_off_topic(proposition, clause, setting.heading)
    ]
    contrary = [each for each in readings if each.kind not in CONFIRMING and each.relevance >= _LEAST]
    confirming = max(
        (each for each in readings if each.kind == "confirmed"), key=lambda each: each.relevance, default=None
    )
    confirmed = confirming.relevance if confirming else 0
    kept = max((each.relevance for each in readings if each.kind in CONFIRMING), default=0)
    # Beside a clause that keeps the key, one that neither names it nor ranks another is about something else.
    contrary = [each for each in contrary if each.kind not in INDIRECT or kept < _AS_NEAR * each.relevance]
    shared = topic | key_features(proposition, clauses) if contrary else {}
    return (
        [(each, shared | clause_features(proposition, each, confirmed)) for each in contrary],
        confirming if confirmed >= _SETTLED else None,
    )


def _floor(proposition: Proposition, reading: Reading) -> float:
    """Some clauses need no weighing, whatever their document is about.

    They do away with a diagnosis by name, or repeat a whole question and put another answer first.
    """
    text, asked = reading.clause.text, weight_of(proposition.topic)
    if proposition.is_case:
        is_plain = proposition.is_judged and proposition.answer in text and bool(SAYS["retired"].search(text))
    else:
        is_whole = asked >= _PARTICULAR and held(proposition.topic, [(text, 1)]) >= 0.95 * asked
        is_alone = not (reading.clause.before or SAYS["exception"].search(text))
        is_plain = reading.kind == "other_first" and is_whole and is_alone and reading.relevance >= _AS_NEAR
    return _OUTRIGHT if is_plain else -inf


def _score(features: Features, weights: Mapping[str, float]) -> float:
    return sum(weights[name] * value for name, value in features.items())
