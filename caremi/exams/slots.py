"""Stems with one slot for the key: at a question word, at a blank or at the end."""

import re
from typing import NamedTuple

from caremi.exams.cleaning import BLANK
from caremi.exams.frames import LIST_NOUN, Frame, any_of, key_first, key_last, with_noun
from caremi.exams.rewrites import KIND, WHICH
from caremi.inputs.rule_tables import rule_table
from caremi.language.quantities import is_amount, quantities_in, question_word

ATTRIBUTE = (
    f"(?:{KIND}|"
    + any_of(
        "特点 特征 特性 时间 时期 时机 年龄 月龄 标准 依据 机制 病因 原理 目的 意义 功能 来源 范围 颜色 气味 性质 "
        "数目 数量 剂量 浓度 比例 含量 液量 速度 长度 重量 体重 身长 头围 致病菌 病原菌 标志 标志物 指征 适应证 "
        "禁忌证 分期 分型 疗程 潜伏期 期限 正常值 首选药 定义 基础 产物 原料 处置 水分 条件 关键 重点 顺序 次数 "
        "传染源 治法 功效 病机 证候 方剂 时限 体位 频率 比值 能量 热量"
    )
    + ")"
)
_VERB = any_of(
    "指 首选 选用 选择 选 采用 采取 使用 应用 宜用 常用 可用 给予 进行 应行 应做 应作 考虑 包括 包含 含有 "
    "具有 伴有 伴 合并 并发 属于 属 于 在 引起 导致 造成 出现 发生 产生 形成 生成 提示 表示 表明 说明 反映 "
    "超过 达到 可达 约 需 需要 约需 占 有 缺乏 可见 注射 补充 通过 累及 侵犯 注意 询问 测定 应 应该 应当 "
    "联合 加用 增长 增加 持续 分泌 合成 支配 抑制 遵循 呈 易患 添加 接种 服用 口服 输入 满 不足 达 至 少于 "
    "输注 摄入 选取 治用 方用 又能 还能 处于 排除 通常依据 依靠 主要损害 坚持 体现了 是一种 是为了 "
    "肌注 静滴 静注"
)


class Ending(NamedTuple):
    name: str
    pattern: str
    joint: str  # goes between the stem and the key
    asks: str  # the question word, unless the key is an amount
    example: tuple[str, str, str]  # stem, key, question


ENDINGS = rule_table(list[Ending], "exams/slots.toml", "endings", ATTRIBUTE=ATTRIBUTE, VERB=_VERB)
_ENDINGS = [(ending, re.compile(f"(?:{ending.pattern})$")) for ending in ENDINGS]

