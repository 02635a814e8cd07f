"""Cleans the head and tail of a triple (its two ends), and says what makes one unfit for a statement."""

import re
from functools import lru_cache
from typing import NamedTuple

from caremi.inputs.rule_tables import rule_table
from caremi.language.characters import HAN, HAN_RANGE
from caremi.language.folding import simplify
from caremi.schemas.steps import Rejection

LONGEST = 24
_HAS_HAN = re.compile(HAN)


class Repair(NamedTuple):
    pattern: str
    written: str
    tidied: str


REPAIRS = {
    "markup": Repair("[\ufeff\u200b_*]", "_白念珠菌_阴道炎", "白念珠菌阴道炎"),
    "gloss": Repair(r"\s?[（(\[][A-Za-z][A-Za-z\d\s'’-]{1,40}[）)\]]", "胎儿生长受限（FGR）", "胎儿生长受限"),
    "stray_marks": Repair(r"^[\s、，,.。;；:：]+|[\s、，,.。;；:：（(]{1,9}$", "、乳房胀痛。", "乳房胀痛"),
    "spaces": Repair(rf"(?<=[{HAN_RANGE}、])\s+|\s(?=[{HAN_RANGE}、])", "维生素 K 缺乏", "维生素K缺乏"),
    "doubled_and": Repair("、(?=[及和与])", "吸烟、及饮酒", "吸烟及饮酒"),
    "and_so_on": Repair("(?<![中相均])等$", "奶癣等", "奶癣"),
    "reporting_verb": Repair(
        "^(?:患[儿者]|可?出现|可见|可闻及?|(?:大?部分|多数|[多常可伴])有|合并|发生)(?=..)", "出现皮疹", "皮疹"
    ),
}
_REPAIRS = [re.compile(repair.pattern) for repair in REPAIRS.values()]
# Textbooks shorten these after naming them once; a statement has to stand alone.
CLIPPED = {
    "甲亢": "甲状腺功能亢进症",
    "甲减": "甲状腺功能减退症",
    "甲低": "甲状腺功能减退症",
    "化脑": "化脓性脑膜炎",
    "结脑": "结核性脑膜炎",
    "再障": "再生障碍性贫血",
    "尿感": "尿路感染",
    "先心病": "先天性心脏病",
    "室上速": "室上性心动过速",
    "妊高征": "妊娠期高血压疾病",
    "内异症": "子宫内膜异位症",
}
# Only where one is the whole name, and only those with one meaning in medicine.
ABBREVIATED = {
    "NEC": "新生儿坏死性小肠结肠炎",
    "PPHN": "新生儿持续性肺动脉高压",
    "NRDS": "新生儿呼吸窘迫综合征",
    "HIE": "新生儿缺氧缺血性脑病",
    "SIDS": "婴儿猝死综合征",
    "PCOS": "多囊卵巢综合征",
    "GERD": "胃食管反流病",
}
# OCR errors in graphs made from scanned books. `searchable` would fix them, but also changes correct words.
_MISREAD = {"査": "查", "黄疽": "黄疸", "紫癫": "紫癜", "分挽": "分娩"}
_CLIPPED = re.compile(f"(?:{'|'.join(CLIPPED)})$")
_QUALIFIERS = re.compile(
    "^(?:新生儿|早产儿|婴幼儿|婴儿|小儿|儿童|成人|先天性|原发性|急性|慢性|转移性|未足月|完全性|单纯性|重度|轻度|重型){1,3}(?=...)(?!心脏病$)"
)
_DOSING = re.compile(
    "^(?:使用|应用|服用|给予|口服|注射用|静脉注射|静脉滴注|肌内注射)(?!避孕药|补液)|(?:单药)?(?:治疗|疗法)$"
    "|(?<=..)(?:分散|缓释|肠溶|咀嚼|软)?(?:片|胶囊|颗粒|注射液|口服液)$"
)


class Fault(NamedTuple):
    reason: str
    pattern: str
    says: str
    example: str


_MODIFIERS = (
    "急性 慢性 良性 恶性 先天性 后天性 原发性 继发性 获得性 遗传性 特发性 复发性 转移性 全身性 全身 局部 局限性 "
    "感染性 严重 轻度 中度 重度 早期 晚期 明显 一般 常规 相关 各种 多种 儿童 小儿 婴儿 新生儿 成人 临床 实验室 "
    "影像学 辅助 外科 内科 对症 支持 综合 保守 联合 替代 环境 遗传 分娩 产科 母体 功能 代谢 的"
)
_GENERIC_NOUNS = (
    "疾病 病 病变 肿瘤 癌症 炎症 感染 出血 损伤 损害 畸形 中毒 缺乏 缺陷 障碍 异常 改变 狭窄 梗阻 穿孔 并发症 症状 "
    "体征 表现 不适 疼痛 肿胀 息肉 血管 内脏 缺血 坏死 干燥 死亡 体检 检查 检测 筛查 治疗 疗法 手术 切除 药物 药 制剂 "
    "细菌 病毒 病原体 微生物 患者 人群 暴露 接触 病史 史"
)
_GENERIC = "|".join(f"{_MODIFIERS} {_GENERIC_NOUNS}".split())

FAULTS = rule_table(dict[str, Fault], "knowledge_graphs/terms.toml", "faults", HAN=HAN_RANGE, GENERIC=_GENERIC)
_FAULTS = [(re.compile(fault.pattern), fault) for fault in FAULTS.values()]
_MEASURED = re.compile(r"[≥≤＞＜%％℃]|\d\s?(?:mm|cm|ml|mg|kg|g|次|天|日|周|月|年|岁|小时(?!尿)|分钟|个)", re.IGNORECASE)


@lru_cache(maxsize=1 << 16)
def tidy(term: str) -> str:
    term = simplify(term)
    for misread, right in _MISREAD.items():
        term = term.replace(misread, right)
    for repair in _REPAIRS:
        term = repair.sub("", term)
    return ABBREVIATED.get(term) or _CLIPPED.sub(lambda clipped: CLIPPED[clipped[0]], term)


def broader_name_of(name: str) -> str:
    """新生儿败血症 → 败血症: the broader name, under which a textbook often treats it."""
    return _QUALIFIERS.sub("", name)


def without_dosing(term: str) -> str:
    """口服铁剂治疗 → 铁剂; 阿奇霉素分散片 → 阿奇霉素."""
    return _DOSING.sub("", term)


def is_chinese(term: str) -> bool:
    return bool(_HAS_HAN.search(term))


def is_measured(term: str) -> bool:
    return bool(_MEASURED.search(term))


@lru_cache(maxsize=1 << 16)
def fault_of(term: str) -> Rejection | None:
    if not term:
        return Rejection("damaged_end", "One end of the triple is empty.")
    if len(term) > LONGEST and is_chinese(term):
        return Rejection("damaged_end", f"“{term[:LONGEST]}…” is too long to be a name.")
    found = (Rejection(fault.reason, f"“{term}” {fault.says}.") for pattern, fault in _FAULTS if pattern.search(term))
    return next(found, None)
