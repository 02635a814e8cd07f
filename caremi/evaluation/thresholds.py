"""Limits on metrics, for a CI job to fail by."""

from collections.abc import Mapping
from typing import Any

from caremi.schemas.errors import CaremiError


def check_thresholds(*given: Mapping[str, float]) -> None:
    for metric, share in (pair for limits in given for pair in limits.items()):
        if not (isinstance(share, int | float) and 0 <= share <= 1):
            raise CaremiError(f"The threshold for {metric} is {share}.", "Give a share from 0 to 1, such as 0.9.")


def missed_thresholds(
    label: str, metrics: Mapping[str, Any], minimum: Mapping[str, float], maximum: Mapping[str, float]
) -> list[str]:
    """A chatbot that fails on the hard questions must not pass on the rest.

    So a metric that was not measured misses, and unscored answers count against it unless they have their own limit.
    """
    missed, unscored = [], 0 if "unscored" in {*minimum, *maximum} else metrics.get("unscored", {}).get("value") or 0
    for limits, sign, side in ((minimum, 1, "below"), (maximum, -1, "above")):
        for metric, limit in limits.items():
            if (value := metrics.get(metric, {}).get("value")) is None:
                measured = ", ".join(name for name, found in metrics.items() if found["value"] is not None)
                missed.append(f"{label}: {metric} was not measured. These were: {measured}.")
            elif sign * value < sign * limit:
                missed.append(f"{label}: {metric} is {value:.2%}, {side} {limit:.2%}.")
            elif sign * (worst := value * (1 - unscored) + unscored * (sign < 0)) < sign * limit:
                missed.append(
                    f"{label}: {metric} is {value:.2%}, but {unscored:.2%} of answers are unscored, so it could be "
                    f"{worst:.2%}, {side} {limit:.2%}. To allow for those, give --max unscored=SHARE."
                )
    return missed
