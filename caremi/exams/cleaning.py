"""Removes question numbers and labels from stems and options, marks blanks, and repairs OCR errors."""

import re
from typing import NamedTuple

from caremi.inputs.rule_tables import rule_table
from caremi.language.characters import HAN, HAN_RANGE
from caremi.language.folding import identity, narrow, visible

BLANK = "\ue000"  # a private-use character, so that no source text is taken for it

_BLANK = re.compile(r"[（(\[【][ _?？]{0,12}[）)\]】]|[_＿]{2,}|(?<![A-Za-z0-9])[_＿]|[_＿](?![A-Za-z0-9])")
# A narrow stop before a digit is a decimal point; a wide one closes a question number.
_FIRST_NUMBER = re.compile(
    r"^(?:(?:第\d{1,4}小?[题问](?![所中的])|问题?\d{1,2}(?=[.．、:：]))[.．、:：]?"
    r"|(?P<n>\d{1,4}) ?(?:．|[.、](?!\d)|[)）])|[（(]\d{1,3}[)）]) ?"
)
_LATER_NUMBER = re.compile(r"(?:(?<=[。？?！])|(?<=[^\d.．~～\-－—（(]))(?P<n>\d{1,2})(?:．(?!\d)|(?<=[。？?！]\d)．)")
# Other ways to number a sub-question. Findings are listed so too, hence only one is allowed, in the last sentence.
_SUB_NUMBER = re.compile(
    r"(?<=[。！]) ?(?:第(\d{1,2})小?[题问](?![所中的])[.．、:：]?|问题?(\d{1,2})[.．、:：]"
    r"|(\d{1,2})[.、](?!\d)|[（(](\d{1,2})[）)]) ?"
)
_RANGE = r"第?\d{1,4} ?[～~\-－—–至、] ?\d{1,4} ?小?题?"
_CASE_WORD = "(?:病[例历]|案例|材料|资料)"
_CASE_LABEL = rf"{_CASE_WORD}(?:摘要|\d{{1,2}}|[一二三四五六七八九十])?"
# Announces what several questions share.
SHARING = re.compile(
    rf"[（(【\[]?(?:(?:以下|下列)?(?:{_RANGE}|各?题)? ?(?:共用|公用|共享)(?:以下|下列|同一)?"
    rf"(?:题干|{_CASE_WORD}|备选答案|备选项|选项|答案)题?"
    rf"|(?:请?(?:根据|阅读)(?:以下|下列|下面)的?{_CASE_WORD}，?)?请?回答(?:{_RANGE}|(?:以下|下列)问题))"
    r"[）)】\]]?[:：。]? ?"
)
_LABEL = re.compile(
    r"[（(【\[](?:(?:[单多]项?选择?|选择|判断|是非|配伍|[病案]例分析)题?|[ABX]\d?(?:/A4)?型题|A3/A4)[）)】\]] ?"
    rf"|[【\[](?:题干|题目|问题|提问|提示|{_CASE_LABEL})[】\]][:：]? ?|^(?:判断题?|是非题|单选题|{_CASE_LABEL})[:：] ?"
)
_WIDE_ALPHANUMERIC = re.compile("[０-９Ａ-Ｚａ-ｚ％]")
_MISSPELT = rule_table(dict[str, str], "exams/misspellings.toml", "misspellings")
_ONLY_HAN = re.compile(f"{HAN}+")
_MISSPELLING = re.compile("|".join(sorted(_MISSPELT, key=len, reverse=True)))
# All that a repair can apply to in text without digits or marks.
_MAY_NEED_REPAIR = re.compile(rf"[人末撒一紊索氮硫]|[此该]患|(..?)\1|{_MISSPELLING.pattern}")


class Repair(NamedTuple):
    name: str
    pattern: str
    replacement: str
    example: tuple[str, str]


