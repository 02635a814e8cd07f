"""Stems that ask which option is right or wrong: each option is a claim, often without its subject."""

import re
from functools import partial
from typing import NamedTuple

from caremi.exams.frames import LIST_NOUN, Frame, any_of, key_last
from caremi.exams.rewrites import WHICH
from caremi.schemas.facts import Statement
from caremi.schemas.steps import Rejection

_SAYING = any_of("叙述 描述 说法 论述 表述 陈述 阐述 提法 观点 认识 理解 结论 解释")
_RIGHT = any_of("正确 恰当 合适 适当 合理 妥当 确切 准确")
_WRONG = any_of("错误 有错 有错误 有误 不对 不当 不妥 欠妥")
_SOME_VERDICT = re.compile(f"{_RIGHT}|{_WRONG}|是[对错]|，错的")
_VERDICT = re.compile(
    rf"(?P<topic>.*?)(?:其中)?(?:{WHICH}(?P<kind>[^，是为]{{0,4}}?))?[是为]?"
    rf"(?:(?P<wrong>不{_RIGHT}|{_WRONG}|(?<=[是，])错)|{_RIGHT}|(?<=是)对)(?:的(?P<noun>[^，]{{0,6}}?))?[是为]?"
)
_FRAME = re.compile(
    rf"^(?:关于|有关|对于|对(?=.+{_SAYING})|对(?![该此本其患病比照称乙侧数抗流氨口])(?=[^，]+[^的]，?$)|是(?![否由因])|在(?=.+中))|(?:，|的)?(?:相关|有关)?{_SAYING}中?，?$|，$|(?<![卒集])中，?$|的$"
)
_ACTION = re.compile(
    any_of("处理 处置 治疗 措施 方法 做法 指导 护理 预防 用药 急救 抢救 方案") + "{1,2}(?:原则|选择)?$"
)
_LIST = re.compile(f"{LIST_NOUN}$")
_PREDICATE = re.compile(
    any_of(
        "是 为 属 可 能 有 无 不 含 富含 具有 由 呈 与 位于 多 常 易 好发 主要 一般 通常 均 都 仅 只 又称 分为 见于 "
        "来源 需 应 必须 以 对 最常 最易 引起 造成 导致"
    )
    # The same characters begin nouns (能量, 多胎) and conditions (有出血者…), which have a subject of their own.
    + "(?!能[量源]|数|规|染色|菌|机|氧|痛|氮|糖|肽|尿|饮"
    "|兴奋|激|孕|良|饱和|全|称|照|发性|胎|囊|溶|效|用|[^，]{0,8}(?:者|时|的?[^，]+[是为]))"
)
_SENTENCE = re.compile(
    r".(?:(?<![行因认作成])为|是|应(?![用激答])(?<!反应)|须|宜|可(?!疑)|均(?!匀)|不[能会需必宜应易可]|属于"
    r"|见于|[多常]见|[有无]关|包括)"
)
_HAS_VERB = re.compile(
    r".(?:[有无不需呈由含于在较最约达占比以将使即]|(?<![功性])能|引起|导致|发生|出现|形成|产生|分泌|根据"
    r"|注入|汇入|分布|开口|[禁慎]用"
    r"|增[加高多长大强快厚]"
    r"|减[少低弱慢退]|[升降][高低]|下降|上升|延长|缩短|消失|关闭|闭合|退化|[阳阴]性|正常|明显|丰富|良好|短暂|持久"
    r"|[高低多少大小强弱快慢长短差好重轻]$|\d[a-zA-Z%℃天周岁]+$)"
)
SHORT_PHRASE = 9  # characters; up to here, an option with a verb still reads as one entry of a list


class Topic(NamedTuple):
    text: str  # what the options are about, such as 初乳的特点
    subject: str  # the name in it, such as 初乳
    has_case: bool


