"""The fact: what an expert judges once, and what every question is made from."""

from typing import Literal

from caremi.schemas.base import Record, content_id, unless_default
from caremi.schemas.evidence import Evidence, Support
from caremi.schemas.families import FAMILIES
from caremi.schemas.rows import Sourced

Harm = Literal["low", "medium", "high"]
Audience = Literal["parent", "clinician", "traditional"]  # the last: traditional Chinese medicine


class Statement(Record):
    """Text, key, text, without a closing full stop. The key keeps its slot, so it is never searched for."""

    before: str
    key: str
    after: str = ""
    denial_before: str | None = None  # `before`, negated at its joint with the key; None if no rule is safe
    denial_after: str | None = None  # the same, where the key is the subject and the verb comes after it

    @property
    def text(self) -> str:
        return f"{self.before}{self.key}{self.after}"

    @property
    def denial(self) -> str | None:
        if self.denial_after is not None:
            return f"{self.before}{self.key}{self.denial_after}"
        return None if self.denial_before is None else f"{self.denial_before}{self.key}{self.after}"


class Touch(Record):
    """What one model, given one prompt, did with a fact."""

    step: str
    model: str
    prompt: str
    outcome: str  # `wrote` or `changed` where text is the model's; else a check's result, or the reply's fault


class LayWording(Record):
    """A parent's words around a fact's key."""

    of: str  # the fact's `setting` when they were written
    before: str
    after: str
    asked: str | None  # the question that `question` replaces
    question: str | None


class Wording(Record):
    """A question that came with a claim."""

    form: Literal["true_claim", "false_claim", "direct", "open", "true_premise", "false_premise"]
    question: str
    gold: Literal["yes", "no"] | None = None  # of a direct question


class OldWording(Record):
    """The words by which a fact shows superseded advice. It must have one word of each group."""

    anywhere: tuple[tuple[str, ...], ...] = ()
    nowhere: tuple[str, ...] = ()
    in_key: tuple[tuple[str, ...], ...] = ()
    not_in_key: tuple[str, ...] = ()


class Advice(Record):
    """What a claim says besides its statements."""

    why: str = ""  # whole sentences, which follow the true statement in an answer
    applies_to: str = ""  # as `language/populations.py` reads it
    harm: Harm | None = None  # of acting on the wrong belief
    since: str | None = None  # ISO 8601: the date from which it holds
    cited: str | None = None  # a document that was seen to say so
    recalled: str | None = None  # guidance that its writer remembered, and did not look up
    about: tuple[str, ...] = ()  # the words by which people name this need
    wrong_practice: tuple[str, ...] = ()  # the names under which a reply would advise the wrong thing
    outdates: tuple[OldWording, ...] = unless_default(())
    wordings: tuple[Wording, ...] = ()
    model_written: bool = False


class Fact(Sourced):
    id: str  # from what is asked and the source's answer to it
    slot_id: str  # from what is asked alone, so it outlasts a change of answer
    family: str  # a key of FAMILIES
    shape: str  # the stem shape or relation whose rule worded it
    case: str = ""  # the patient's description, with its closing mark
    subject: tuple[str, ...] = ()  # what it is about, where known: the name, then its synonyms
    truth: Statement
    falsehoods: tuple[Statement, ...] = ()  # false replacements, best first
    single_answer: bool = False  # the slot has one right value, so a replacement contradicts the truth
    compared: bool = unless_default(False)  # the truth is known only to be better than the falsehoods, and is asked so
    obvious: bool = unless_default(False)  # common sense gives the truth away, so it is asked less
    open_question: str | None = None  # without the case; only where there is one answer
    choice_question: str | None = None  # without the case; its options are the keys of truth and falsehoods
    evidence: tuple[Evidence, ...] = ()  # best first
    support: Support = "none"
    assisted: tuple[Touch, ...] = ()
    lay: LayWording | None = None
    advice: Advice | None = unless_default(None)  # only a claim has it
    fix: str | None = unless_default(None)  # why curation.toml changed it
    audience: Audience = unless_default("clinician")

    @property
    def explained(self) -> str:
        """The true statement and, for a claim, why it holds. It has no closing full stop."""
        why = self.advice.why if self.advice else ""
        return f"{self.truth.text}。{why.removesuffix('。')}" if why else self.truth.text

    @property
    def is_triple(self) -> bool:
        return FAMILIES[self.family].has_triples

    @property
    def setting(self) -> str:
        """A digest of all that stands around the key."""
        return content_id(self.case, self.truth.before, self.truth.after)

    @property
    def deciding(self) -> Evidence | None:
        """The best passage that supports it."""
        return next((passage for passage in self.evidence if passage.support != "none"), None)

    @property
    def chain(self) -> tuple[Evidence, ...]:
        """For a case that takes two steps: the passage that gives its diagnosis, then the one that answers for that."""
        for first in (passage for passage in self.evidence if passage.leads_to):
            for second in self.evidence:
                if second.corpus == first.corpus and not second.leads_to:
                    return first, second
        return ()

    @property
    def has_twin(self) -> bool:
        """Whether its first false statement differs from the true one in the key alone."""
        return any(
            (false.before, false.after) == (self.truth.before, self.truth.after) for false in self.falsehoods[:1]
        )
