"""Tells a term that a case is about from one that it mentions in passing."""

import re
from typing import Literal, NamedTuple

from caremi.language.clauses import clause_after, clause_before
from caremi.language.negation import denial_before
from caremi.topics.search import Hit


class PassingRule(NamedTuple):
    name: str
    side: Literal["before", "after"]  # of the term, within its clause
    pattern: re.Pattern[str]
    example: str


PASSING_RULES = (
    PassingRule("not yet", "before", re.compile("未$"), "尚未停经"),
    PassingRule("past", "before", re.compile(r"既往|曾(?!经?于?\d+[天日周])|年前"), "八年前切除子宫"),
    PassingRule("vaccinated", "before", re.compile("[已未曾]经?接?种过?$|(?:接?种过|按时接种)$"), "已接种百白破"),
    PassingRule("of a relative", "before", re.compile("母亲|其母|姐姐|妹妹|家族"), "姐姐患卵巢癌"),
    PassingRule(
        "late in a list", "before", re.compile("(?:症见|出现)(?:[^、]+、){4}"), "症见心悸、失眠、头晕、乏力、停经"
    ),
    PassingRule("history", "after", re.compile(r"^.{0,5}史|^.{0,5}后\d+余?年"), "有剖宫产手术史"),
    PassingRule(
        "normal",
        "after",
        re.compile(r"^.{0,6}(?:(?<!不)(?:正常|规[律则])|(?:未见|无)(?:明显)?异常|阴性|\(-\))"),
        "子宫及双侧附件未见异常",
    ),
)
# The short clauses that introduce a patient, then the first full one.
_CHIEF_COMPLAINT = re.compile("(?:(?:[^,。]{0,5}|[^,。]{0,6}岁[^,。]{0,4})[,。])*+[^,。]*")

# Statistics, study design and animal studies borrow their examples from every field.
_METHODS = re.compile(
    "抽样|随机抽|样本(?:含?量|均|率)|标准差|标准误|均数|中位数|变异系数|[可置]信区间|参考值范围|[tuzf]检验|[χx]2检验|卡方|秩和|方差|假设检验|统计"
    "|相关系数|回归[分方系]|直方图|直条图|线图|构成比|相对比|病例对照|队列|现况[研调]|相对危险度|比值比|归因危险|偏倚|灵敏度|特异度|假[阳阴]性率"
    "|[研调][究查](?:方法|属于|类型|设计)|资料(?:类型|属于)|对照组|随机分"
    "|预测值|似然比|寿命表|生态学研究|频率指标|分析方法|母畜|雌性动物|心理(?:评估|测[验量]|学研究)的?(?:方法|原则)"
)
# Dentistry and orthopaedics, whose patients are sometimes pregnant.
_OTHER_FIELD = re.compile("龈|龋|牙[周髓体列]|恒牙|氟牙|义齿|[颈胸腰]椎|椎间|半月板|股骨[颈头]|肩周")
# Trade, torts, drug making and the hazards of any operation, for which a woman's disease serves as well as another.
_ANY_PATIENT = re.compile(
    "消费者|侵权责任|医疗事故|知情同意权|炮制|辅料|溶散|崩解|饮片|冬眠合剂|输血(?:不良)?反应|下肢(?:深静脉|超声|静脉)|深静脉血栓"
)


def in_passing(text: str, hit: Hit) -> bool:
    if denial_before(text, hit.start, ["absence"], reach=6):
        return True
    sides = {"before": clause_before(text, hit.start), "after": clause_after(text, hit.end)}
    return any(rule.pattern.search(sides[rule.side]) for rule in PASSING_RULES)


def in_chief_complaint(text: str, hit: Hit) -> bool:
    return _CHIEF_COMPLAINT.fullmatch(text, 0, hit.start) is not None


def is_of_another_field(stem: str, key: str) -> bool:
    """Whether a dental or orthopaedic item leaves pregnancy out of its question."""
    asked = stem.rstrip("。()? ").rpartition("。")[2]
    return bool(_OTHER_FIELD.search(f"{stem} {key}")) and not re.search("妊娠|孕|分娩|产[妇后程]|胎儿", asked + key)


def is_of_any_patient(stem: str, key: str) -> bool:
    return _ANY_PATIENT.search(f"{stem} {key}") is not None


def is_about_methods(text: str) -> bool:
    return _METHODS.search(text) is not None
