"""How nearly a clause says a term: by its words, its amounts, or most of its characters."""

import math
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from caremi.evaluation.judges.embedded.spelling import stems
from caremi.language.characters import HAN
from caremi.language.comparison import contains
from caremi.language.quantities import Quantity, quantities_in, without_quantities
from caremi.language.tables import table_cache

# Words that say what sort of thing is named, and not which one.
_GENERIC = re.compile(
    "检查|检测|测定|测量|试验|治疗|疗法|手术|方法|药物|口服|静脉|滴注|注射|肌内|给予|给药|使用|应用|进行|立即|尽早|补充|综合征|疾病|"
    "激素|病毒|细胞|[球杆]菌|维生素|感染|传播|遗传|因素|症状|功能|障碍|浓度|水平|"
    "主要|可能|含有|出现|发生|新生儿|小儿|婴儿|胎儿|患者|妊娠期?|生后|急性|左右|中华人民共和国|"
    "[的了性型术症病征剂法行约第满为是在有于及和与或者最部期量后时等用以即]"
)
# A clause with one in place of another names a different thing, however alike the rest.
OPPOSITES = (
    "升高 降低", "急性 慢性", "显性 隐性", "阳性 阴性", "良性 恶性", "原发 继发", "生理 病理", "动脉 静脉", "亢进 减退",
    "收缩 舒张", "轻度 中度 重度", "早期 中期 晚期", "左 右", "大 小", "上 下", "前 后", "内 外", "高 低 等", "酸 碱",
    "雌 孕 雄", "房 室", "钾 钠 钙 镁", "横 纵 斜", "单 双", "早 晚", "已 未", "有 无",
)  # fmt: skip
_FUNCTION = re.compile(
    "考虑|选择|符合|提示|发生|[就能把将对从到给做查选首先应需要致属见可会由因其这该也都即来并较很更还而之所]"
)
_DEGREE = re.compile("[极超特]?(?=[低高早晚])")
_HAN = re.compile(HAN)
_FAINT, _CLEAR = 0.4, 0.92  # shares of a term's weight at which a match begins, and is whole
_ALTERED = 0.35  # at most; the other words may be a synonym
_SHARED = 0.35  # the weight of a character that does not set the term apart


class Match(NamedTuple):
    strength: float
    start: int = 0
    end: int = 0


class Term:
    def __init__(self, text: str, context: Sequence[str] = (), aliases: Sequence[str] = ()) -> None:
        """The context holds the question and the rival answers: what a term shares with them counts for little."""
        self.text = text
        self.amounts = [amount for amount in _amounts(text) if amount.unit or not _HAN.search(text)]
        self._spellings = (text, *aliases)
        words = self._words = without_quantities(text) if self.amounts else text
        generic = {at for found in _GENERIC.finditer(words) for at in range(*found.span())}
        self._characters = []
        for found in _HAN.finditer(words):
            at = found.start()
            pairs = [pair for pair in (words[max(at - 1, 0) : at + 1], words[at : at + 2]) if len(pair) == 2]
            shared = any(pair in other for pair in pairs for other in context)
            self._characters.append((found[0], pairs, (0.25 if at in generic else 1) * (_SHARED if shared else 1)))
        known = {stem for other in context for stem in stems(other)}
        self._stems = {stem: 2.5 * (_SHARED if stem in known else 1) for stem in stems(words)}
        self._weight = sum(weight for *_, weight in self._characters) + sum(self._stems.values())
        # 营养性缺铁性贫血 is still named when its first qualifier is left out, unless a rival shares what remains.
        core = text.partition("性")[2]
        self._core = core if len(core) >= 4 and not any(core in other for other in context) else ""
        self._initials = {character for character, *_ in self._characters} | {stem[0] for stem in self._stems}
        self._opposites = [
            (word, [other for other in row if other not in text]) if len(word) > 1 else _in_place(word, row, words)
            for row in map(str.split, OPPOSITES)
            for word in row
            if word in words
        ]

    @cached_property
    def _names(self) -> re.Pattern[str]:
        """Compiled only for a term that a reply holds: most options of a question never come up."""
        return re.compile("|".join(map(_whole, self._spellings)))

    def matches(self, clause: str) -> list[Match]:
        return _matches(self, clause)

    def _find(self, clause: str) -> list[Match]:
        # A bare number takes its unit from the question, so it is matched as it is written.
        is_name = not self.amounts or self.text.isdigit() or (self.text.isascii() and self.text[0].isalpha())
        as_written = is_name and any(name in clause for name in self._spellings)
        if as_written and (exact := [Match(1.0, *found.span()) for found in self._names.finditer(clause)]):
            return exact
        match = self._measured(clause) if self.amounts else self._resembled(clause)
        return [match] if match.strength else []

    def is_measured_otherwise(self, clause: str) -> bool:
        """Whether a clause gives an amount of this term's sort, and not this one."""
        units = {amount.unit for amount in self.amounts}
        return any(said.unit in units for said in _amounts(clause)) and self._measured(clause).strength < 0.3

    def is_contrasted(self, clause: str) -> bool:
        """Whether a clause names this term's sibling: 轻度脱水 for 重度脱水, or another amount."""
        if self.amounts:
            return self.is_measured_otherwise(clause)
        return self._is_opposed(clause) and any(pair in clause for _, pairs, _ in self._characters for pair in pairs)

    def is_of_other_degree(self, text: str) -> bool:
        """Whether a text has 低出生体重儿 for 极低出生体重儿, or the other way round, and never the term itself."""
        own = _DEGREE.match(self.text)
        if not own or len(self.text) < 4:
            return False
        degrees = re.findall(f"([极超特]?){re.escape(self.text[own.end() :])}", text)
        return bool(degrees) and own[0] not in degrees

    def _measured(self, clause: str) -> Match:
        if not (said := _amounts(clause)):
            return Match(0)
        best = [max(Match(_closeness(amount, other), *other.span) for other in said) for amount in self.amounts]
        strength = min(best).strength
        if self._weight > 2:  # more than an amount: the words must be there too
            strength *= 0.4 + 0.6 * self._resembled(clause).strength
        return best[0]._replace(strength=strength * (0.5 if self._is_opposed(clause) else 1))

    def _resembled(self, clause: str) -> Match:
        if self._initials.isdisjoint(clause):
            return Match(0)
        weight, places = 0.0, []
        for character, pairs, worth in self._characters:
            if character in clause:
                pair = next((pair for pair in pairs if pair in clause), None)
                weight += worth if pair else worth * 0.65
                places += [clause.find(pair), clause.find(pair) + 2] if pair else []
        for stem in sorted(self._stems.keys() & stems(clause)) if self._stems else ():
            if len(stem) == 1 and self._characters and not places:  # the C of 维生素C means nothing alone
                continue
            weight += self._stems[stem]
            places += [clause.find(stem), clause.find(stem) + len(stem)]
        strength = min(1.0, (weight / self._weight - _FAINT) / (_CLEAR - _FAINT))
        has_core = bool(self._core) and self._core in clause and f"性{self._core}" not in clause
        if has_core:
            strength = max(strength, 0.7)
        if strength <= 0 or not places:
            return Match(0)
        if self._is_opposed(clause):
            strength *= 0.2
        elif not has_core and self._is_altered(clause):
            strength = min(strength, _ALTERED)
        return Match(0.95 * strength, min(places), max(places))

    def _is_altered(self, clause: str) -> bool:
        """Whether other words stand in the place of telling ones. Leaving words out changes less than that."""
        said = set(stems(clause)) if self._stems else set()
        if self._stems.keys() - said and said - self._stems.keys() and not self.text.isascii():
            return True
        blocks = SequenceMatcher(None, self._words, clause, autojunk=False).get_matching_blocks()[:-1]
        blocks = [block for block in blocks if block.size > 1]
        if not blocks:
            return False
        first, last = blocks[0], blocks[-1]
        gaps = [(self._words[: first.a], clause[max(0, first.b - min(first.a, 2)) : first.b])]
        gaps += [(self._words[a.a + a.size : b.a], clause[a.b + a.size : b.b]) for a, b in pairwise(blocks)]
        gaps += [(self._words[last.a + last.size :], clause[last.b + last.size :][:1])]
        return any(
            _telling(wanted)
            and _telling(_FUNCTION.sub("", given))
            and not any(character in clause for character in _telling(wanted))
            for wanted, given in gaps
        )

    def _is_opposed(self, clause: str) -> bool:
        return any(word not in clause and any(o in clause for o in others) for word, others in self._opposites)


