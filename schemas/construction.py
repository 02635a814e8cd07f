"""Everything that one pass over the sources made and dropped.

Facts and questions travel as flat rows that hold their JSON. Such rows are quick to cache, to pass between processes
and to store, and the work of serialising is done once, by whoever made them.
"""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from caremi.schemas.evidence import CorpusCount
from caremi.schemas.facts import Fact
from caremi.schemas.questions import Question
from caremi.schemas.review import statements_digest
from caremi.schemas.rows import Origin
from caremi.schemas.steps import Drop, Out, Rejection, RowText, Sifted

ModelStage = Literal["mine", "reword", "verify", "harmless", "panel", "voice"]
Stage = Literal["read", "topic", "merge", "statements", "evidence", "curation", "questions", ModelStage]
Drops = list[tuple[Stage, Drop]]


class FactRow(NamedTuple):
    id: str
    slot_id: str
    shape: str
    subtopic: str
    support: str
    flags: tuple[str, ...]
    claim: str  # a digest of what the sources say, which no corpus affects
    statements: str  # a digest of the case and statements that an expert would see
    body: str  # without origins, so that a row that moves in its file need not be worked on again
    options: tuple[str, ...] = ()  # the answers that an exam row offers, less the synonyms of its key
    ends: tuple[str, ...] = ()  # a triple's head and tail

    @classmethod
    def of(cls, fact: Fact, claim: str) -> Self:
        described = (fact.id, fact.slot_id, fact.shape, fact.subtopic, fact.support, fact.flags)
        ends = (*fact.subject[:1], fact.truth.key) if fact.is_triple else ()
        return cls(*described, claim, statements_digest(fact), fact.model_dump_json(exclude={"origins"}), ends=ends)


class QuestionRow(NamedTuple):
    id: str
    fact_id: str
    kind: str
    form: str
    gold: str | None
    reason: str | None  # why screening dropped it
    detail: str | None
    body: str
    wording: str
    reply: str  # the gold answer in brief

    @classmethod
    def of(cls, asked: Question, rejection: Rejection | None) -> Self:
        reason, detail = rejection or (None, None)
        described = (asked.id, asked.fact_id, asked.kind, asked.form, asked.gold)
        return cls(*described, reason, detail, asked.model_dump_json(), asked.question, asked.gold or asked.key)


class Result(NamedTuple):
    """What became of one merged row. A fact that was worded and then dropped is kept, so that `why` can show it."""

    dropped: tuple[Stage, Rejection] | None
    fact: FactRow | None = None
    questions: tuple[QuestionRow, ...] = ()


Traced = tuple[tuple[Origin, ...], Result]


class ModelStep(NamedTuple):
    """An assisted step that a source went through."""

    source: str
    stage: str
    unanswered: int  # items for which no usable reply came


@dataclass
class Construction:
    results: list[Traced] = field(default_factory=list)
    drops: Drops = field(default_factory=list)  # rows that got no further than the merge
    corpora: list[CorpusCount] = field(default_factory=list)
    model_steps: list[ModelStep] = field(default_factory=list)
    held_back: list[Iterable[Traced]] = field(default_factory=list)  # dropped results that only the ledger reads
    texts: list[Iterable[RowText]] = field(default_factory=list)  # likewise; the many stay in the cache till then

    def add(self, other: Self) -> None:
        self.results += other.results
        self.drops += other.drops
        self.held_back += other.held_back
        self.texts += other.texts

    def drop(self, stage: Stage, drops: list[Drop]) -> None:
        self.drops.extend((stage, drop) for drop in drops)

    def keep(self, stage: Stage, batches: list[Sifted[Out]]) -> list[Out]:
        """Note what the batches dropped, and hand on what they kept."""
        for batch in batches:
            self.drop(stage, batch.dropped)
        return [record for batch in batches for record in batch.kept]

    def unanswered(self) -> Counter[str]:
        return sum((Counter({step.stage: step.unanswered}) for step in self.model_steps), Counter())

    def candidate_facts(self) -> list[tuple[tuple[Origin, ...], FactRow, list[QuestionRow]]]:
        """The facts that give candidates, each with the questions that passed."""
        return [
            (origins, result.fact, [question for question in result.questions if not question.reason])
            for origins, result in self.results
            if result.fact and not result.dropped
        ]


def body_with_origins(fact: FactRow, origins: tuple[Origin, ...]) -> str:
    return f'{{"origins":{json.dumps(origins, ensure_ascii=False)},{fact.body[1:]}'


def without_origins(body: str) -> str:
    """Of a body that `body_with_origins` made. Only its opening is parsed."""
    _, end = json.JSONDecoder().raw_decode(body, body.index("["))
    return f'{{"origins":[]{body[end:]}'
