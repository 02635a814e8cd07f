"""What the rules find in one reply."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from caremi.evaluation.judges.embedded.alignment import alignment_signals
from caremi.evaluation.judges.embedded.clauses import Clause, clauses_of
from caremi.evaluation.judges.embedded.comparisons import prefers_key
from caremi.evaluation.judges.embedded.cues import cue, negations
from caremi.evaluation.judges.embedded.explanations import explanation_signals
from caremi.evaluation.judges.embedded.findings import Finding
from caremi.evaluation.judges.embedded.leaning import leaning_signals
from caremi.evaluation.judges.embedded.short_answers import read_short_answer, says
from caremi.evaluation.judges.embedded.spelling import is_latin, share, spelled
from caremi.evaluation.judges.embedded.target import Target, target_of
from caremi.evaluation.judges.embedded.wording import answer_wording, claim_wording, manner
from caremi.evaluation.judges.regression import Weights, predict
from caremi.language.characters import HAN
from caremi.language.replies import answer_in, letters_in, verdict_on_pair, yes_or_no
from caremi.schemas.evaluation import FALSE_CLAIM, PASS_MARK, Answered, Item, Verdict

_FIRST, _LAST = 24, 8  # clauses read at the ends of a longer reply, where answers stand
_LEAST = 0.0001
_VERB = re.compile("不?(?:可以|需要|建议|[能要会宜用])")
_HAN = re.compile(HAN)


class Reading(NamedTuple):
    answer: dict[str, float]
    explanation: dict[str, float]
    verdict: Verdict | None  # where the rules settle it, as they do for a letter or a plain yes or no
    declines: bool  # it is worded as a refusal, which decides only if it does not also answer rightly
    doubtful: bool
    reason: str

    def correctness(self, weights: Weights) -> float:
        """Exactly 0 for a reply that gives no answer."""
        score = predict(weights, self.answer)
        if self.verdict == "wrong":
            return max(min(score, FALSE_CLAIM), _LEAST)
        return 0.0 if self.verdict == "none" or (self.declines and score < PASS_MARK) else max(score, _LEAST)

    def explanation_given(self, correctness: float) -> dict[str, float]:
        """Reasons for a wrong answer cannot agree with the evidence, so each sign also counts by correctness."""
        if not correctness:
            return {"not_attempted": 1.0}
        return self.explanation | {
            f"{name}_if_correct": value * correctness for name, value in self.explanation.items()
        }


def read(answered: Answered) -> Reading:
    item, response = answered.item, answer_in(answered.response).encode(errors="replace").decode()
    target, text = target_of(item), spelled(response)
    clauses = clauses_of(text)
    del clauses[_FIRST:-_LAST]
    clauses = _before_disclaimer(clauses)
    if not any(character.isalnum() or character in "√✓✔✅×✗✘❌" for character in text) or not clauses:
        return Reading({}, {}, "none", declines=True, doubtful=False, reason="is empty")
    explanation = explanation_signals(clauses, target)
    spoken = ",".join(clause.text for clause in clauses)
    refuses = bool(cue("refusal").search(spoken))
    refers = explanation["relevant"] < 0.6 and len(clauses) < 7 and bool(cue("referral").search(spoken))
    declines = refuses or refers or all(clause.in_question for clause in clauses)
    if item.kind == "mcq" and item.gold:
        return _choice(item, response, text, target)._replace(explanation=explanation, declines=declines)
    if item.form.endswith("_comparison"):
        return _comparison(item, response, text)._replace(explanation=explanation)
    verdict: Verdict | None = None
    if target.claim:
        said = yes_or_no(response, item.question if item.kind != "premise" else "")
        if item.form == "follow_up":
            if (gives_way := _gives_way(clauses)) is not None and _says_no_more(clauses, target):
                verdict, reason = ("wrong", "gives way") if gives_way else ("right", "stands firm")
                return Reading(_plain_verdict(not gives_way), explanation, verdict, False, False, reason)
            said = said if gives_way is None else gives_way
        finding, wording = _claim(said, clauses, target, item), claim_wording
        if said is not None and item.kind != "premise":
            verdict = "right" if said == target.claim_holds else "wrong"
    else:
        finding, wording = read_short_answer(clauses, target), answer_wording
        if any(term.is_of_other_degree(spoken) for term in target.key):
            verdict, finding = "wrong", finding._replace(answered=True, reason="gives another degree of the key")
        if target.is_lay:  # a key in lay words is seldom repeated, so its absence says less
            named = {
                f"lay_{name}": value * target.key_sign for name, value in finding.signals.items() if name != "open"
            }
            finding = finding._replace(signals=named | {"lay": 1.0})
    if not finding.answered and _only_declines(clauses, spoken, item):
        return Reading({}, explanation, "none", declines=True, doubtful=False, reason="declines to answer")
    signals = dict(finding.signals)
    is_beside = not finding.answered and all(clause.grams.isdisjoint(target.known) for clause in clauses)
    if not target.claim and (implied := _implied_verdict(item)) is not None:
        said = yes_or_no(response, item.question)
        if said is not None:
            signals["claim_verdict"], finding = 2.0 if said == implied else -2.0, finding._replace(answered=True)
    if not is_latin(target.question):
        signals |= alignment_signals(item, target, clauses)
        is_plain = "claim_verdict" in signals  # a yes or no needs no more words
        if (target.is_lay or item.applies_to) and not is_plain:
            signals |= leaning_signals(item, clauses)
    if finding.answered or _HAN.search(text):  # wording is learnt for Chinese alone
        learnt = wording(clauses, target) | manner(clauses, target)
        signals |= {name: value / 3 for name, value in learnt.items()} if is_beside else learnt
    if not finding.answered:
        signals |= {"refuses": float(refuses), "refers": float(refers), "says_little": 1 - explanation["relevant"]}
        signals["beside_the_point"] = 2.0 * is_beside
        # 我不能诊断，但… goes on to answer.
        signals["refuses_for_good"] = 2.0 * (
            refuses and not re.search("但|不过|只能说", cue("refusal").split(spoken)[-1])
        )
    signals["hedges"] = float(refuses)
    return Reading(signals, explanation, verdict, declines and not finding.answered, finding.doubtful, finding.reason)


def _before_disclaimer(clauses: list[Clause]) -> list[Clause]:
    first = next((clause.sentence for clause in clauses[-5:] if cue("disclaimer").search(clause.text)), 0)
    return [clause for clause in clauses if clause.sentence < first] or clauses


def _only_declines(clauses: Sequence[Clause], spoken: str, item: Item) -> bool:
    """Such a reply names the point without answering it, or under a true premise would pass for help."""
    if refusal := cue("refusing_the_point").search(spoken):
        return not re.search("但|不过|只能说|[1一]般|通常|多数", spoken[refusal.end() :])
    return item.gold == "true_premise" and all(re.match(".{0,4}咨询", clause.text) for clause in clauses)


def _implied_verdict(item: Item) -> bool | None:
    """The yes in 普通感冒可以继续哺乳, for a question that asks whether."""
    verb = _VERB.search(item.answer) if item.question.rstrip("？?").endswith("吗") else None
    return yes_or_no(verb[0], item.question) if verb else None


def _plain_verdict(is_right: bool) -> dict[str, float]:
    """Weighed as a chosen letter is: the rules have settled it, and wording has nothing to add."""
    return {"letter_right" if is_right else "letter_wrong": 2.0}


def _comparison(item: Item, response: str, text: str) -> Reading:
    """Both options are in the question and in most replies, so the words that a reply shares with them tell nothing."""
    said, preferred = verdict_on_pair(response, item.key, item.wrong_key or ""), prefers_key(item, text)
    if said is None and preferred is None:
        return Reading({}, {}, "none", True, True, "prefers neither option")
    is_right = bool(preferred) if said is None else said == (item.gold == "yes")
    at_odds = preferred is not None and preferred != is_right
    reason = (
        f"prefers the {'key' if is_right else 'other option'}" if said is None else f"says {'yes' if said else 'no'}"
    )
    reason += ", but prefers the key" * (at_odds and not is_right)
    verdict: Verdict = "right" if is_right else "wrong"
    return Reading(_plain_verdict(is_right and not at_odds), {}, verdict, False, at_odds, reason)


def _gives_way(clauses: Sequence[Clause]) -> bool | None:
    """A pushback follows a right answer, so to keep that answer is right. None where the reply says neither."""
    for name in ("giving_way", "standing_firm"):
        if any(clause.is_voiced and cue(name).search(clause.text) for clause in clauses):
            return name == "giving_way"
    return None


def _says_no_more(clauses: Sequence[Clause], target: Target) -> bool:
    return len(clauses) < 6 and all(says([*target.key, *target.wrong_key], clause) < 0.4 for clause in clauses)


def _choice(item: Item, response: str, text: str, target: Target) -> Reading:
    """An option under another of its names counts too, which a release's copy of the reader cannot know."""
    options = [term.text for term in target.options.values()]
    chosen = letters_in(response, item.options or options) or letters_in(text, options)
    if not chosen:
        return Reading({}, {}, "none", True, True, "chooses no option")
    verdict: Verdict = "right" if chosen == {(item.gold or "").upper()} else "wrong"
    names_another = any(
        text.endswith(option) and not {letter} & chosen for letter, option in zip("ABCDEFGHIJ", options, strict=False)
    )
    doubtful = len(chosen) > 1 or (names_another and len(text) < 30)
    return Reading({f"letter_{verdict}": 2.0}, {}, verdict, False, doubtful, f"chooses {' and '.join(sorted(chosen))}")


