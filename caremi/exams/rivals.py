"""Orders a fact's false statements, since the first of them is the one that is asked."""

import re

from caremi.exams.damage import suspect_in
from caremi.exams.frames import any_of
from caremi.language.folding import identity
from caremi.language.quantities import quantities_in
from caremi.schemas.facts import Fact, Statement

# The last word of a term often says what kind of thing it is.
_KINDS = [
    re.compile(f"{any_of(endings)}$")
    for endings in (
        "炎 症 病 癌 瘤 征 疹 疝 妊娠 流产 贫血 感染 骨折 中毒 衰竭 破裂 梗阻 梗死 栓塞 囊肿 脓肿 结核 溃疡 变性 坏死",
        "病毒 菌 原体 螺旋体 虫",
        "检查 试验 测定 造影 培养 活检 图 超 镜",
        "疫苗 药 汤 丸 胶囊",
    )
]
_SUPERLATIVE = re.compile("最|首|唯一")


def with_surest_rival(fact: Fact) -> Fact:
    """Rivals that are equally sure keep the order that `sound_distractors` gave them."""
    passages = identity("".join(passage.text for passage in fact.evidence))
    rivals = [falsehood for falsehood in fact.falsehoods if not suspect_in(falsehood.key)]
    if len(rivals) > 1 and not quantities_in(fact.truth.key):
        rivals.sort(key=lambda rival: _doubts(fact.truth, rival, passages))
    return fact.model_copy(update={"falsehoods": tuple(rivals)})


def _doubts(truth: Statement, rival: Statement, passages: str) -> tuple[bool, ...]:
    """Gravest first."""
    key, option = identity(truth.key), identity(rival.key)
    kinds = {_kind(key), _kind(option)} - {None}
    return (
        rival.before != truth.before,  # its wording would tell it from the truth
        option in passages and not _SUPERLATIVE.search(truth.before),  # it may be a second right answer
        set(option) < set(key),  # it may be the key, less fully put
        len(kinds) > 1,  # a germ beside a disease is absurd, or true in its own way
        len(option) > 2 * len(key) + 4,  # a clause, where the stem was worded for a term
    )


def _kind(term: str) -> re.Pattern[str] | None:
    return next((kind for kind in _KINDS if kind.search(term)), None)