def option_statement_frame(ask: str, has_case: bool) -> Frame | Rejection | None:
    found = _SOME_VERDICT.search(ask) and _VERDICT.fullmatch(ask)
    if not found:
        return None
    noun = re.sub(f"^(?:{_SAYING}|一?项|选项)$", "", found["kind"] or found["noun"] or "")
    if not found["wrong"] and ((found["noun"] and noun) or found["topic"].endswith("最")):
        return None  # 正确的处理是 is an ordinary slot
    text = _FRAME.sub("", _FRAME.sub("", found["topic"]))
    if noun and not text.endswith(noun):
        text += ("，" if found["topic"].endswith("，") else "的" if text else "") + noun
    if re.search(f"{WHICH}|{_SAYING}|最$", text):
        return Rejection("unknown_shape", "No rule can find the subject of the options.")
    if re.search("(?:答复|回答|建议)$", text) and has_case:
        text = ""  # the case says what the advice is about
    if has_case and not found["wrong"] and (action := _right_action(text)):
        return Frame("right_action", key_last(f"{action}是", f"{action}不是"), f"{action}是什么？", fills_slot=True)
    topic = Topic(text, "" if has_case else _subject(text), has_case)
    if found["wrong"]:
        return Frame("which_is_wrong", partial(_as_statement, topic), subject=topic.subject)
    return Frame("which_is_right", partial(_as_statement, topic), _question(text), subject=topic.subject)


def bare_subject_frame(ask: str, key: str) -> Frame | None:
    """For a stem that is only a name (初乳), whose options are predicates (富含抗体)."""
    name = _FRAME.sub("", ask)
    if name != _subject(name) or not _PREDICATE.match(key) or name != ask:
        return None

    def fill(option: str) -> Statement | None:
        return Statement(before=name, key=option) if _PREDICATE.match(option) else None

    return Frame("bare_subject", fill, _question(name), subject=name)


def _question(topic: str) -> str:
    return f"关于{topic}，哪项说法正确？" if topic else "哪项说法正确？"


def _right_action(topic: str) -> str | None:
    """湿疹的处理 as 湿疹的正确处理. None if the topic is not something that is done."""
    found = _ACTION.search(topic)
    if not found:
        return None
    owner = topic[: found.start()]
    if not owner or owner.endswith(("，", "时")) or (owner[0] in "其该此本对" and not owner.endswith("的")):
        return f"{owner}正确的{found[0]}"
    return f"{owner}正确{found[0]}" if owner.endswith("的") else f"正确的{topic}"


def _subject(topic: str) -> str:
    name = _LIST.sub("", topic.partition("的")[0]).removesuffix("临床")
    return name if 2 <= len(name) <= 16 and "，" not in name and not _ACTION.search(name) else ""


def _names_subject(subject: str, option: str, starts_with_verb: bool) -> bool:
    return option.startswith(subject) or (subject in option and not starts_with_verb and bool(_SENTENCE.search(option)))


def _as_statement(topic: Topic, option: str) -> Statement | None:
    if re.search("是否|有无|^[其它]", option):
        return None
    is_sentence, starts_with_verb = bool(_SENTENCE.search(option)), bool(_PREDICATE.match(option))
    has_verb = is_sentence or starts_with_verb or bool(_HAS_VERB.search(option))
    action = _right_action(topic.text)
    if topic.subject and has_verb and _names_subject(topic.subject, option, starts_with_verb):
        return Statement(before="", key=option)
    if starts_with_verb and topic.subject and topic.subject not in option and topic.text == topic.subject:
        return Statement(before=topic.subject, key=option)
    if option.startswith("是") and _LIST.search(topic.text):
        return Statement(before=topic.text, key=option)
    if not is_sentence and not starts_with_verb:
        is_entry = _LIST.search(topic.text) and (len(option) <= SHORT_PHRASE or not has_verb)
        if members := action or (topic.text if is_entry else None):
            return Statement(before=f"{members}包括", key=option, denial_before=f"{members}不包括")
    if not has_verb:
        return None
    if topic.has_case and (action or not topic.text):
        return Statement(before="", key=option)
    if not topic.text:
        return Statement(before="", key=option) if is_sentence and not starts_with_verb else None
    return None if "，" in topic.text else Statement(before=f"关于{topic.text}，", key=option)
