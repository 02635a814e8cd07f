"""The first step of a case that needs two: from the findings to the condition whose entry has the answer."""

from collections.abc import Sequence

from caremi.evidence.aspects import is_off_topic
from caremi.evidence.bearing import Proposed, estimates
from caremi.evidence.choosing import worth_showing
from caremi.evidence.headings import subject_of
from caremi.evidence.reranking import Reading, WeightedQuery
from caremi.evidence.terms import Weigher

_FINDINGS = 4  # terms of the case, in a passage on a condition that `conditions.toml` does not suggest


def entry_votes(passages: Sequence[str], findings: str) -> dict[str, float]:
    """For each entry, its share of the passages that best match a case's findings. The first count most."""
    votes: dict[str, float] = {}
    for rank, passage in enumerate(passages):
        if subject := subject_of(passage.partition("\n")[0]):
            votes[subject] = votes.get(subject, 0) + (2 if subject in findings else 1) / (rank + 2)
    return {subject: min(1, vote) for subject, vote in votes.items()}


def first_step(
    weighted: WeightedQuery, answer: str, passages: Sequence[str], weigher: Weigher
) -> tuple[str, int, Reading] | None:
    """A condition that the `answer` passage speaks of, with the place and reading of the passage that diagnoses it."""
    signed = [name for name in weighted.query.subjects if name in answer]
    name = signed[0] if signed else subject_of(answer.partition("\n")[0])
    if not name or name in weighted.query.findings or name == weighted.keys[0].text:
        return None
    places = [place for place, passage in enumerate(passages) if _describes(name, passage)]
    query = weighted.query._replace(keys=(name,), subjects=(), asked="", asks_diagnosis=True, relation="sign")
    asking = weighted._replace(query=query, keys=(weigher.phrase(name),), subjects=(), asked=())
    proposed = Proposed(asking, [passages[place] for place in places])
    for at, reading in worth_showing(proposed, estimates([proposed])[0], 1):
        if reading.support != "none" and (signed or reading.match.findings >= _FINDINGS):
            return name, places[at], reading._replace(score=0, support="none")
    return None


def _describes(name: str, passage: str) -> bool:
    """Whether it may tell how the condition shows itself. A mention in another's entry, or its pathology, does not."""
    heading, _, body = passage.partition("\n")
    is_own = name in heading or (name in body and not subject_of(heading))
    return is_own and "病理" not in heading.rpartition("›")[2] and not is_off_topic(heading, "sign")