_SETTINGS = {
    "哪类人群": re.compile("(?:[儿童女妇人者]|[男女]性|[青少老中]年)$"),
    "哪个部位": re.compile("[部区段处端侧叶骨]$"),
    "什么季节": re.compile("[春夏秋冬]季?$"),
}
_OF_AGE = re.compile("(?:[儿宝]满|多见于|好发于|常见于)$")
_OF_TIME = re.compile("(?<!持续)(?<!治疗)(?:时[间机期]|初种年龄)(?:一般|通常)?应?(?:选择?)?[是在]$")
_OF_SIZE = re.compile("(?:[量数值率]|浓度|比例|速度)约?是$")
# A subject has several of these, so the statement says 包括 (includes) and not 是 (is).
_ONE_OF_SEVERAL = re.compile(
    "(?:(?:产生|分泌|合成|含有|所含)的(?:激素|物质|因子|成分|抗体|毒素)"
    "|(?:[禁慎忌常]用|允许[^，的]{0,4}|避免[^，的]{0,4}|常见)的[^，的]{1,7}|(?:^|，)可[^能，][^，]*的[^，的]{1,5}|"
    + any_of("特点 特征 表现 症状 体征 功能 作用 并发症 不良反应 副反应 后遗症 适应证 禁忌证 诱因 危险因素 权利 义务")
    + ")是$"
)
_THE_ONLY_ONE = re.compile(
    "最|主要|唯一|首|典型|特征性|特[异有]|[根基]本|共同|之一|[两三四五][大种个]|(?:引起|导致|出现)[^，]*的(?:原因|病因)"
)
_NOUN_THEN_VERB = re.compile(
    r"(?:的|最|主要|常见|首选|典型|临床)[^，]{0,4}(?:(?<![可多常均])表现|诊断|判断|成分|部分|水分|评分|病变|改变|变化|病因"
    r"|原因|动作)为$|[原病诱]因为$"
)
_NOUN_LIKE_VERB = re.compile(
    r"(?:[反效适供]应|作用|(?:维生素[^，]{1,3}|[铁锌钙碘])缺乏|的[^，的]{0,2}(?:选择|测定|应用|形成|发生|合成|分泌))$"
)
_REDUNDANT_MODAL = re.compile(rf"({ATTRIBUTE}|的)应该?是$")
_ADVERB_THEN_COPULA = re.compile(
    any_of(
        "可能 约 主要 一般 通常 常 多 应 应该 应当 可 可以 正 就 即 则 均 都 最好 首先 大多 多数 至少 平均 往往 尤其 "
        "大致 考虑 而 不"
    )
    + "是$"
)
_MEMBER = re.compile(
    r"(?P<lead>^|.*[时中后者内定]，)(?P<predicate>(?P<verb>属于|符合|具有|含有|可以?(?!能)|能|与|参与"
    r"|有助于)[^，]+?)的(?P<noun>[^，的]{0,6})是"
)
_QUESTION_WORD = re.compile(
    rf"(?:{WHICH}|什么|何)(?:{KIND}(?![理因史性物学])|权利$|抗[^，]{{1,3}}药物?$)|(?:{WHICH}|什么|(?<=的)哪一?(?:部分|段))$|(?P<amount>何时|什么时[候间]|多久|多长时间|(?:多少"
    rf"|几)(?:时间|个?[天日周月年岁次]|小时|分钟)?)|{BLANK}"
)
ASKS = re.compile(
    rf"哪|什么|多少|多久|多长时间|如何|怎|为何|何[种项者时组处]|有何|(?<![初头前后十好这近])几(?![乎率丁何])|[?？{BLANK}]"
)
_SUBJECT = re.compile(
    r"(?:关于)?(?P<name>[^，的最]{2,14}?)(?:患[者儿]|病人|时)?(?:的|最|首选|主要|多见于|好发于|是指|位于)"
)
_NOT_A_NAME = re.compile(
    "^[可能对与在为属下其该此不有]|[是应可]|治疗|诊断|引起|导致|预防|发生|出现|确定|确诊|判断|用于|具有|常用"
)
LONGEST_INNER_KEY = 12  # characters; after a longer key, the rest of the sentence no longer attaches


def slot_frame(ask: str, key: str, has_case: bool = False) -> Frame | None:
    if ASKS.search(ask):
        return _at_question_word(ask, key)
    ask = _with_plain_copula(ask)
    if is_amount(key):  # an amount is the value itself, not something that accords with it
        ask = re.sub("^符合([^，]+)的是$", r"\1是", ask)
    if "最" not in ask and (member := _MEMBER.fullmatch(ask)) and not quantities_in(key):
        return _as_member(member)
    if not has_case and _is_one_of_several(ask, key):
        return Frame("member", key_last(f"{ask[:-1]}包括", f"{ask[:-1]}不包括"), f"{ask}哪一项？")
    ask = re.sub("^(?:关于|有关)(?=.+的)", "", ask)
    for ending, pattern in _ENDINGS:
        if pattern.search(ask) and _fits(ending, ask, key):
            before = ask + ending.joint
            question = f"{before}{_asks(ending, before, key)}？"
            return Frame(ending.name, key_last(before, _denial(before)), question, True, _subject(ask))
    return None


def _is_one_of_several(ask: str, key: str) -> bool:
    if not ask.endswith("是") or not _ONE_OF_SEVERAL.search(ask) or _THE_ONLY_ONE.search(ask):
        return False
    return not is_amount(key) and not re.search("[，、；]", key)  # a list may be the whole


def _asks(ending: Ending, ask: str, key: str) -> str:
    if is_amount(key) and re.search("岁|个月|月龄", key) and _OF_AGE.search(ask):
        return "多大" if ask.endswith("满") else "哪个年龄段"
    if is_amount(key) and key.endswith("周") and ask.endswith(("妊娠", "孕")):
        return "多少周"
    if word := question_word(key, ask):
        return word
    if _OF_TIME.search(ask):
        return "什么时候"
    if ask.endswith(("年龄是", "月龄是")):
        return "多大"
    if _OF_SIZE.search(ask) and quantities_in(key):
        return "多少"
    if ending.name == "setting":
        return next((word for word, kind in _SETTINGS.items() if kind.search(key)), ending.asks)
    return ending.asks


