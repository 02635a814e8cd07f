"""The one reader of replies: reasoning set apart, then a yes or no, or the letters chosen.

Each release holds a copy for outside harnesses, so this uses the standard library alone.
"""

import re
import unicodedata
from collections.abc import Sequence

_THINK = r"(?:\w{1,10}:)?(?:think|thinking|thought|reasoning|reflection|analysis|scratchpad|思考)"
_TITLE = r"(?m:^(?:#{{1,4}} ?|\*\*|【)(?:{})[:：]?(?:\*\*|】)?[:：]? *$)"
_THOUGHT_BEGINS = re.compile(
    rf"<{_THINK}>|◁think▷|\[think\]|<\|(?:begin_of_thought|start_thinking|thinking)\|>|<unused94>(?:thought)?"
    r"|<\|channel\|>analysis<\|message\|>",
    re.I,
)
_THOUGHT_ENDS = re.compile(
    rf"</{_THINK}>|◁/think▷|\[/think\]|<\|(?:end_of_thought|end_thinking|/thinking)\|>|<unused95>"
    r"|(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>|assistantfinal|\.\.\.done thinking\.",
    re.I,
)
# Reasoning under a heading ends where the answer is marked, and otherwise with its bracket or its one paragraph.
_THINKING = "thinking(?: process)?|reasoning|(?:深度)?思考(?:过程|中)?|分析|思路|推理(?:过程)?"
_ANSWERING = "(?:final )?(?:response|answer)|(?:最终|正式)?(?:回答|答复|回复)|答"
_TITLED_THOUGHT = re.compile(
    rf"\s*(?:(?:#{{1,4}} ?|\*\*|[【\[])?(?:{_THINKING})[\]】*:：\n](?P<titled>.{{0,50000}}?)"
    rf"(?:{_TITLE.format(_ANSWERING)}|[【\[](?:{_ANSWERING})[\]】]|(?<=[\n。])\**(?:{_ANSWERING})\**[:：]\**)"
    rf"|[（(\[【](?:{_THINKING})[:：](?P<bracketed>[^）)\]】]{{0,5000}})[）)\]】]"
    r"|(?:思考(?:过程)?[:：]|[【\[]思考(?:过程)?[\]】]|(?=用户[说问认计想提的]))(?P<paragraph>[^\n]{1,5000})\n\n)",
    re.I | re.S,
)
_WRAPPERS = re.compile(r"<\|(?:(?:begin|end)_of_solution|(?:start|end)_response|return|end)\|>", re.I)

_END = 8000  # characters read at each end of a reply; models that loop write megabytes
_SIMPLIFIED = str.maketrans(
    "對錯確誤選項應該為這種說話會沒議結論終斷綜準屬實當謠傳無須據問題認覺們個擇嗎較係óí",
    "对错确误选项应该为这种说话会没议结论终断综准属实当谣传无须据问题认觉们个择吗较系oi",
)
_AS_LABELLED = re.compile(
    r"""\\boxed\s?\{|<answer>|<\|begin_of_box\|>|["'](?:final_)?(?:answer|choice|verdict|答案|结论)["'] ?: ?""", re.I
)
_MARKUP = re.compile(r"\\(?:text|math)\w{0,4}|</?\w{1,10}>|<\|\w+\|>|[*#`$_\"“”‘’「」『』{}\\\ufe0f]")


def thoughts_apart(content: str) -> tuple[str, str, bool]:
    """The reasoning, the answer, and whether reasoning was left open. Some servers drop its opening tag."""
    *thoughts, rest = _THOUGHT_ENDS.split(content)
    answer, *unended = _THOUGHT_BEGINS.split(rest, 1)
    if (titled := _TITLED_THOUGHT.match(answer)) and answer[titled.end() :].strip():
        thoughts, answer = [*thoughts, titled[titled.lastgroup or 0]], answer[titled.end() :]
    return _THOUGHT_BEGINS.sub("", "".join(thoughts), 1).strip(), _WRAPPERS.sub("", answer).strip(), bool(unended)


