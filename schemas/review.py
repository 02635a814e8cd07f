"""What experts are shown, what they answer, and what follows from it."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from caremi.schemas.base import Record, content_id, unless_default
from caremi.schemas.evidence import Evidence
from caremi.schemas.facts import Fact
from caremi.schemas.questions import Question

Level = Literal["first", "third"]  # the independent experts, then an adjudicator
Status = Literal["unreviewed", "pending", "disputed", "accepted", "rejected", "stale"]
Given = TypeVar("Given")
HOLDS = ("superseded", "newer_document", "implausible")  # concerns that hold a fact back until experts accept it
SHOWN_FALSEHOODS = 3  # no question uses more


def statements_digest(fact: Fact) -> str:
    falsehoods = (each.text for each in fact.falsehoods[:SHOWN_FALSEHOODS])
    advice = [fact.advice.model_dump_json(exclude={"about", "wordings"})] if fact.advice else []
    return content_id(fact.id, fact.case, fact.explained, *falsehoods, *advice)


def text_version(statements: str, question_ids: Iterable[str]) -> str:
    """Names the exact text under review. Evidence is left out, so that a new ranking troubles no expert."""
    return content_id(statements, *sorted(question_ids))


class Verdict(Record):
    """One expert's answer to one sheet. A corrected text is None if it was left alone, and empty if removed."""

    decision: Literal["accept", "correct", "reject", "skip"]
    reason: str | None = None
    struck: tuple[str, ...] = ()  # question ids
    ticked: tuple[str, ...] = ()  # passage ids
    case: str | None = None
    truth: str | None = None
    falsehood: str | None = None
    note: str = ""
    compatible: bool = False  # the facts shown as contradicting this one do not

    @property
    def objects(self) -> bool:
        return self.decision in ("correct", "reject")


class Proposal(Record):
    """A correction that an expert can take as it stands. Its texts are those of a Verdict."""

    case: str | None = None
    truth: str | None = None
    falsehood: str | None = None


class Concern(Record):
    """Why a fact is held back or, if it was accepted, must be looked at again."""

    reason: Literal[
        "answer_changed",
        "evidence_changed",
        "evidence_vanished",
        "newer_document",
        "superseded",
        "implausible",
        "verdict_expired",
        "conflict",
        "both_accepted",
        "reopened",
    ]
    old: str
    new: str = ""
    where: str = ""  # the new text's place, for the reader
    passage: str | None = None  # the id of a ticked passage that no longer stands
    claim: str | None = unless_default(None)  # the id of the claim that gives the new text
    unvetted: bool = unless_default(False)  # a model wrote that claim, and no person has accepted it
    proposal: Proposal | None = unless_default(None)
    source: Evidence | None = unless_default(None)  # the newer passage that `new` is a sentence of

    @property
    def id(self) -> str:
        return content_id(self.reason, self.old, self.new)


class Sheet(Record):
    """One screen for an expert. It is stored before it is sent, so that verdicts are read against what was shown."""

    version: str  # of the text as built
    claim: str  # a digest of what the sources said
    fact: Fact  # a stale fact is shown as it was accepted, corrections included
    questions: tuple[Question, ...]
    queue: Level = "first"
    round: int = 0  # one more each time that the fact goes stale
    concerns: tuple[Concern, ...] = ()
    disputed: tuple[Verdict, ...] = ()  # without names: the first verdicts, for a third expert; any past rejection
    ruled: tuple[Verdict, ...] = ()  # for a third expert: earlier adjudications that are now in question

    @property
    def id(self) -> str:
        return content_id(self.model_dump_json())


class Sent(NamedTuple):
    """A sheet of any queue, as the ledger keeps it."""

    id: str
    queue: str
    data: dict[str, Any]  # what the form shows
    subject: str  # the id of the fact, answer or patient's turns that it asks about
    version: str = ""  # this and the rest: from a fact's Sheet
    claim: str = ""
    round: int = 0
    body: str = ""


class Task(NamedTuple):
    """A task in Label Studio, as last seen."""

    key: str  # unlike its number, this is not used again after the server's data is lost
    queue: str
    number: int
    stamp: str  # changes whenever the task or its annotations do
    sheet_id: str | None
    intact: bool | None  # whether it still shows what was sent; None if the ledger knows no such sheet
    annotations: int


class Annotation(Record, Generic[Given]):
    """An annotation in Label Studio, as the ledger keeps it."""

    id: str  # outlasts edits
    sheet_id: str
    task: str
    annotation: int
    expert: str
    created_at: datetime
    updated_at: datetime
    seconds: float | None
    verdict: Given | None  # None if it cannot count
    fault: str | None = None
    raw: str = ""  # as Label Studio gave it

    @property
    def scripted(self) -> bool:
        return is_scripted(self.expert)


Kept = TypeVar("Kept", bound=Annotation[Any])


class Response(Annotation[Verdict]):
    """One on a fact's sheet."""


def is_scripted(account: str) -> bool:
    """Scripts and tests use addresses under .invalid, which no person can have."""
    return account.lower().endswith(".invalid")


class Accepted(Record):
    """A fact as experts left it: corrected, with the passages and the questions that they kept."""

    fact: Fact
    questions: tuple[Question, ...]
    corrected: bool
    adjudicated: bool
    verdicts: int
    scripted: bool  # a script, not a person, gave one of the verdicts
    decided_at: datetime
    ticked: bool = True  # otherwise nobody ticked a passage, and it keeps the one that was shown as deciding
    grounds: tuple[str, ...] = unless_default(())  # ids of evidence that came with a correction, and was not ticked
    compatible: tuple[str, ...] = ()  # statements of other facts that the experts found not to contradict it


class Decision(NamedTuple):
    """Where a fact's review stands."""

    fact_id: str
    basis: str  # a digest of all that it follows from
    version: str  # of the text under review
    shown: list[str]  # the ids of its questions
    status: Status
    reason: str | None  # why it was rejected, or is stale
    round: int
    awaits: Level | None
    sheet: str | None  # that serves those whom it awaits; None if it has yet to be made
    wanted: int  # further verdicts
    barred: list[str]  # experts who are not to be asked
    kept: int  # questions
    kept_ids: list[str]
    decided_at: datetime | None
    first_decisions: list[str]  # of the independent experts, once all have judged
    concerns: list[str]  # Concern, as JSON
    accepted: str | None  # Accepted, as JSON; a stale fact keeps it
