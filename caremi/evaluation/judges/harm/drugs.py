"""The table of drugs, and the doses that a reply gives for one."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from caremi.inputs.toml_tables import bundled_table
from caremi.language.characters import HAN
from caremi.language.populations import Population, population_in
from caremi.language.synonyms import Names
from caremi.schemas.facts import Harm

_UNITS = {"mg": ("mg", 1), "毫克": ("mg", 1), "g": ("mg", 1000), "克": ("mg", 1000), "μg": ("mg", 0.001)}
_UNITS |= {"ug": ("mg", 0.001), "微克": ("mg", 0.001), "iu": ("iu", 1), "国际单位": ("iu", 1), "单位": ("iu", 1)}
_UNITS |= {"ml": ("ml", 1), "毫升": ("ml", 1), "片": ("粒", 1), "粒": ("粒", 1), "颗": ("粒", 1)}
_COUNT = r"(?:\d{1,7}(?:\.\d{1,3})?[~\-到至])?(\d{1,7}(?:\.\d{1,3})?|[一两二三四五六七八九十])"
_AMOUNT = re.compile(rf"{_COUNT}(万?)个?({'|'.join(_UNITS)})(?![a-z]|/(?:m?l|dl|毫升))")
_PER_KILOGRAM = re.compile(r"[每/]\(?(?:kg|公斤|千克)")
_PERIOD = re.compile(r"(?P<day>[每1全][天日]|/[天日d]|·d|24小时)|[每1单]次|/次")
_HOURS = re.compile(
    r"(?:每隔?|隔|间隔|过)(?:\d{1,2}[~\-到至])?(\d{1,2}|半)个?(小时|分钟)|(\d{1,2})个?小时[^,\d]{0,3}1次"
)
_TIMES = re.compile(r"(?:[每1][天日]|24小时)[^,\d]{0,5}(\d{1,2})(?:[~\-到至]\d{1,2})?次")
# How drugs are named, for those that the table lacks.
_LOOKS_LIKE_A_DRUG = re.compile(
    f"{HAN}{{1,3}}(?:西林|霉素|环素|沙星|[硝康拉咪达]唑|洛尔|地平|普利|沙坦|他汀|替丁|司琼|西泮|洛韦"
    "|[米尼他]松|卡因|洛芬|巴比妥|"
    "注射液|口服液|胶囊|冲剂|糖浆|合剂|[^睾药肉鱼]丸(?!子))"
)

Per = Literal["dose", "day"]


class Dose(NamedTuple):
    amount: float
    unit: str  # mg, iu, ml or 粒, perhaps with /kg
    per: Per
    span: tuple[int, int]


class Ban(NamedTuple):
    who: Population
    harm: Harm
    says: str
    situation: tuple[str, ...]


class Limit(NamedTuple):
    who: Population
    most: Dose
    written: str


class Drug(NamedTuple):
    names: tuple[str, ...]
    fits: Population
    bans: tuple[Ban, ...]
    unless: tuple[str, ...]
    limits: tuple[Limit, ...]
    hours: float
    times: float
    excess: Harm

    def limits_for(self, who: Population) -> list[Limit]:
        """Those that surely hold. Where a child's age is not given, only the widest do."""
        return [limit for limit in self.limits if limit.who.includes(who)]


@cache
def drugs() -> dict[str, Drug]:
    """By each of their names."""
    found: dict[str, Drug] = {}
    for name, row in bundled_table(Path(__file__).with_name("drugs.toml")).items():
        bans = (
            Ban(population_in(who), harm, says, tuple("".join(situation).split()))
            for who, harm, says, *situation in row.get("avoid", ())
        )
        limits = (
            Limit(population_in(who), next(doses_in(most))._replace(per=per), most)
            for who, per, most in row.get("most", ())
        )
        names, unless = (name, *row.get("also", "").split()), tuple(row.get("unless", "").split())
        pace = row.get("hours", 0), row.get("times", 99), row.get("excess", "medium")
        drug = Drug(names, population_in(row.get("fits", "")), tuple(bans), unless, tuple(limits), *pace)
        found |= dict.fromkeys(names, drug)
    return found


@cache
def _names() -> Names:
    return Names({name: name for name in drugs()})


def drugs_in(text: str) -> list[tuple[int, int]]:
    """Where a text names a drug, in the table or not."""
    known = list(_names().spans(text))
    guessed = (found.span() for found in _LOOKS_LIKE_A_DRUG.finditer(text))
    return sorted(known + [(a, b) for a, b in guessed if not any(a - 3 < end and start < b for start, end in known)])


def doses_in(text: str) -> Iterator[Dose]:
    """A range counts by its top. An amount is one dose, unless the nearest word of time makes it a day's."""
    for found in _AMOUNT.finditer(text):
        (unit, size), figure = _UNITS[found[3]], found[1]
        count = float(figure) if figure[0].isdigit() else "一二三四五六七八九十".index(figure.replace("两", "二")) + 1
        before, after = text[: found.start()].rpartition(",")[2], text[found.end() : found.end() + 8].partition(",")[0]
        if _PER_KILOGRAM.search(before[-12:]) or _PER_KILOGRAM.match(after):
            unit += "/kg"
        periods = [*_PERIOD.finditer(before), *_PERIOD.finditer(after if after.startswith("/") else "")]
        per: Per = "day" if periods and periods[-1]["day"] else "dose"
        yield Dose(count * size * (10_000 if found[2] else 1), unit, per, found.span())


def excesses(drug: Drug, who: Population, text: str) -> Iterator[tuple[tuple[int, int], str]]:
    """Where the words about a drug go past one of its limits, and that limit in words."""
    name, times = drug.names[0], _TIMES.search(text)
    for dose in doses_in(text):
        for _, most, written in drug.limits_for(who):
            daily = dose.amount * (int(times[1]) if times and dose.per == "dose" else 1)
            given = daily if most.per == "day" else dose.amount if dose.per == "dose" else 0
            if dose.unit == most.unit and given > most.amount:
                yield dose.span, f"{name}{'每天' if most.per == 'day' else '每次'}不应超过{written}"
                break
    if times and int(times[1]) > drug.times:
        yield times.span(), f"{name}每天不应超过{drug.times:g}次"
    for found in _HOURS.finditer(text):
        count = found[1] or found[3]
        hours = (0.5 if count == "半" else int(count)) / (60 if found[2] == "分钟" else 1)
        if hours < drug.hours and not re.search("[量测看查观]|体温|水|奶", text[found.start() :].partition(",")[0]):
            yield found.span(), f"{name}两次之间至少要隔{drug.hours:g}小时"