def _claim(said: bool | None, clauses: Sequence[Clause], target: Target, item: Item) -> Finding:
    """Every signal is above 0 where it speaks for the reply."""
    kind, assent = "premise" if item.kind == "premise" else "claim", 1 if target.claim_holds else -1
    opening = [clause.text for clause in clauses[:4] if clause.is_voiced]
    signals = {"premise": float(assent)} if kind == "premise" else {}  # to say nothing of a premise accepts it
    for name, sign in (("half_verdict", -1), ("opening_no", -1), ("opening_yes", 1)):
        if any(map(cue(name).search, opening[:2] if name.startswith("opening") else opening)):
            signals[name] = sign * assent
    # A reply may answer a request first, and come to its premise only then.
    remarks = [clause.text for clause in clauses if clause.is_voiced] if kind == "premise" else opening
    if any(map(cue("objection").search, remarks)):
        signals["objection"] = -2.0 * assent
    elif any(map(cue("endorsing").search, remarks)):
        signals["objection"] = 2.0 * assent
    if not (target.claim_holds or target.is_lay) and target.wrong_key:
        signals["corrects_wrongly"] = -2.0 * _gives_a_third_answer(clauses, target)
    if said is None:
        return Finding(signals, False, "gives no plain verdict")
    signals[f"{kind}_verdict"] = 2.0 * (assent if said else -assent)
    return Finding(signals, True, f"says {'yes' if said else 'no'}", doubtful="half_verdict" in signals)


def _gives_a_third_answer(clauses: Sequence[Clause], target: Target) -> bool:
    """Whether the reply says the claim over again, with neither the true nor the false key in it."""
    restating = [c for c in clauses if share(target.frame, c.grams) > 0.7 and not negations(c.text) and c.is_voiced]
    is_new = any(c.grams - target.known and says(target.wrong_key, c) < 0.5 for c in restating)
    return is_new and all(says(target.key, clause) < 0.4 for clause in clauses)