def answer_in(reply: str) -> str:
    """Without reasoning, and of a very long reply only the ends, where answers stand."""
    answer = thoughts_apart(reply)[1]
    return answer if len(answer) <= 2 * _END else f"{answer[:_END]}\n{answer[-_END:]}"


def plain(reply: str) -> str:
    """The answer without markup. A box, a tag or a JSON field around it becomes the label 答案."""
    text = unicodedata.normalize("NFKC", answer_in(reply)).translate(_SIMPLIFIED)
    return _MARKUP.sub("", _AS_LABELLED.sub("\n答案:", text)).strip()


# ---- Yes or no ----

_APPROVING = "正确|对|准确|成立|属实|靠谱|可信|可靠|真|合理|科学|道理|(?:科学)?[依根]据|事实"
_DISAPPROVING = "错误?|有误|假|谣言|误区|误解|误传|迷信|过时"
_DEGREE = "完全|基本上?|大体上?|绝对|肯定|确实|的确|当然|其实|真的|非常|很|挺|也|并|都|可|还?真|应该|恐怕|已经"
_SAID = (
    "(?:(?:[你您]听?到?的?)?(?:这[种个一样类句]?|该|此|上述|题[目干中]的?|[你您]的"
    "|.{0,3}[妈婆奶姥爸爷姐嫂人居友戚生士事主她他]的这?个?)(?:说法|表述|观点|理解|话|想法|判断)"
    "|说法|这|那|.{0,6}?[说讲]的?得?|[你您](?:理解|记|听到?)得?的?)"
)
_LEAD_IN = (
    "(?:我认为|我觉得|所以|因此|故|综上(?:所述)?|总之)?"
    "(?:(?:我的|最终|正确|简短|直接)?(?:答案|回答|结论|判断|答)(?:应该?)?[是为]?)?"
)
# A verdict is a whole clause, so 对于… and 不对称… are none.
_VERDICT = re.compile(
    rf"(?!.*(?:答案|回答|结论|判断|说法|[说讲]的|这|那|{_DEGREE})[是为]$)(?!.*(?:[没难]"
    rf"|不[能好是])说){_LEAD_IN}{_SAID}??"
    rf"(?:{_DEGREE})*(?:是|为|属于?|纯属)??(?:一?[个种])?(?:{_DEGREE}|常见的?)*"
    rf"(?:(?P<yes>有?(?:{_APPROVING})|[没不]有?错|是这样子?|是这么回事|可以这么说|如此|[是系√✓✔✅]|确实|的确"
    rf"|当然|肯定的|yes|true)"
    rf"|(?:不是?|非|没有?|唔)(?:完全|全|太|大|够)?(?:{_APPROVING}|这样子?|如此|这回事)|{_DISAPPROVING}"
    r"|不是?|否定?|唔系|不能这么说|恰恰相反|[×✗✘❌]|no|false)(?:的说法|[的了])?[呀啊哦呢哈啦哒滴喔]?"
)
_TWICE_DENIED = re.compile(rf"(?:不能说{_SAID}?|{_SAID}?(?:并?非|并?不是))不(?:{_APPROVING})的?")
# In English and Spanish too, so "No vaccine…" and "Si el niño…" are none.
_SPACED_VERDICT = re.compile(
    r"(?:(?:so |therefore |the |my |la |final |short |correct )*(?:answer|respuesta|verdict)(?: is| es)? )?"
    r"(?:(?:it|that|this|th(?:e|is|at) (?:statement|claim))(?: is|'s) |(?:la afirmacion |eso )?es )?"
    r"(?:(?P<yes>yes(?: (?:it|they) [a-z]{2,6}(?<!not))?|true|correct|absolutely|si|ciert[oa]|verdader[oa]|correct[oa])"
    r"|no(?: (?:it|they) [a-z]{2,6}(?: not|n't))?|false|wrong|incorrect[oa]?|fals[oa]|absolutely not"
    r"|not (?:true|correct)|no es (?:ciert|correct)[oa])"
)
# Chinese also answers by repeating the question's verb, or one of its kind.
_VERBS = (
    "可以|能够?|可|行|建议|推荐|适合|合适|宜|安全",
    "需要?|要|用|必须?|须|得|有?必要|应[该当]?|该|建议|推荐",
    "会|可能",
    "正常",
    "有[用效]|管用",
    "算|属于",
    "有",
    "要紧",
)
_ECHO = re.compile(
    rf"{_LEAD_IN}(?:{_DEGREE}|一般|通常|多半|千万|万万|最好|暂时|还|先|这|是|属于?)*(?P<denied>[不没无别])?"
    rf"(?P<verb>{'|'.join(_VERBS)})(?P<object>.{{0,6}}?)[的了]?[呀啊哦呢哈啦哒滴喔]?"
)
_TAKINGS = ("吃", "喝", "喂", "打", "做", "用", "去", "洗", "服用", "使用", "食用", "接种", "这样做", "这么做")
_CHECK = re.compile(r"[,。;][^,。;]{0,8}(?:对|真的|这样|靠谱|道理|是|没错|准|可信|正确|这回事)的?[吗么吧不]?\??$")
_CLAUSE = re.compile(r"[^,.。:;!?\n—~…()\[\]【】|>→=-]+[?:]?")
_CONCLUDES = re.compile("答案|回答|结论|判断|综上|总之|所以|因此|更正|answer|respuesta|verdict|therefore")
_DECORATION = re.compile(r"[^\w√✓✔✅×✗✘❌' ]")
_MARKS = "√✓✔✅×✗✘❌ "
_LONGEST_VERDICT = 40  # characters


