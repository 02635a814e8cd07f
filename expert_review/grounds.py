"""The text that experts saw as the grounds for a proposed correction. It becomes the corrected fact's evidence."""

from collections.abc import Sequence

from caremi.language.folding import identity
from caremi.schemas.base import content_id
from caremi.schemas.evidence import CLAIM, Evidence
from caremi.schemas.review import Concern, Verdict

MODEL_WRITTEN = "模型撰写，未经专家审核"


def grounds_of(verdict: Verdict, concerns: Sequence[Concern]) -> list[Evidence]:
    """None unless the verdict takes the proposal. Nothing shows that the text bears out an expert's own wording."""
    taken = (
        each for each in concerns if each.proposal and verdict.truth and _is_taken(each.proposal.truth, verdict.truth)
    )
    return [_as_evidence(each) for each in taken if each.reason in ("superseded", "newer_document")]


def _is_taken(proposed: str | None, written: str) -> bool:
    return identity(proposed or "") == identity(written)


def _as_evidence(concern: Concern) -> Evidence:
    """A claim is no document, so it has no date or address. `where` says of a recalled basis that it is unchecked."""
    if concern.source:
        return concern.source
    title = " · ".join(filter(None, [MODEL_WRITTEN if concern.unvetted else "", concern.where]))
    corpus = CLAIM if concern.reason == "superseded" else ""
    return Evidence(id=content_id(concern.new), corpus=corpus, ref="", text=concern.new, support="partial", title=title)