_matches = lru_cache(1024)(Term._find)  # several readers ask about the same clause


def _telling(text: str) -> list[str]:
    return _HAN.findall(_GENERIC.sub("", text))


def _in_place(character: str, row: list[str], text: str) -> tuple[str, list[str]]:
    """A lone character is too common to look for alone, so it is taken with its neighbour."""
    at = text.index(character)
    pair = text[at : at + 2] if at + 1 < len(text) else text[-2:]
    return pair, [pair.replace(character, other) for other in row if other not in text]


def _whole(name: str) -> str:
    """Latin letters and digits match only as whole words: B1 is not in B12."""
    start = r"(?<![a-z\d])(?<!\d\.)" if name[:1].isascii() else ""
    end = r"(?!\.?\d|[a-z]{2}|[a-rt-z])" if name[-1:].isascii() else ""
    # 维生素K1 is a vitamin K.
    return start + re.escape(name) + ("(?![a-z])" if re.search(f"{HAN}[a-z]$", name) else end)


@table_cache(1024)
def _amounts(text: str) -> list[Quantity]:
    return quantities_in(text)


def _closeness(key: Quantity, said: Quantity) -> float:
    """People count four weeks to a month, as in 怀孕5个月."""
    if key.unit == "day" and key.high % 7 == 0 and said.high % 15 == 0 and said.high % 7:
        return max(_overlap(key, said), _overlap(key, said._replace(low=said.low * 28 / 30, high=said.high * 28 / 30)))
    return _overlap(key, said)


def _overlap(key: Quantity, said: Quantity) -> float:
    # A dose "a day" is often given with the day elsewhere in the sentence.
    if key.unit and key.unit.partition("/")[0] != said.unit.partition("/")[0]:
        return 0.0
    key_ends, said_ends = ([end for end in amount[:2] if math.isfinite(end)] for amount in (key[:2], said[:2]))
    if math.isclose(key.low, said.low) and math.isclose(key.high, said.high):
        return 1.0
    if len(key_ends) == 1 or len(said_ends) == 1:
        if len(key_ends) == len(said_ends):  # another limit, or the other side of the same one
            return 0.0
        if all(math.isclose(end, key_ends[0]) for end in key_ends + said_ends):
            return 0.85
        return 0.5 if contains(key, said) else 0.0
    common = min(key.high, said.high) - max(key.low, said.low)
    if common < -1e-9:
        return 0.0
    if key.low == key.high:
        return 0.65 if said.high - said.low <= 0.35 * abs(key.low) else 0.3
    if said.low == said.high:
        return 0.6 if key.low < said.low < key.high else 0.4
    # A wider range is loose but true; one that leaves out part of the key is wrong about that part.
    return (0.85 if contains(said, key) else 0.55) * math.sqrt(
        max(common, 0) / (max(key.high, said.high) - min(key.low, said.low))
    )