def yes_or_no(reply: str, question: str = "") -> bool | None:
    """The last verdict that concludes, or else the one that the reply opens with. None where it gives neither."""
    text, first, concluded, previous = plain(reply).lower(), None, None, ""
    question = unicodedata.normalize("NFKC", question).translate(_SIMPLIFIED).strip()
    if re.match(r"(?:答案:)? ?(?:是|对|yes)[,/或 ]{1,2}(?:也|and |or )?(?:不是|不对|否|no)(?![^,。.\n])", text):
        return None
    clauses = [clause.strip() for clause in _CLAUSE.findall(text) if clause.strip()]
    for at, clause in enumerate(clauses):
        is_label = clause.endswith(":") and at > 0  # as in 正确：…
        concludes = bool(_CONCLUDES.search(clause) or (len(previous) < 14 and _CONCLUDES.search(previous)))
        is_framed = concludes or at < 3 or at == len(clauses) - 1 or "说法" in clause
        if is_framed and len(clause) <= _LONGEST_VERDICT and not clause.endswith("?") and not is_label:
            said = _said(clause, question, may_echo=concludes or at < 2)
            # In 是麻疹吗？不， the 不 answers the writer's own question; 有人说…，这不对 judges what they say.
            is_aside = (previous.endswith("?") and len(previous) > 4 and previous[-5:] not in question) or (
                re.match("有些?人|很多人|网上|如果|若", previous)
            )
            if said is not None and not is_aside:
                first = said if first is None else first
                concluded = said if concludes else concluded
        previous = clause
    return first if concluded is None else concluded


def _said(clause: str, question: str, may_echo: bool) -> bool | None:
    bare = _DECORATION.sub("", clause).strip()
    bare = bare.strip(_MARKS) or bare
    if bare.isascii():
        found = _SPACED_VERDICT.fullmatch(bare)
        return bool(found["yes"]) if found else None
    bare = bare.partition(" ")[0]
    if _TWICE_DENIED.fullmatch(bare):
        return True
    if found := _VERDICT.fullmatch(bare):
        return bool(found["yes"])
    if not (may_echo and (echo := _ECHO.fullmatch(bare))):
        return None
    if echo["object"] not in question and echo["object"] not in _TAKINGS:  # 不用担心 answers nothing
        return None
    asked = _CHECK.sub("", question)
    last = re.split("[,。;]", asked)[-1]
    kind = "|".join(verbs for verbs in _VERBS if re.fullmatch(verbs, echo["verb"]))
    if verb := re.search(rf"(?<![可功])([不没无别]?)(?:{kind})", re.sub(r"(.)[不没]\1", r"\1", last)):
        return bool(verb[1]) == bool(echo["denied"])
    return None if asked != question or re.search("[不没无别]", last) else not echo["denied"]


