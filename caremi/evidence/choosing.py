"""Chooses the passages that are worth an expert's time. Fewer are shown rather than padding."""

from collections.abc import Iterator, Sequence

from caremi.evidence.bearing import Chances, Proposed
from caremi.evidence.polarity import opposes
from caremi.evidence.question_detection import only_asks
from caremi.evidence.reranking import UNREAD, Reading, Reranker, WeightedQuery
from caremi.schemas.evidence import Support

_LIKELY = 0.3  # the chance that a passage settles the fact
_SOME_OF_KEY = 0.3
# What it is worth to an expert that a passage is on the point, or is not, where settling the fact is worth 1.
_ON_THE_POINT, _BESIDE_IT = 0.03, -0.3
_ALIKE = 0.2  # passages that seem to settle a fact often fail together


def worth_showing(proposed: Proposed, estimates: Sequence[Chances], limit: int) -> list[tuple[int, Reading]]:
    """The passages' places, best first. A reading's score is the chance that its passage settles the fact."""
    (weighted, passages), reader = proposed, Reranker(proposed.weighted)
    shown: dict[str, tuple[int, Reading]] = {}
    for place in on_the_point(estimates):
        body, settles = passages[place].partition("\n")[2], estimates[place][0]
        if body not in shown and not only_asks(body):
            reading = reader.read(passages[place]) if settles >= _LIKELY else UNREAD  # no sentence would be marked
            shown[body] = place, reading._replace(score=settles, support=_level(weighted, reading))
            if len(shown) == limit:
                break
    return list(shown.values())


def on_the_point(estimates: Sequence[Chances]) -> Iterator[int]:
    """The passages that an expert may expect to gain by, the likeliest to settle the fact first."""
    unsettled = 1.0
    for place in sorted(range(len(estimates)), key=lambda place: -estimates[place][0]):
        settles, bears = estimates[place]
        if unsettled * settles + _ON_THE_POINT * bears + _BESIDE_IT * (1 - bears) > 0:
            unsettled *= 1 - settles * (1 - _ALIKE)
            yield place


def _level(weighted: WeightedQuery, reading: Reading) -> Support:
    match = reading.match
    if match.key < _SOME_OF_KEY or match.context < 0.1 or opposes(weighted, match.sentence):
        return "none"
    return "strong" if reading.support == "strong" else "partial"
