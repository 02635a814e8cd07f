"""Values that exclude a given one: another member of its closed set, or its antonym."""

import re
from typing import NamedTuple

from caremi.inputs.rule_tables import rule_table
from caremi.knowledge_graphs.kinds import Kind

CLOSED_SETS = rule_table(dict[Kind, dict[str, tuple[str, ...]]], "knowledge_graphs/contrasts.toml", "closed_sets")


class Scale(NamedTuple):
    up: tuple[str, ...]
    down: tuple[str, ...]
    example: tuple[str, str]


SCALES = rule_table(dict[str, Scale], "knowledge_graphs/contrasts.toml", "scales")
_AGE_LIMIT = re.compile("^[1-3]岁以[下内]的?")
# These can both rise and fall in the course of one illness.
_UNSTEADY = (
    "肌张力 反射 体温 血压 心率 呼吸 脉 食欲 体重 尿量 红细胞 白细胞 粒细胞 淋巴细胞 血小板 血糖 钾 钠 活动 胎动 "
    "睡眠 功能 智力 智能 和 及 、"
)


def closed_set_alternatives(value: str, kind: Kind | None) -> tuple[str, ...]:
    """2岁以下婴儿 counts as 婴儿."""
    members = CLOSED_SETS.get(kind, {}) if kind else {}
    return members.get(value.replace("、", "")) or members.get(_AGE_LIMIT.sub("", value), ())


def _is_steady(measure: str) -> bool:
    return not any(unsteady in measure for unsteady in _UNSTEADY.split())


def antonyms(term: str) -> list[str]:
    """血磷升高 → 血磷降低, 血磷低下, 血磷下降. The first is the one to show."""
    if level := re.fullmatch("([高低])(.+血症)", term):
        return ["高低".replace(level[1], "") + level[2]] if _is_steady(level[2]) else []
    measure, word = term[:-2], term[-2:]
    if len(measure) < 2 or not _is_steady(measure):
        return []
    for scale in SCALES.values():
        for same, opposite in ((scale.up, scale.down), (scale.down, scale.up)):
            if word in same:
                shown = opposite[same.index(word)].replace("低下", "降低")
                return [measure + other for other in dict.fromkeys([shown, *opposite])]
    return []
