"""Sets a case's measurements against the limits that a clause gives. Such a clause need not offer another answer.

血钠低于125才属于低渗性脱水 leaves out a case with 血钠128, and so revises its key 低渗性脱水.
"""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from caremi.evidence.revisions.amounts import amounts_in
from caremi.evidence.revisions.clauses import Clause
from caremi.evidence.revisions.cues import SAYS
from caremi.language.comparison import comparable, contains
from caremi.language.quantities import Quantity

_NEAR = 10  # characters before an amount, in which it is said what was measured
_NOT_A_MEASURE = re.compile(r".*[,;。]|[\d.~/]+[a-zμ%/]*|患[儿者]|小时|个月|[天周岁次分为约]")
_GESTATION = re.compile("孕|妊娠|胎龄|停经")
_TELLING_UNIT = re.compile("mol/l|mmhg|g/l")


class Measurement(NamedTuple):
    names: tuple[str, ...]  # any of these says that a text is about the same measure
    amount: Quantity


def measurements_in(case: str) -> tuple[Measurement, ...]:
    found = []
    for amount in amounts_in(case):
        before = case[max(amount.span[0] - _NEAR, 0) : amount.span[0]]
        name = _NOT_A_MEASURE.sub(" ", before).strip()[-4:].replace("血清", "血")
        if amount.unit == "day" and _GESTATION.search(name):
            found.append(Measurement(tuple(_GESTATION.pattern.split("|")), amount))
        else:
            found.append(Measurement(tuple(map("".join, pairwise(name))), amount))
    return tuple(found)


def meets(measurements: Sequence[Measurement], clause: Clause) -> bool | None:
    """Whether the case is within the clause's limits. None if it limits nothing that the case measures."""
    values = amounts_in(clause.current)
    if not values:
        return None
    so_far, outcomes = ("".join(clause.before[-1:]) + clause.text).replace("血清", "血"), []
    for names, amount in measurements:
        where = clause.earlier + "".join(clause.before) + so_far if _TELLING_UNIT.search(amount.unit) else so_far
        limits = [_as_limit(each, clause.current) for each in values if comparable(each, amount)]
        if limits and any(name in where for name in names):
            outcomes.append(any(contains(each, amount) for each in limits))
    return all(outcomes) if outcomes else None


def is_exact(measurements: Sequence[Measurement], clause: Clause) -> bool:
    """Whether the limit is on a laboratory value or the like. An age or a week of pregnancy is met by chance."""
    return meets([each for each in measurements if each.amount.unit != "day"], clause) is not None


def _as_limit(value: Quantity, text: str) -> Quantity:
    """满8周 and 达到10mm are where something begins."""
    is_start = value.low == value.high and SAYS["reaches"].search(text[: value.span[0]])
    return value._replace(high=math.inf) if is_start else value