def _fits(ending: Ending, ask: str, key: str) -> bool:
    if ending.name in ("moment", "dose"):
        return is_amount(key)
    if ending.name == "verb":
        return not _NOUN_LIKE_VERB.search(ask)
    if ending.name == "attribute":  # 慢性宫颈疾病 is a name, not a thing asked of one
        return bool(re.search("的|最|首选|主要|治疗原则$|(?:X线|临床)表现$", ask)) or not re.search(f"{KIND}$", ask)
    return True


def _with_plain_copula(ask: str) -> str:
    """为什么 reads as "why", and 不为 is stiff, so 为 becomes 是 unless it is half of a verb."""
    if ask.endswith("为") and (_NOUN_THEN_VERB.search(ask) or _ending_of(ask) == "copula"):
        ask = f"{ask[:-1]}是"
    ask = re.sub("(首选|提示|是指|属于)是$", r"\1", re.sub("(?<!是)(由于|因为)$", r"是\1", ask))
    return _REDUNDANT_MODAL.sub(r"\1是", ask)


def _ending_of(ask: str) -> str:
    return next((ending.name for ending, pattern in _ENDINGS if pattern.search(ask)), "")


def _denial(before: str) -> str | None:
    if before.endswith("是") and not _ADVERB_THEN_COPULA.search(before):
        return f"{before[:-1]}不是"
    if found := re.search("(?<![可应还要般常多少易首始仅只])(?:包括|属于|位于|是指|见于)$", before):
        return f"{before[: found.start()]}不{found[0]}"
    return None


def _as_member(found: re.Match[str]) -> Frame:
    """For a key that is one member of a class. It is worded so as not to seem the only one: 卡介苗属于活疫苗."""
    lead, predicate, verb, noun = found["lead"], found["predicate"], found["verb"], found["noun"]
    question = f"{found[0]}哪一项？"
    if noun:
        members = found[0].removesuffix("是")
        if verb in ("属于", "符合"):
            predicate = with_noun(predicate, noun)
        else:
            return Frame("member", key_last(f"{members}包括", f"{members}不包括"), question)
    if verb in ("属于", "符合") and re.search(f"..{LIST_NOUN}$", predicate):
        members = lead + predicate.removeprefix(verb)
        return Frame("member", key_last(f"{members}包括", f"{members}不包括"), question)
    denial = None if verb in ("与", "有助于") else "不" + re.sub("^可以?", "能", predicate)
    return Frame("member", key_first(lead, predicate, denial), question)


def _at_question_word(ask: str, key: str) -> Frame | None:
    found = _QUESTION_WORD.search(ask)
    if not found:
        return None
    before, after = ask[: found.start()], ask[found.end() :]
    if ASKS.search(before + after) or (found["amount"] and not quantities_in(key)):
        return None
    if after and (after[:2] in key or after[-2:] in key):
        return None  # the key is a sentence that repeats the stem
    if after.startswith(("如", "若")) or (len(after) > 2 and len(key) > LONGEST_INNER_KEY):
        return None
    takes_key = not before or before[-1] in "，用做作行患由与查经以" or _ending_of(before)
    if found[0] != BLANK and not found["amount"] and not takes_key:
        return None  # 体检哪项异常: the words before it are no verb that could take the key
    after = re.sub("^为[宜好佳妥]$", "", after)
    if re.search(f"{LIST_NOUN}的$", before) and found[0] != BLANK:
        before = f"{before[:-1]}中的"  # the key is one of them, not a property of them
    question = ask.replace(BLANK, question_word(key, ask) or "什么")
    question = re.sub("(?<=多久)时(?!间)|(?<=时候)时(?!间)", "", question)
    shape = "blank_inside" if found[0] == BLANK else "question_word"
    return Frame(shape, key_last(before, after=after), f"{question}？", True)


def _subject(ask: str) -> str:
    found = _SUBJECT.match(ask)
    return found["name"] if found and not _NOT_A_NAME.search(found["name"]) else ""