REPAIRS = (
    Repair("power_9", r"(?<=[×xX*])( ?)10\^?9(?= ?[/／])", "10⁹", ("白细胞7×109/L", "白细胞7×10⁹/L")),
    Repair("power_12", r"(?<=[×xX*])( ?)10\^?12(?= ?[/／])", "10¹²", ("红细胞4×1012/L", "红细胞4×10¹²/L")),
    Repair("power_6", r"(?<=[×xX*])( ?)10\^?6(?= ?[/／])", "10⁶", ("细胞数9×106/L", "细胞数9×10⁶/L")),
    Repair(
        "l_for_1",
        rf"(?<![A-Za-z/／μ])l(?=\d|\.\d)|(?<=\d[:：])l(?![A-Za-z])|(?<=\d)l(?=[岁天周次年]|个月|小时)"
        rf"|(?<=[{HAN_RANGE}，])l(?=[岁天周次年胎个]|小时)",
        "1",
        ("产后l2天，体温3l次", "产后12天，体温31次"),
    ),
    Repair("o_for_0", r"(?<=\d)O(?=\d|[岁天周次年%]|m[lgm])|(?<![A-Za-z])O(?=\.\d)", "0", ("补液5Oml", "补液50ml")),
    Repair("wide_point", r"(?<=\d)．(?=\d)", ".", ("体温38．6℃", "体温38.6℃")),
    Repair("one_for_l", r"(?<=\d)m1(?![\d.])", "ml", ("补液300m1", "补液300ml")),
    Repair("l_for_i", r"(?<![A-Za-z])lg(?![a-z\d])", "Ig", ("分泌型lgA", "分泌型IgA")),
    Repair("vitamin_then_dose", r"(?<=维生素D[23])(?=\d)", " ", ("维生素D3400IU", "维生素D3 400IU")),
    Repair("l_in_amount", r"(?<=\d\.)l(?![a-z]{2}(?<!m[mlg]))|(?<=[×xX])l(?=[cm]m)", "1", ("2cm×lcm", "2cm×1cm")),
    Repair("one_in_name", r"(?<=[A-Z][a-z]{2})1(?=[a-z])", "i", ("Bab1nski征", "Babinski征")),
    Repair("one_for_minus", "(?<=[（(])一(?=[）)])(?<!^.一)(?<![。；：].一)", "-", ("尿糖（一）", "尿糖（-）")),
    Repair("one_for_dash", r"(?<=\d)一(?=\d)", "～", ("产后3一4天", "产后3～4天")),
    Repair(
        "one_for_hyphen", "(?<=性索)一|(?<=下丘脑)一(?=垂)|(?<=垂体)一(?=[卵性肾甲])", "-", ("性索一间质", "性索-间质")
    ),
    Repair("rate_without_stroke", r"(?<=\d)次分(?![娩离泌钟服次])", "次/分", ("脉搏90次分", "脉搏90次/分")),
    Repair(
        "doubled_particle",
        "(?<![目标])(的)的(?!确)|(?<![但于还或就])(是)是(?![否非])",
        r"\1\2",
        ("初乳的的颜色", "初乳的颜色"),
    ),
    Repair(
        "doubled_word",
        r"(患者|患儿|下列|以下|可能|主要|首选|出现|属于|包括|进行|常见|应该|关于|引起|导致)\1",
        r"\1",
        ("产后出现出现发热", "产后出现发热"),
    ),
    Repair("patient_cut_short", "(?<=[此该])患(?=根本|最|首[选先]|应|可能|的)", "患者", ("该患首选", "该患者首选")),
    Repair(
        "ren_after_verb",
        "(?<=[滤摄吸侵汇插渗陷伸])人(?![员士群体工类数血免的们口际格权身生乳心])",
        "入",
        ("羊水吸人肺内", "羊水吸入肺内"),
    ),
    Repair("backslash_in_list", rf"(?<={HAN})\\(?={HAN})", "、", ("发热\\咳嗽", "发热、咳嗽")),
    Repair("formula_sign", "^=(?=[-+])", "", ("=-OH", "-OH")),
    Repair("su_misread", "(?<=[维抗]生)[紊索]|(?<=[激霉毒因])[紊索](?![乱引状])", "素", ("维生紊K", "维生素K")),
    Repair(
        "zhuo_lost",
        r"(苯并?二氮杂?|地尔硫)(?:[（(]艹卓[）)]|(?![䓬卓草杂（(]))",
        r"\1䓬",
        ("苯二氮类", "苯二氮䓬类"),
    ),
    Repair("zero_for_o", r"(?<=Pa)0(?=[2₂])|(?<=[PaH]C)0(?=[23₂₃])|(?<=\d-)0(?=H)", "O", ("PaC02升高", "PaCO2升高")),
    Repair("l_after_test", r"(?<=ALT|AST|WBC|PLT|RBC)l(?=\d)|(?<=Hb)l(?=\d)", "1", ("ALTl20U/L", "ALT120U/L")),
    Repair("o_after_cell", r"(?<=[，、][NL])O(?=\.\d)", "0", ("白细胞正常，NO.65", "白细胞正常，N0.65")),
    Repair("l_in_hba1c", "HbAlc", "HbA1c", ("HbAlc升高", "HbA1c升高")),
    Repair("stray_de", "(?<=[。；，])的(?=最可能|首选|应)", "", ("发热，的首选药", "发热，首选药")),
    Repair("ren_for_ru", "(?<=[次天时日月诊收])人院", "入院", ("发热2天人院", "发热2天入院")),
    Repair(
        "mo_for_wei",
        "(?<![期周年程月粉气相])末(?=[触扪闻]及|见异常|见明显|愈|闭|婚|接种)",
        "未",
        ("脾末触及", "脾未触及"),
    ),
    Repair("withdrawal_misspelt", "撒(?=[药退]性)", "撤", ("有撒退性出血", "有撤退性出血")),
    Repair("percent_for_degree", r"(体温[\d.]{2,4})%", r"\1℃", ("体温38.5%", "体温38.5℃")),
    Repair("rn_for_m", "rnmHg|mrnHg", "mmHg", ("血压90/60rnmHg", "血压90/60mmHg")),
    Repair("milli_for_micro", r"(胆红素 ?\d{2,3}(?:\.\d)? ?)mmol", r"\1μmol", ("胆红素200mmol/L", "胆红素200μmol/L")),
    Repair("doubled_mark", "。，", "，", ("腹软。，无压痛", "腹软，无压痛")),
    Repair("mark_before_ask", "、(?=最可能|首选|应首)", "，", ("发热、首选退热", "发热，首选退热")),
    Repair("narrow_comma", rf"(?<={HAN}),|,(?= ?{HAN})", "，", ("发热,咳嗽", "发热，咳嗽")),
    Repair("narrow_stop", rf"(?<={HAN})[.．](?={HAN})", "，", ("腹软.无压痛", "腹软，无压痛")),
    Repair(
        "idle_space",
        rf" (?=[，。；：、？])|(?<=[，。；：、？]) |(?<={HAN}) (?={HAN})",
        "",
        ("胎 心 ，", "胎心，"),
    ),
)
_REPAIRS = [(re.compile(repair.pattern), repair.replacement) for repair in REPAIRS]


