"""Finds unusable options, and picks the distractors that are safe to present as false."""

import math
import re

from caremi.language.characters import HAN
from caremi.language.comparison import edges, overlap, ratio
from caremi.language.folding import identity
from caremi.language.negation import PREFIXES
from caremi.language.quantities import Quantity, is_amount, quantities_in, without_quantities
from caremi.language.synonyms import are_synonyms, rewordings, usual_names
from caremi.schemas.base import content_id

_ABOUT_OTHERS = re.compile(
    r"^(?:以上|上述|前述)|^(?:以下|下列)[均都全]|^[二两三四]者|^[二两三四]种[^，]{0,6}[均都][有是可]$|^[均都全皆](?:不?[是对可有能]|不?正确|错|非|无|包括)+$|^全部$|^无$"
    r"|^[A-E](?:[+＋、和及与，][A-E])+$|[A-E]项|^[①-⑩][①-⑩+＋、，]*$|[经按](?:上述|以上)"
)
_DAMAGE = {
    "a dose without a unit": r"(?<![\d×^.])(?:\d+\.)?\d+ ?[/／][（(]?(?:kg|千克|公斤)",
    "g read as 9": r"重[^\d，]{0,3}(?:\d{3,4}[～~])?\d{4}9(?![\d.]| ?[a-z克])",
    "a range without its start": r"(?:^|(?<=[白量度为是]))[～~]\d",
    "a spreadsheet's number format": r"\dE[+-]\d|^0\d:0\d",
    "a temperature without its point": r"体温[^\d，。]{0,3}[34]\d\d ?℃",
    "a cell count with the wrong power": r"脑脊液[^。血]{0,20}\d{3} ?×10⁹",
    "a red cell count with the wrong power": r"(?:(?<!织)红细胞|RBC)[^\d，。]{0,3}\d\.\d+ ?×10⁹",
    "an electrolyte without its point": r"血清?(?:钙|钾|Ca|K)[^\d，。]{0,3}[1-9]\d+ ?mmol",
    "a lost character": r"[\ufffd□■]|[\ue001-\uf8ff]",
    "markup": r"</?[A-Za-z]{1,6}[ />]|&[a-z]{2,6};|\\[a-z]{3,}",
    "options run together": rf"[\s，。][B-E][.．、](?={HAN})(?<!维生素..)",
}
_DAMAGED = re.compile("|".join(f"({pattern})" for pattern in _DAMAGE.values()))

_PADDING = re.compile(r"^(?:立即|即刻|给予|应用|使用|进行|行|做|用)+|(?:治疗|检查|测定|疗法|术)$|[\s、，,（）()“”的性]")
# Seldom the best step, and hardly ever a wrong one.
_ALWAYS_DEFENSIBLE = re.compile(
    "吸氧|给氧|休息|[严密][密切]观察|对症|支持|补液|输液|[血尿]常规|监[测护]|随访|复查|保暖|营养支持|加强营养"
    "|病史|体格检查|镇静|多饮水|B超|超声"
)
_ADVICE = re.compile("处理|处置|治疗|措施|检查|应|宜|需")
_EXCLUSIVE = re.compile("最|首|主要|唯一|关键|根本|确诊")
_DEFINING = re.compile("是指|指$|标准|指标|定义")
_STEP_MARK = re.compile("[、，+＋→—]")
_COMPOUND = re.compile(rf"{HAN}(?:[+＋]|合并|伴){HAN}")
_PREDICATE = re.compile("可[能以使]|[不无]需|不[必宜能会]|应[该当]|[使能是为]")
GAPS = (1.1, 1.3, 1.6)  # ratios between two amounts; the nearer they are, the likelier that some textbook agrees


def is_about_others(option: str) -> bool:
    return bool(_ABOUT_OTHERS.search(option))


def is_reordering(key: str, option: str) -> bool:
    """Whether the two list the same three or more steps."""
    steps = _STEP_MARK.split(key)
    return len(steps) > 2 and sorted(steps) == sorted(_STEP_MARK.split(option))


def damage_in(text: str) -> str | None:
    if found := _DAMAGED.search(text):
        return list(_DAMAGE)[(found.lastindex or 1) - 1]
    if text.count("（") + text.count("(") != text.count("）") + text.count(")"):
        return "an unclosed bracket"
    return None