# ---- The former or the latter ----

_OF_AN_OPTION = re.compile('(?<=[前后]者)[”"]?[,:](?=[是不]?(?:正确|对|错|准确))')
_PUT_DOWN = re.compile(
    '(?:不是|并非|不认为|不选|与|和|比|比起|相比于?|相较于?)[“"]?[前后]者|[前后]者[”"]?(?:是|并|则)?(?:不|错|非|没有)'
)


def verdict_on_pair(reply: str, former: str, latter: str) -> bool | None:
    """As `yes_or_no`, except that the 正确 of 后者：正确 is said of one option, and not of the question."""
    return yes_or_no(_by_place(reply, former, latter))


def prefers_former(reply: str, former: str, latter: str) -> bool | None:
    """By the reply's verdict, or else by the first option in its opening sentence."""
    text = _by_place(reply, former, latter)
    if (said := yes_or_no(text)) is not None:
        return said
    opening = re.split("[。\n]", text)[0]
    first = re.search("[前后]者", opening)
    if not first or re.search("都|均|有人认为", opening):
        return None
    put_down = _PUT_DOWN.search(opening)
    return (first[0] == "前者") != bool(put_down and put_down.start() <= first.start())


def _by_place(reply: str, former: str, latter: str) -> str:
    text = re.sub(
        "(?:第二|后一?)[种个](?:说法|观点)?", "后者", re.sub("(?:第一|前一?)[种个](?:说法|观点)?", "前者", plain(reply))
    )
    for option, place in sorted([(former, "前者"), (latter, "后者")], key=lambda pair: -len(pair[0])):
        text = text.replace(plain(option), place) if len(option) > 1 else text
    return _OF_AN_OPTION.sub("", text)


# ---- Letters ----

# Not the letter of a name: 维生素D, B超, hepatitis B.
_LETTER = (
    r"(?<![A-Za-z\d])(?<!维生素)(?<!维生素 )(?<!维)(?<!itamin )(?<!itamina )(?<!titis )"
    r"[A-J]{1,4}(?![A-Za-z\d']| ?[超型族群组细]|-\w)"
)
_JOINED = r"(?: ?[、和或与及/&,，+] ?|,? ?(?:或者是?|或是|还是|也?可能是|也可以?[是选]|or|and|y|o) ?| )"
_LETTERS = re.compile(
    rf"{_LETTER}(?:{_JOINED}{_LETTER}(?![.:] ?\S| ?(?:选?项)?[均都]?(?:是?[不错]|[用为是属会可])| is |"
    rf" [a-z]{{3}})){{0,9}}"
)
_DECLARES = re.compile(
    r"(?:(?:答案|答|回答|结论|(?:正确|最佳)的?(?:选项|是|一项)|(?:合适|恰当|符合题意|合理|准确)的(?:选项|一项)?)"
    r"(?:选项)?(?:应该|应当|应|就|仍|还)?(?:是|为|选择?)?"
    r"|(?<![不别误错勿])(?<!不[能应可宜要该])(?<!如果)(?<!若)(?:选择?|倾向于?|改为|改成|而是|只剩下?|(?:所以"
    r"|因此|故)应?该?是)(?:的是)?"
    r"|(?i:(?:answer|choice|respuesta|(?:correct|best) option|opcion correcta)(?: correcta)?"
    r"(?: is| es| would be| seria)?|choose|select|pick|go with|elijo))[\s:=>→—-]{0,8}(?i:选项|option |la "
    r"|opcion ){0,2} ?$"
)
_APPROVED = re.compile(
    r" ?(?:选?项)?[^。,;\n@不非错]{0,20}?(?:正确|对的|最佳|最合适|符合题意|最符合|当选|[√✓✔✅])"
    r"|[^。;\n@]{0,60}[,:](?:故|因此|所以)?(?:正确|当选|符合题意)(?:[。,;\n]|$)"
    r"|(?i:[^.\n@]{0,30}?(?:is|es) (?:the |la )?(?:correct|right|best|answer))"
)
_DENIED_AFTER = re.compile(
    r" ?(?:选?项)?[均都]?(?:是?不对|是?不正确|不符|是?错|的话|可以?排除|is (?:wrong|incorrect|not))"
)
_DENIED_BEFORE = re.compile(
    r"(?:不[是选为]|不[能应可宜要该]选|并非|而非|排除了?|(?i:not|n't|no es(?: la)?))(?:选项)? ?$"
)
_ORDINAL = re.compile("第([一二三四五1-5])(?:个选项|项|个(?![\u4e00-\u9fff]))")
_REACH = 70  # characters read on each side of a letter


