"""Finds the myths that a document quotes in order to refute them, so that they are never searched as its own words."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from caremi.evidence.spelling import searchable
from caremi.language.clauses import FULL_STOPS, SENTENCE_ENDS


class Cue(NamedTuple):
    pattern: str  # in the searchable spelling
    example: str


_MYTH = "(?:误区|流言|谣言|传言|传闻|谬误|误解|迷思|错误(?:观点|观念|说法|做法|认识)|myth)(?:内容)?"
_NUMBER = r"[\d一二三四五六七八九十]{0,3}"
_PEOPLE = "(?:人|人们|家长|父母|妈妈|宝妈|妈咪|孕妇|产妇|孕妈|老人|长辈|网友|消费者)们?"
_WRONG = (
    "(?:错误|错的|不对|不正确|不科学|不靠谱|不可信|不可取|不成立|不准确|站不住脚|荒谬|无稽之谈|谣言|误区|误解|误导"
    "|(?:没有?|毫无|并无|缺乏|缺少)[^,]{0,8}(?:依据|根据|道理|证据))"
)
LABEL = Cue(
    rf"\W*{_NUMBER}\W*(?:常见)?{_MYTH}(?:{_NUMBER}[:】\]]|(?=[\d一二三四五六七八九十]){_NUMBER}[、.]|{_NUMBER}$)",
    "误区一：捂汗能退烧",
)
# What follows one of these, to the end of its sentence, is someone else's claim.
HEARSAY = (
    Cue("网传(?![播输])|据传(?![统染递导播])|谣传|坊间|听说(?![读能])|据说(?!明)|俗话说|老话", "网传捂汗能退烧"),
    Cue(
        "(?:传言|传闻|流言|谣言|帖子)(?:中|里)?(?:说|称|认为|指出|提到|是|,(?:比如|例如))|有(?:传言|传闻|流言|谣言|消息称)",
        "有传言说捂汗能退烧",
    ),
    Cue(
        "(?:网上|网络上?|民间|朋友圈|圈里)[^,]{0,6}(?:流传|盛传|疯传|热传|(?<!学)说(?!明)|有人|言论)",
        "民间一直流传捂汗能退烧",
    ),
    Cue("有(?:一?[种个些]|这样的|这么个)?说法|(?:有|别)人(?:说|觉得|担心)|常言道", "有一种说法是捂汗能退烧"),
    Cue(
        f"(?:[很许好]多|不少|有些|有的|一些|部分|多数|老一辈)[^,]{{0,4}}{_PEOPLE}(?:[^,]{{0,4}}|[^,]{{0,20}},)(?:认为|觉得|相信|以为|说(?!明))",
        "不少家长都觉得捂汗能退烧",
    ),
    Cue("(?:老人|长辈|老一辈)们?[^,]{0,2}(?:说|认为)", "老人常说捂汗能退烧"),
    Cue("误以为|错误地认为|(?<=[人长母妈们])误认为|(?:不要|别|千万别)(?:以为|相信|轻信)", "别以为捂汗能退烧"),
    Cue(
        "(?:商家|广告|厂家|视频|文章|文中|媒体)[^,]{0,6}(?:声称|(?<!媒体)宣传|鼓吹|说(?!明))|[号宣]称|宣传称|(?:媒体|报道)原文|(?<![^,])声称",
        "商家宣称捂汗能退烧",
    ),
)
# What stands before one of these is refuted by it.
VERDICTS = (
    Cue(
        f"(?:(?:这|此|该|上述|以上)[种个一些类样]?的?|的)(?:说法|观点|观念|想法|传言|传闻),?[^,]{{0,8}}{_WRONG}",
        "捂汗能退烧，这种说法没有科学依据",
    ),
    Cue("这?(?:(?<!不)是|纯属)[^,不]{0,6}(?:谣言|误区|误传|无稽之谈)(?:[,!。]|$)", "捂汗能退烧，这是一个误区"),
    Cue("这个?(?:其实|完全|根本|并)*(?:没有|毫无)(?:科学)?(?:依据|根据|道理)", "捂汗能退烧，但这其实没有根据"),
    Cue("”[^“]{0,20}(?:没有|毫无|缺乏)[^,]{0,4}科学(?:依据|根据|证据)", "“捂汗能退烧”并没有科学证据"),
    Cue("(?<!没)有[^没]{4,30}的说法", "一直有捂汗能退烧的说法"),
    Cue(r"\([✘✗×❌]\)|[✘❌]", "捂汗能退烧（✘）"),
)
_LABELLED = re.compile(LABEL.pattern)
_HEARSAY, _VERDICT = (re.compile("|".join(cue.pattern for cue in cues)) for cues in (HEARSAY, VERDICTS))
_ANY_CUE = re.compile(f"{_MYTH}|{_HEARSAY.pattern}|{_VERDICT.pattern}")
_TRUTH = re.compile(
    r"\W*(?:真相(?:解读)?|事实|正解|辟谣|解析|解读|分析|纠正|正确[^,:]{0,3}|专家[^,:]{0,3}|fact|truth)\d*(?:[:】\]]|$)"
)
_TURN = re.compile("(?<=[,:;])(?:但|可是|然而|不过|其实|事实上|实际上|殊不知)")
_POINTS_BACK = re.compile(r"\W*(?:(?:但是?|可是|然而|不过|其实|事实上|实际上),?)*(?=这|此|该|上述|以上)")
# Spares nearly every passage the patterns above. Each branch starts with a plain character, so that `re` can skip.
_MAY_QUOTE = re.compile(
    "误(?:[区解以认传观说做地导]|(?<=谬误))|迷思|谣|言(?<=[流传常]言)|闻(?<=传闻)|传(?<=[网据流盛疯热宣]传)|坊间|说(?!明)|老话|观[点念]|想法"
    "|认为|觉得|以为|信(?<=[相轻]信)|称(?<=[声宣号息传]称)|帖子|原文|言论|科学[依根证]据|没有[依根道]|毫无|鼓吹|稽|网[上络][^,]{0,6}有人|✘|✗|❌|×\\)|myth"
)
_PIECE = re.compile(rf"[^{FULL_STOPS}\n]+[{FULL_STOPS}]*[”」\"]?\s*|[{FULL_STOPS}\n]+")
_NOT_MARKS = re.compile(f"[^{SENTENCE_ENDS}]")
_REACH = 3  # passages from a myth's label, within which the truth's label closes it


def is_myth_label(name: str) -> bool:
    return bool(_LABELLED.fullmatch(searchable(name)))


@lru_cache(1000)
def asserted_heading(name: str) -> str:
    """Nothing for a heading that states a myth. It is given and returned in the searchable spelling."""
    return "" if _MAY_QUOTE.search(name) and (_LABELLED.match(name) or _own_words(name) != name) else name


def without_myths(texts: Sequence[str], bodies: Sequence[str]) -> list[str]:
    """The searchable `bodies` of a document's passages, less the myths. Marks stay, so sentences keep their numbers."""
    quoting = [at for at, body in enumerate(bodies) if _MAY_QUOTE.search(body) and _has_cue(body)]
    if not quoting:
        return list(bodies)
    near = {at + step for at in quoting for step in range(-1, _REACH + 1)}.intersection(range(len(texts)))
    places = [(at, piece) for at in sorted(near) for piece in _sentences(texts[at])]
    own = [_own_words(piece) for _, piece in places]
    for number, (at, piece) in enumerate(places):
        if label := _LABELLED.match(piece):
            for quoted in range(number, _end_of_myth(places, number, is_bare=label.end() == len(piece))):
                own[quoted] = _blank(places[quoted][1])
        elif number and at - places[number - 1][0] <= 1 and _refutes_the_one_before(piece):
            own[number - 1] = _blank(places[number - 1][1])
    changed = {at: "" for (at, piece), kept in zip(places, own, strict=True) if kept != piece}
    for (at, _), kept in zip(places, own, strict=True):
        if at in changed:
            changed[at] += kept
    return [changed.get(at, body) for at, body in enumerate(bodies)]


