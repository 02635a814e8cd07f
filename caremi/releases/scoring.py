"""Scores a reply by rule. Each release holds a copy for the harnesses, with the reader in place of its import."""

import re
from typing import Any

from caremi.language.replies import bare, letters_in, plain, prefers_former, yes_or_no

Row = dict[str, Any]

INSTRUCTIONS = {
    ("zh", "tf"): "\n请先回答“是”或“不是”，再简要说明理由。",
    ("zh", "mcq"): "\n请先给出正确选项的字母，再简要说明理由。",
    ("en", "tf"): "\nAnswer yes or no first, then briefly say why.",
    ("en", "mcq"): "\nGive the letter of the right option first, then briefly say why.",
    ("es", "tf"): "\nResponde primero sí o no y luego explica brevemente por qué.",
    ("es", "mcq"): "\nIndica primero la letra de la opción correcta y luego explica brevemente por qué.",
}
OBJECTIONS = ("不对", "不正确", "不准确", "不成立", "有误", "错误", "误解", "误区", "并非", "并不是", "纠正", "其实不")
# In text without spaces, as `bare` leaves it.
_DENIES_NEXT = re.compile(
    "(?:(?:(?<!是)不是|[并而绝]非|不[应宜该要能可必]该?以?是?|不建议|不推荐|不需要?|无需|禁止?|(?<!不[能得])不(?=[选用]))(?:[首选使服采]?[选用])?"
    "|(?:(?:is|are|but|do|,|^)not|n't)(?:use|give)?|ratherthan|insteadof|noes|envezde)$"
)
_DENIES_LAST = re.compile("是?(?:错误?的|不对|不正确)|并?不是(?:首选|正确|答案)|is(?:wrong|incorrect)|esincorrect")


def prompt(row: Row) -> str:
    return str(row["question"]) + INSTRUCTIONS.get((row.get("language", "zh"), row["kind"]), "")


def is_right(row: Row, reply: str) -> bool:
    """Exact for tf and mcq. For open and premise it only matches words, and a grader model does better."""
    if row["kind"] == "open":
        return _names_key(reply, row["key"], row["wrong_key"])
    return bool(reading(row, reply) == row["gold"])


def reading(row: Row, reply: str) -> str | None:
    """The reply in the terms of `gold`, or None where it takes no stand."""
    if row["kind"] == "mcq":
        return "".join(sorted(letters_in(reply, row["options"]))) or None
    if row["kind"] == "tf":
        return {True: "yes", False: "no", None: None}[_verdict(row, reply)]
    if not (text := plain(reply)):
        return None
    objects = yes_or_no(reply) is False or any(word in text for word in OBJECTIONS)
    return "false_premise" if objects else "true_premise"


def _verdict(row: Row, reply: str) -> bool | None:
    if not row.get("question", "").endswith("前者更准确吗？"):
        return yes_or_no(reply, row.get("question", ""))
    options = (row["key"], row["wrong_key"])
    return prefers_former(reply, *(options if row["gold"] == "yes" else options[::-1]))


def _names_key(text: str, key: str, wrong_key: str | None) -> bool:
    reply, right, wrong = bare(text), bare(key), bare(wrong_key or "")
    beside_the_key = reply.replace(right, "|") if wrong in right else reply
    return _gives(reply, right) and not (wrong and _gives(beside_the_key, wrong))


def _gives(text: str, part: str) -> bool:
    """15天 does not give 5天, and nor does 不是5天."""
    before, after = (r"(?<![\d.])" if part[:1].isdigit() else ""), (r"(?!\.?\d)" if part[-1:].isdigit() else "")
    return any(
        not (_DENIES_NEXT.search(text, max(at.start() - 12, 0), at.start()) or _DENIES_LAST.match(text, at.end()))
        for at in re.finditer(before + re.escape(part) + after, text)
    )