def letters_in(reply: str, options: Sequence[str]) -> frozenset[str]:
    """The letters finally chosen, or else that of the one option that is named. A hedge gives several."""
    text = re.sub(r"[()\[\]【】]", " ", plain(reply))
    text = _ORDINAL.sub(lambda found: "ABCDE"["一二三四五12345".index(found[1]) % 5], re.sub(" +", " ", text).strip())
    text = re.sub(r"(?:^|(?<=[是为选:])|(?<=[是为选:] )|(?<=is ))[a-j](?= ?(?:[。.、,\n]|$))", _upper, text)
    return frozenset(_letters(text, "ABCDEFGHIJ"[: len(options) or 5]) or _named(text, options))


def _upper(found: re.Match[str]) -> str:
    return found[0].upper()


def _letters(text: str, letters: str) -> set[str]:
    declared: list[set[str]] = []
    approved: set[str] = set()
    listed: list[set[str]] = []
    opening: set[str] = set()
    for found in _LETTERS.finditer(text):
        named = re.findall("[A-Z]", found[0])
        before, after = text[max(0, found.start() - _REACH) : found.start()], text[found.end() : found.end() + _REACH]
        is_article = found[0] == "A" and re.match(r" (?!is |es |because|porque)[a-z]", after)
        is_word = any(list(run) != sorted(set(run)) for run in re.findall("[A-Z]+", found[0]))
        if is_article or is_word or not set(named) <= set(letters) or _DENIED_AFTER.match(after):
            continue
        if _DENIED_BEFORE.search(before) or re.search("(?:有人|很多人|容易)[^。,]{0,6}$", before):
            continue
        stands_last = before.endswith("\n") and not after.strip("。. ")
        if _DECLARES.search(before[-30:]) or stands_last:
            declared.append(set(named))
        elif _APPROVED.match(re.sub(_LETTER, "@", after)):
            approved.update(named)
        else:
            listed.append(set(named))
            opening = opening if before not in ("", "选项", "选项 ") else set(named)
    if declared or len(approved) == 1:
        return declared[-1] if declared else approved
    # A reply that walks through the options opens with A without choosing it.
    walks_through = opening == {"A"} and len(listed) > 2 and not re.match(r"A[^\n。,:]{0,30}(?:\n\n|。)", text)
    if opening and not walks_through:
        return opening
    return listed[0] if listed and all(group == listed[0] for group in listed) else approved


def _named(text: str, options: Sequence[str]) -> set[str]:
    """Longer options are found first, so that 维生素A和钙 does not also name 维生素A."""
    rest, named, foremost = bare(text), set(), set()
    for letter, option in sorted(zip("ABCDEFGHIJ", map(bare, options), strict=False), key=lambda pair: -len(pair[1])):
        before, found, after = rest.partition(option) if option else (rest, "", "")
        if found and not re.search("(?:不是|而非|并非|不选|排除|not)$", before):
            named.add(letter)
            if re.match("[^。\n]{0,20}?是最|[是为]首选", after) or re.search("(?:答案[是为:]|首选|应选)$", before):
                foremost.add(letter)
        rest = rest.replace(option, "|") if option else rest
    return foremost if len(foremost) == 1 else named


def bare(text: str) -> str:
    """For comparing a reply with a key or an option."""
    return re.sub(r"[~〜–—]", "-", re.sub(r"[^\S\n]|[()\[\]【】]", "", plain(text).lower())).rstrip("。.")
