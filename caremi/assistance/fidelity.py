"""Checks that a model's Chinese wording keeps the original's subjects, amounts, negation, direction and rank."""

import re
from collections import Counter
from collections.abc import Iterable

from caremi.assistance.subjects import changed_subject
from caremi.language.folding import fold, identity
from caremi.language.negation import NEGATIVE, negations_in
from caremi.language.quantities import in_figures, quantities_in
from caremi.schemas.facts import Statement
from caremi.schemas.steps import Rejection

LONGEST = 200  # characters that a model may write around a key

_NUMERAL = re.compile(r"\d+(?:\.\d+)?|[Ⅰ-Ⅻ]")
_NOT_COUNTING = re.compile("哪一|一次性")
_ONLY_ASKS = re.compile(r"(.)[不没]\1|是否|非常|无论|哪一")
_ALL_BUT = re.compile("除(?![了外])(?=[^，]{1,8}外)")
_RANK = re.compile("最(?!近)|首[选先要]|第一|主要")
_NOT_A_STATEMENT = re.compile("[？?]|吗|哪|下列|下述|选项|[【】]|[（(]\\s*[）)]|__")
# The words for each direction, and an example of each.
OPPOSITES = {
    "change": ("升高|增高|增加|增多|上升|变高|变多", "降低|下降|减少|减低|变低|变少", ("血钙升高", "血钙变低")),
    "bound": ("大于|高于|多于|超过", "小于|低于|少于", ("体重大于", "体重低于")),
    "order": ("[产孕术生]前", "[产孕术生]后", ("产前出血", "产后出血")),
    "time": ("最早|早期", "最[晚迟]|晚期", ("妊娠早期", "怀孕晚期")),
    "fever": ("高[热烧]", "低[热烧]", ("持续高烧", "持续低烧")),
    "extreme": ("最[多大高长]|最常见", "最[少小低短]", ("最常见的原因", "最少见的原因")),
}


def amounts(text: str) -> Counter[object]:
    """Each amount with its unit and bounds, and each numeral as written, so that B12 cannot become B6."""
    return Counter([*_measured(text), *numerals(text).elements()])


def _measured(text: str) -> list[tuple[float, float, str]]:
    return [found[:3] for found in quantities_in(in_figures(fold(_ONLY_ASKS.sub("", text))))]


def _in_order(text: str) -> list[tuple[float, float, str]]:
    """Amounts in one unit must keep their order, or two doses could change places."""
    return sorted(_measured(text), key=lambda amount: amount[2])


def numerals(text: str) -> Counter[str]:
    return Counter(map(fold, _NUMERAL.findall(in_figures(_NOT_COUNTING.sub("", text)))))


def negations(text: str) -> int:
    return len(negations_in(_ALL_BUT.sub("除了", text), NEGATIVE))


def drift(old: str, new: str, *, made_positive: bool = False) -> Rejection | None:
    """How `new` departs from `old`, if it does. Neither holds the key."""
    if len(new) > LONGEST:
        return Rejection("too_long", f"The wording runs over {LONGEST} characters.")
    if amounts(old) != amounts(new) or _in_order(old) != _in_order(new):
        return Rejection("changed_numbers", f"A number or unit changed: {new}")
    if bool(_RANK.search(old)) != bool(_RANK.search(new)):
        return Rejection("changed_sense", f"A superlative came or went: {new}")
    for *sides, _ in OPPOSITES.values():
        was, now = ({side for side in sides if re.search(side, text)} for text in (old, new))
        if was and now - was:
            return Rejection("changed_sense", f"A word was turned into its opposite: {new}")
    if negations(old) - made_positive != negations(new):
        return Rejection("changed_negation", f"A negation came or went: {new}")
    return None


def rewording_fault(
    old: str, key: str, new: Statement, given: str = "", *, made_positive: bool = False
) -> Rejection | None:
    """How the statement `new` changes the meaning, if it does.

    `old` is the original text around `key`. Words may also be taken from what is `given`, such as the case.
    """
    if new.key != key:
        return Rejection("changed_key", f"The key {key} became {new.key}")
    written = set(old + key)
    # Words beside a key can give it another unit or bound.
    if any(not written.issuperset(new.text[slice(*found.span)]) for found in quantities_in(new.text)):
        return Rejection("changed_numbers", f"A number or unit changed: {new.text}")
    fault = drift(old, frame_of(new), made_positive=made_positive) or statement_fault(new, old)
    return fault or changed_subject(old, frame_of(new), given)


def statement_fault(new: Statement, old: str = "") -> Rejection | None:
    if not identity(new.before + new.after) or not identity(new.key) or _NOT_A_STATEMENT.search(frame_of(new)):
        return Rejection("not_a_statement", f"It does not stand alone as a statement: {new.text}")
    return leak(old, frame_of(new), [new.key])


def leak(old: str, new: str, keys: Iterable[str]) -> Rejection | None:
    named = next((key for key in keys if identity(new).count(identity(key)) > identity(old).count(identity(key))), None)
    return None if named is None else Rejection("answer_leaked", f"The wording names {named}: {new}")


def faithful_question(old: str, question: str | None, keys: Iterable[str], given: str = "") -> str | None:
    """The question, if it asks what `old` says and names no answer."""
    asked = (question or "").strip().rstrip("？?")
    is_sound = (
        asked
        and not asked.endswith("吗")
        and not (drift(old, asked) or leak(old, asked, keys) or changed_subject(old, asked, given))
    )
    return f"{asked}？" if is_sound else None


def frame_of(statement: Statement) -> str:
    return f"{statement.before}…{statement.after}"


def trimmed_statement(before: str, key: str, after: str) -> Statement:
    return Statement(before=before.lstrip(), key=key.strip(), after=after.rstrip("。. \n"))


def with_key(statement: Statement, key: str) -> Statement:
    return statement.model_copy(update={"key": key})