class CleanStem(NamedTuple):
    text: str  # a blank that is not at the end stays, as BLANK
    number: int  # 0 without a question number
    shared_case: str = ""  # what stood before the number of a sub-question; not part of `text`


def clean_stem(stem: str) -> CleanStem:
    case, number, text = _split_at_number(stem)
    return CleanStem(_repaired(text).rstrip(f"{BLANK} 。.．:：?？"), number, _repaired(case))


def clean_option(option: str) -> str:
    if _ONLY_HAN.fullmatch(option) and not _MAY_NEED_REPAIR.search(option):
        return option
    return _repaired(_plain(option)).strip(" 。.．;；,，")


def stem_identity(stem: str) -> str:
    """Equal for stems that differ only in question number, blank or spelling."""
    case, _, text = _split_at_number(stem)
    return identity((case + text).replace(BLANK, ""))


def without_markers(stem: str) -> str:
    """Without the words that say what kind of question it is, or what it shares with others."""
    return _LABEL.sub("", SHARING.sub("", _plain(stem))).strip()


def without_number(stem: str) -> str:
    return _FIRST_NUMBER.sub("", without_markers(stem))


def leading_number(stem: str) -> int:
    """The number that a stem begins with, in whatever style, or 0."""
    found = _FIRST_NUMBER.match(without_markers(stem))
    return int(re.findall(r"\d+", found[0])[0]) if found else 0


def _plain(text: str) -> str:
    text = " ".join(visible(text).replace(BLANK, "").split())
    return _WIDE_ALPHANUMERIC.sub(lambda found: narrow(found[0]), text)


def _split_at_number(stem: str) -> tuple[str, int, str]:
    stem = _BLANK.sub(BLANK, without_markers(stem))
    number = 0
    if first := _FIRST_NUMBER.match(stem):
        number, stem = int(first["n"] or 1), stem[first.end() :]
    if "．" in stem and (later := _LATER_NUMBER.search(stem)):
        return stem[: later.start()].strip(), int(later["n"]), stem[later.end() :].strip()
    if len(found := list(_SUB_NUMBER.finditer(stem))) == 1 and "。" not in stem[found[0].end() :].rstrip(f"。 {BLANK}"):
        return stem[: found[0].start()], int("".join(found[0].groups(""))), stem[found[0].end() :]
    return "", number, stem


def _repaired(text: str) -> str:
    text = _MISSPELLING.sub(lambda found: _MISSPELT[found[0]], text)
    for pattern, replacement in _REPAIRS:
        if pattern.search(text):  # quicker than a `sub` that finds nothing
            text = pattern.sub(replacement, text)
    return text