def _has_cue(body: str) -> bool:
    """The cues are slow to search for, so only the sentences that may hold one are read."""
    end = 0
    while hint := _MAY_QUOTE.search(body, end):
        start, end = body.rfind("。", 0, hint.start()) + 1, body.find("。", hint.end()) + 1 or len(body)
        if _ANY_CUE.search(body, start, end):
            return True
    return False


def _sentences(text: str) -> list[str]:
    """A line break ends one only at a blank line or a label: elsewhere it may be a hard wrap."""
    found: list[str] = []
    is_open = False
    for written in _PIECE.findall(text):
        piece = searchable(written)
        if is_open and not _LABELLED.match(piece) and not _TRUTH.match(piece):
            found[-1] += piece
        else:
            found.append(piece)
        is_heading = _LABELLED.match(piece) and "," not in piece
        is_open = written.count("\n") == 1 and not is_heading and not any(mark in written for mark in FULL_STOPS)
    return list(filter(None, found))


def _end_of_myth(places: Sequence[tuple[int, str]], start: int, is_bare: bool) -> int:
    """At the label of the truth if there is one, and otherwise after the myth's first sentence."""
    for number in range(start + 1, min(start + 12, len(places))):
        at, piece = places[number]
        if at > places[start][0] + _REACH or _LABELLED.match(piece):
            break
        if _TRUTH.match(piece):
            return number
    return min(start + 1 + is_bare, len(places))


def _refutes_the_one_before(sentence: str) -> bool:
    return bool((back := _POINTS_BACK.match(sentence)) and _VERDICT.match(sentence, back.end()))


def _own_words(sentence: str) -> str:
    hearsay, verdict = _HEARSAY.search(sentence), _VERDICT.search(sentence)
    if hearsay:
        turn = _TURN.search(sentence, hearsay.end() + 2)
        start, end = sentence.rfind(",", 0, hearsay.start()) + 1, turn.start() if turn else len(sentence)
        return sentence[:start] + _blank(sentence[start:end]) + sentence[end:]
    return _blank(sentence[: verdict.end()]) + sentence[verdict.end() :] if verdict else sentence


def _blank(text: str) -> str:
    return _NOT_MARKS.sub("", text)