def sound_distractors(ask: str, key: str, distractors: list[str]) -> list[str]:
    """Those that are wrong even when asked about alone, safest first. Each is judged without regard to the others."""
    key_core, key_amounts, key_is_amount = _core(key), quantities_in(key), is_amount(key)
    ranked = []
    for option in distractors:
        if _is_renamed(key, option):
            continue
        core, amounts = _core(option), quantities_in(option)
        if key_is_amount and not amounts and not re.search("等|半|[一二两三四五六七八九十]|出生", option):
            continue
        if key_is_amount and len(amounts) > 1 and any(overlap(key_amounts[0], amount) for amount in amounts):
            continue
        if amounts and key_amounts and _same_measure(key, option):
            pairs = list(zip(key_amounts, amounts, strict=False))
            gap = max(_gap(*pair, defining=bool(_DEFINING.search(ask))) for pair in pairs)
            if gap <= 1 or (gap <= GAPS[0] and _is_approximate(ask, key_amounts[0])):
                continue
            risk = sum(gap < step for step in GAPS)
        elif _within(core, key_core) or _within(key_core, core):
            continue
        else:
            # A sibling of the key (部分性 for 完全性前置胎盘) is the likeliest to fit the case too.
            likeness = len(set(core) & set(key_core)) / max(min(len(set(core)), len(set(key_core))), 1)
            risk = (
                (bool(amounts) != bool(key_amounts)) + (likeness > 0.5) + (likeness > 0.8) + 2 * core.startswith("非")
            )
        if key_is_amount and not is_amount(option):
            risk += len(GAPS)  # words around the amount seldom fit the sentence
        if key.count("、") > 1 and not _STEP_MARK.search(option):
            risk += len(GAPS)  # beside a list, a single entry is a part of the answer or of another kind
        if bool(_COMPOUND.search(option)) > bool(_COMPOUND.search(key)):
            risk += 1  # one of its parts may well be right
        if bool(_PREDICATE.match(option)) != bool(_PREDICATE.match(key)):
            risk += 1  # the stem was worded for the key's part of speech
        if _ALWAYS_DEFENSIBLE.search(option) and _ADVICE.search(ask):
            if not _EXCLUSIVE.search(ask):
                continue
            risk += 1
        ranked.append((risk, content_id(key_core, core), option))
    return [option for _, _, option in sorted(ranked)]


def _is_approximate(ask: str, amount: Quantity) -> bool:
    """Textbooks differ by a tenth on averages and needs, but not on dates and definitions."""
    return amount.unit != "day" and bool(re.search("约|平均|需", ask))


def _is_renamed(key: str, option: str) -> bool:
    """Whether one is the other under another name, perhaps with words added: 杜冷丁 and 肌注哌替啶."""
    if are_synonyms(key, option) or are_synonyms(_core(key), _core(option)):
        return True
    return any(
        _core(name) in _core(identity(whole)) and len(name) > 2 and not name.isascii() and not _is_denied(name, whole)
        for part, whole in ((key, option), (option, key))
        for name in rewordings(part) - {identity(part)}
    )


def _is_denied(name: str, text: str) -> bool:
    return bool(re.search(f"[{PREFIXES}抗]{re.escape(name)}", text))


def _core(option: str) -> str:
    usual = usual_names("overlap").rename(option.lower().replace("＋", "+"))
    return _PADDING.sub("", usual) or usual


def _same_measure(key: str, option: str) -> bool:
    first, second = _core(without_quantities(key)), _core(without_quantities(option))
    return not first or not second or _within(first, second) or _within(second, first)


def _within(part: str, whole: str) -> bool:
    """Whether `whole` is `part` with words added, as a narrower term or a longer plan is. Opposites are not."""
    if part != whole and ((part.isascii() and len(part) <= 3) or re.sub(f"[{PREFIXES}]", "", whole, count=1) == part):
        return part.isascii() and part in re.split(r"[^a-z0-9]+", whole)
    remaining = iter(whole)
    return all(character in remaining for character in part)


def _gap(first: Quantity, second: Quantity, defining: bool) -> float:
    """The ratio between two amounts at their nearest: 1 where they overlap or meet."""
    if defining and math.inf in (first.high, -first.low) and math.inf in (second.high, -second.low):
        # As definitions, ＜110 and ＜90 contradict each other, although the ranges overlap.
        first, second = _threshold(first), _threshold(second)
    return ratio(first, second)


def _threshold(amount: Quantity) -> Quantity:
    (edge,) = edges(amount)
    return amount._replace(low=edge, high=edge)
