"""A fact's rounds of review. The first judges it as built; each later one judges what the round before left."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import get_args

from caremi.expert_review.adjudication import Round, adjudicate
from caremi.expert_review.corrections import as_corrected
from caremi.expert_review.grounds import grounds_of
from caremi.expert_review.histories import History
from caremi.language.folding import identity
from caremi.schemas.evidence import Support
from caremi.schemas.facts import Fact
from caremi.schemas.questions import Question
from caremi.schemas.review import Accepted, Concern, Response, Sheet, Verdict, statements_digest


@dataclass(frozen=True)
class FactRound:
    history: History
    number: int
    experts: int
    fact: Fact  # the text that it judges
    questions: tuple[Question, ...]
    earlier: Accepted | None  # from the round before
    rejections: tuple[Verdict, ...] = ()  # by which the round before rejected it

    @cached_property
    def sheets(self) -> dict[str, Sheet]:
        """Those that show what the round before left. If that was changed afterwards, some of its own no longer do."""
        text, rejected = statements_digest(self.fact), set(map(_opinion, self.rejections))
        return {
            id_: sheet
            for id_, sheet in self._numbered.items()
            if statements_digest(sheet.fact) == text and rejected.issubset(map(_opinion, sheet.disputed))
        }

    @cached_property
    def dissent(self) -> list[Response]:
        outdated = self._responses(self._numbered.keys() - self.sheets.keys())
        objections = [each for each in outdated if each.verdict and each.verdict.objects]
        return objections if self.number else objections + self.history.dissent

    @cached_property
    def state(self) -> Round[Response]:
        first, third = (
            self._responses({id_ for id_, sheet in self.sheets.items() if sheet.queue == level})
            for level in ("first", "third")
        )
        return adjudicate(first, third, self.experts, _ruling, self._saw, self.dissent)

    @property
    def verdicts(self) -> list[Verdict]:
        return verdicts_of(self.state.first + self.state.third)

    @property
    def is_contested(self) -> bool:
        """Later rounds count too: their objections wait for this one, if it has come undone."""
        onward = self._responses({id_ for id_, sheet in self.history.sheets.items() if sheet.round >= self.number})
        return any(verdict.objects or verdict.struck for verdict in verdicts_of(onward))

    @property
    def decided_at(self) -> datetime:
        return max(response.updated_at for response in self.state.binding)

    @property
    def seen(self) -> set[Concern]:
        """The concerns that were before everyone who settled it."""
        shown = [self.sheets[each.sheet_id].concerns for each in self.state.binding]
        return {concern for concern in shown[0] if all(concern.id in (each.id for each in some) for some in shown)}

    @cached_property
    def accepted(self) -> Accepted | None:
        """What a settled round accepts. One expert's strike removes a question, and one's tick keeps a passage."""
        binding, shown = verdicts_of(self.state.binding), self.sheets[self.state.binding[0].sheet_id]
        if binding[0].decision == "reject":
            return None
        struck = {id_ for verdict in self.verdicts for id_ in verdict.struck}
        struck |= {each.id for each in shown.questions} - {each.id for each in self.questions}
        fact, questions = as_corrected(shown.fact, shown.questions, binding[0], struck)
        if not questions:
            return None
        ticked = {id_ for verdict in self.verdicts for id_ in verdict.ticked}
        offered = {each.id: each for sheet in (shown, *self.sheets.values()) for each in sheet.fact.evidence}
        # A passage that was found for another key does not decide the corrected one.
        deciding = [shown.fact.deciding] if shown.fact.deciding and fact.truth.key == shown.fact.truth.key else []
        deciding += shown.fact.chain[:1] if deciding else ()
        grounds = grounds_of(binding[0], shown.concerns)
        kept = [each for each in offered.values() if each.id in ticked] or deciding
        kept = list({each.id: each for each in (*grounds, *kept)}.values())
        today = {each.id: each for each in self.history.fact.evidence}  # the same text, under its present file name
        support = min((each.support for each in kept), key=get_args(Support).index, default="none")
        changes = {"evidence": tuple(today.get(each.id, each) for each in kept), "support": support}
        changed = statements_digest(fact) != statements_digest(shown.fact)
        compatible = list(self.earlier.compatible) if self.earlier and not changed else []
        if all(verdict.compatible for verdict in binding):
            compatible += [each.new for each in self.seen if each.reason in ("conflict", "both_accepted")]
        counted = self.state.first + self.state.third
        unjudged = {"origins": self.history.fact.origins, "audience": self.history.fact.audience}
        return Accepted(
            fact=fact.model_copy(update=changes | unjudged),
            questions=tuple(questions),
            corrected=statements_digest(fact) != statements_digest(_first_shown(self.history)),
            adjudicated=bool(self.state.third),
            verdicts=len(counted),
            scripted=any(response.scripted for response in counted),
            decided_at=self.decided_at,
            ticked=bool(ticked),
            grounds=tuple(each.id for each in grounds if each.id not in ticked),
            compatible=tuple(sorted(set(compatible))),
        )

    @property
    def reject_reason(self) -> str:
        return verdicts_of(self.state.binding)[0].reason or "no_question_left"

    def sheet_for(self, concerns: list[Concern]) -> tuple[str | None, Sheet]:
        """What those whom it awaits are to see, with its id if it is a sheet that some have seen already."""
        is_dispute = self.state.awaits == "third"
        for id_, sheet in self.sheets.items():
            if not is_dispute and sheet.queue == "first" and _as_shown(sheet.concerns) >= _as_shown(concerns):
                return id_, sheet
        history, gone = self.history, {concern.passage for concern in concerns}
        shown = next(reversed(self.sheets.values()), None)
        passages = shown.fact.evidence if shown else (*self.fact.evidence, *history.fact.evidence)
        offered = {passage.id: passage for passage in passages if passage.id not in gone}
        return None, Sheet(
            version=history.version,
            claim=history.claim,
            fact=self.fact.model_copy(update={"evidence": tuple(offered.values())}),
            questions=self.questions,
            queue="third" if is_dispute else "first",
            round=self.number,
            concerns=tuple(concerns),
            disputed=(*verdicts_of(self.state.first + self.dissent if is_dispute else ()), *self.rejections),
            ruled=tuple(verdicts_of(self.state.third)),
        )

    @property
    def _numbered(self) -> dict[str, Sheet]:
        return {id_: sheet for id_, sheet in self.history.sheets.items() if sheet.round == self.number}

    def _responses(self, sheets: set[str]) -> list[Response]:
        found = (response for response in self.history.responses if response.sheet_id in sheets)
        return sorted(found, key=lambda response: response.id)

    def _saw(self, adjudication: Response, other: Response) -> bool:
        sheet = self.sheets[adjudication.sheet_id]
        was_adjudication = other.sheet_id in self.sheets and self.sheets[other.sheet_id].queue == "third"
        return _opinion(other.verdict) in map(_opinion, sheet.ruled if was_adjudication else sheet.disputed)


def rounds_of(history: History, experts: int) -> Iterator[FactRound]:
    """The settled rounds, and last the one that is open, or would be if there were cause for it."""
    held = FactRound(history, 0, experts, _first_shown(history), tuple(history.questions), None)
    while held.state.binding:
        yield held
        left = held.accepted or held
        said = [] if held.accepted else held.verdicts + verdicts_of(held.dissent)
        rejections = tuple(verdict for verdict in said if verdict.decision == "reject")
        held = FactRound(history, held.number + 1, experts, left.fact, left.questions, held.accepted, rejections)
    yield held


def verdicts_of(responses: Iterable[Response]) -> list[Verdict]:
    return [response.verdict for response in responses if response.verdict]


def _first_shown(history: History) -> Fact:
    return next((sheet.fact for sheet in history.sheets.values() if sheet.round == 0), history.fact)


def _ruling(verdict: Verdict | None) -> Hashable | None:
    """Corrections agree whatever their spacing, width and punctuation."""
    if verdict is None or verdict.decision == "skip":
        return None
    texts = (verdict.case, verdict.truth, verdict.falsehood)
    return verdict.decision, *(text and identity(text) for text in texts)


def _as_shown(concerns: Iterable[Concern]) -> set[Concern]:
    """A passage that moves to another file reads the same on a sheet."""
    return {each.model_copy(update={"source": None}) for each in concerns}


def _opinion(verdict: Verdict | None) -> Hashable:
    """What must have been shown to whoever overrules it. Rejections agree whatever their reasons, but each is heard."""
    return _ruling(verdict), verdict and verdict.reason
