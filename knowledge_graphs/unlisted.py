"""Words a relation that no table lists, from the form of its name."""

import re
from typing import NamedTuple

from caremi.inputs.rule_tables import rule_table
from caremi.knowledge_graphs.templates import Sentence
from caremi.language.characters import HAN


class Form(NamedTuple):
    pattern: str
    says: str
    denies: str
    example: tuple[str, str]
    open: str | None = None  # asked only if the graph gives the head one value


_VERBS = "吃|喝|食用?|饮用|使用|服用?|用|接种|补充|添加|做|进行|接触|选用|采用|导致|引起|诱发|预防|治疗|缓解|促进"
_ADVICE = re.compile(f"(?:(不[宜应可能得]|不建议|不推荐|禁止?|忌|避免)|[宜应可]|可以|建议|推荐)({_VERBS})")
FORMS = rule_table(dict[str, Form], "knowledge_graphs/unlisted.toml", "forms", VERBS=_VERBS)


def general_sentence(relation: str) -> Sentence | None:
    """None for a name that is not a short Chinese phrase."""
    if not re.fullmatch(f"{HAN}{{1,10}}", relation):
        return None
    found, form = next((found, form) for form in FORMS.values() if (found := re.fullmatch(form.pattern, relation)))
    says, denies = (f"{{head}}{found.expand(words)}{{tail}}" for words in (form.says, form.denies))
    return Sentence(says=says, denies=denies, open=form.open and f"{{head}}{found.expand(form.open)}")


def are_opposed(one: str, other: str) -> bool:
    """Whether one relation advises what the other forbids, as 宜吃 and 禁食 do."""
    advice = [_ADVICE.fullmatch(re.sub("食用?", "吃", relation)) for relation in (one, other)]
    return bool(advice[0] and advice[1] and advice[0][2] == advice[1][2] and bool(advice[0][1]) != bool(advice[1][1]))
