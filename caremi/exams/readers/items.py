"""One exam record, from JSON or a table, as an item or a rejection."""

import ast
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import cycle
from typing import Any

from caremi.inputs.layouts import EXAM_COLUMNS, LETTERS
from caremi.inputs.simplified_chinese import simplified
from caremi.inputs.text import DAMAGE, excerpt
from caremi.inputs.workbooks import cell_text
from caremi.language.characters import HAN_RANGE
from caremi.language.folding import identity, narrow
from caremi.language.verdicts import RIGHT, WRONG, both_answers, polarity, verdict
from caremi.schemas.rows import ExamItem, Origin
from caremi.schemas.steps import Rejection

MAX_ITEM = 10_000  # characters, stem and options together

# An example, which is also its test, and the wording that points to something outside the text.
IMAGE_CUES = {
    "胎位如图所示，应诊断为": r"[如见](?:[上下附左右])?图",
    "下图中的结构是": r"(?<![以皮体向])[上下附]图(?![像形谱案书])",
    "图中所示的胎方位是": r"(?:^|[，。：；、．\s])图(?:中|示|\d)",
    "产程记录（暂无图）提示": r"[（(](?:暂无)?图\d*[）)]|暂无图",
    '胎心监护<img src="1.png">提示': r"<img\b|!\[[^\]]{0,50}\]\(|\[图片?\]",
    "随访结果见下表，该疫苗的保护率是": r"[如见][上下附]表(?![面现皮达述])",
}
_NEEDS_IMAGE = re.compile("|".join(IMAGE_CUES.values()))

# What a spreadsheet makes of 1-2 or 1/2: a date in a workbook, and the date as it was shown in a CSV file.
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DATE = re.compile(
    rf"(?:19|20)\d\d[-/]\d\d?[-/]\d\d?(?:[T ][\d:]+)?|\d\d?月\d\d?日|\d\d?-{_MONTH}(?:-\d\d)?|{_MONTH}-\d\d?"
)
_ASKS_FOR_A_DATE = re.compile(
    r"日期|预产期|末次月经|哪一?[天日]|几月|几号|\d月\d|每年|[日节][是为定在]|施行|实施|生效|颁布|有效期"
    r"|(?i:\b(?:date|fecha)\b)"
)
_NUMBER = re.compile(r"[\d.]+(?:[-～~/][\d.]+)?")

_LETTER = "[A-Ja-jＡ-Ｊａ-ｊ]"
_MARK = r"\s*[.．、:：)）]\s*"
_LABEL = re.compile(rf"[(（]?({_LETTER})(?:{_MARK}|\s+|$)")
_INLINE_LABEL = re.compile(rf"(?:^|(?<=[\s,，;；|。{HAN_RANGE}]))[(（]?({_LETTER}){_MARK}")
_FIRST_OPTION = re.compile(r"(?<![A-Za-z])(?<!维生素)[(（]?[AＡ](?:\s*[.．、]|[)）])")
_SPACED_LABEL = re.compile(rf"(?:^|(?<=[\s,，;；|]))({_LETTER})\s+")
_ANSWER_NOISE = re.compile(r"正确|参考|答案|选项|选|[\s,、;/|+&和及与.。:()\[\]【】'\"]")
_ANSWERS = re.compile("[,，、;；|]")
_LONE_LETTER = re.compile(r"(?<![A-Za-z])[A-E](?![A-Za-z超])")
_NAMES_OPTIONS = re.compile(r"[A-E](?:[、,，和及与或+＋\s]{1,3}[A-E]){1,4}(?:[都均]?(?:是|对|正确|不对|不是|可))?")


def exam_item(fields: Mapping[str, Any], origin: Origin) -> ExamItem | Rejection:
    """`fields` go by the names in `EXAM_COLUMNS`."""
    stem = field_text(fields.get("question"))
    if not stem:
        return Rejection("no_stem", "The question is empty.")
    given = fields.get("options")
    if dict in map(type, [fields["question"], *(given.values() if isinstance(given, dict) else ())]):
        return Rejection("bad_field", "The question and each option must be text, not a JSON object.")
    written = [stem, *(str(fields.get(name) or "") for name in ("options", "answer", "answer_idx", *LETTERS))]
    if sum(map(len, written)) > MAX_ITEM:
        return Rejection("too_long", f"The item is over {MAX_ITEM:,} characters long.")
    if any(DAMAGE in text or "\0" in text for text in written):
        return Rejection("damaged_text", "The item holds bytes that are not text.")
    options = _options(fields)
    if isinstance(options, Rejection):
        return options
    if not options:
        stem, options = options_in_stem(stem)
    answer = field_text(fields.get("answer")) or field_text(fields.get("answer_idx"))
    if not options:  # a true/false row needs none
        options = dict(zip(LETTERS, both_answers(simplified(answer)), strict=False))
    # Converted as one text, since a short option alone may not show its script.
    stem, *texts = simplified(DAMAGE.join([stem, *options.values()])).split(DAMAGE)
    options = dict(zip(options, texts, strict=False))
    if field_text(fields.get("image") or "") or any(map(_NEEDS_IMAGE.search, [stem, *texts])):
        return Rejection("needs_image", "The item refers to a picture or table that its text does not hold.")
    if date := _made_a_date(stem, texts):
        detail = f"The option {date} is what a spreadsheet makes of 1-2 or 1/2. Format the cell as text and retype it."
        return Rejection("option_became_date", detail)
    if len(options) < 2:
        detail = "Fewer than two options were found. To use those of the row above, merge the cells or write 同上."
        return Rejection("too_few_options", detail)
    if {verdict(text) for text in options.values()} == {True, False}:  # so that 正确 and √ make one item
        options = {letter: RIGHT if verdict(text) else WRONG for letter, text in options.items()}
    letter = _key_letter(fields, options)
    if isinstance(letter, Rejection):
        return letter
    return _without_letters(stem, options, letter, origin)


def _made_a_date(stem: str, options: list[str]) -> str | None:
    date = next(filter(_DATE.fullmatch, options), None)
    return None if date and _ASKS_FOR_A_DATE.search(stem) and not any(map(_NUMBER.fullmatch, options)) else date


def options_in_stem(stem: str) -> tuple[str, dict[str, str]]:
    """The stem and the options, where one cell holds both."""
    for label in _FIRST_OPTION.finditer(stem):
        if len(pairs := _split_inline(stem[label.start() :], _INLINE_LABEL)) > 2:
            return stem[: label.start()].strip(), dict(pairs)
    return stem, {}


def field_text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(cell_text(part) for part in value)
    # Exports from pandas write line breaks as \n and missing values as nan.
    text = cell_text(value).replace("\\r\\n", "\n").replace("\\n", "\n").strip()
    return "" if text == "nan" else text


def _letter(text: str) -> str:
    return narrow(text).upper()


def _options(fields: Mapping[str, Any]) -> dict[str, str] | Rejection:
    given = fields.get("options")
    if isinstance(given, str) and given.startswith(("{", "[")):
        # An option may itself begin with a bracket.
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            given = ast.literal_eval(given)
    if isinstance(given, list) and all(isinstance(option, dict) for option in given):
        given = {str(each.get("key", each.get("label"))): each.get("value", each.get("text")) for each in given}
    if columns := [(letter, text) for letter in LETTERS if (text := field_text(fields.get(letter)))]:
        pairs = _unlabelled(columns)
    elif isinstance(given, dict):
        pairs = _unlabelled([(_letter(str(name)).strip(" .、()"), field_text(text)) for name, text in given.items()])
    elif isinstance(given, list):
        pairs = _unlabelled(_lettered(map(field_text, given)))
    else:
        pairs = _split_cell(field_text(given))
    if len(dict(pairs)) < len(pairs):
        return Rejection("unclear_options", f"Two options have one letter, or there are over {len(LETTERS)}.")
    if 2 * len(_own_labels(pairs)) > len(pairs) > 2:
        return Rejection("unclear_options", "Some options begin with their letter and some do not.")
    return {letter: text for letter, text in pairs if text}


def _lettered(texts: Iterable[str]) -> list[tuple[str, str]]:
    return list(zip(cycle(LETTERS), texts))


def _unlabelled(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """Strips leading letters only if every option has its own, since `B 超` and `E. coli` are text."""
    bare = _own_labels(pairs)
    return bare if len(bare) == sum(bool(text) for _, text in pairs) else pairs


def _own_labels(pairs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The options that begin with their own letter and go on, without that letter."""
    labels = ((letter, _LABEL.match(text), text) for letter, text in pairs)
    bare = ((letter, text[label.end() :]) for letter, label, text in labels if label and _letter(label[1]) == letter)
    return [(letter, text) for letter, text in bare if text]


def _split_cell(cell: str) -> list[tuple[str, str]]:
    lines = [line.strip() for line in cell.splitlines() if line.strip()]
    by_line: list[tuple[str, str]] = []
    if lines and _LABEL.match(lines[0]):
        for line in lines:
            if label := _LABEL.match(line):
                by_line.append((_letter(label[1]), line[label.end() :]))
            else:  # a wrapped line
                by_line[-1] = (by_line[-1][0], by_line[-1][1] + line)
    # Several options may share a line, so the reading that finds most of them wins.
    pairs = max(by_line, _split_inline(cell, _INLINE_LABEL), _split_inline(cell, _SPACED_LABEL), key=len)
    if len(pairs) > 1:
        return pairs
    parts = lines if len(lines) > 1 else [part.strip() for part in re.split("[|;；]", cell)]
    glued = _lettered(parts)
    if all(_letter(part[:1]) == letter for letter, part in glued) and len(glued) > 2:
        return [(letter, part[1:]) for letter, part in glued]
    return glued


def _split_inline(cell: str, label: re.Pattern[str]) -> list[tuple[str, str]]:
    labels: list[re.Match[str]] = []
    for match in label.finditer(cell):
        if _letter(match[1]) == LETTERS[len(labels) : len(labels) + 1]:
            labels.append(match)
    if not labels or labels[0].start():
        return []
    ends = [match.start() for match in labels[1:]] + [len(cell)]
    return [
        (_letter(match[1]), cell[match.end() : end].strip().rstrip(",，;；|").strip())
        for match, end in zip(labels, ends, strict=True)
    ]


def _key_letter(fields: Mapping[str, Any], options: dict[str, str]) -> str | Rejection:
    answer, index = simplified(field_text(fields.get("answer"))), field_text(fields.get("answer_idx"))
    if not answer and not index:
        return Rejection("no_answer", "The answer is empty.")
    if not index:
        return _named(answer, options)
    letter = _letter(index) if _letter(index) in options else _named(index, options)
    if isinstance(letter, Rejection) or not answer or identity(answer) == identity(options[letter]):
        return letter
    if _named(answer, options) != letter:
        return Rejection("answer_mismatch", f"The answer is {excerpt(answer)}, but its letter is {letter}.")
    return letter


def _named(answer: str, options: dict[str, str]) -> str | Rejection:
    """The option that an answer names: by its letter, its column, its text, or its letter and text."""
    letters = _ANSWER_NOISE.sub("", _letter(answer))
    if letters in options:
        return letters
    if by_text := _with_text(answer, options):
        return by_text[0]
    columns = {
        letter for part in _ANSWERS.split(answer) for letter in EXAM_COLUMNS.positions([part]) if letter in options
    }
    if len(columns) == 1 and not _ANSWERS.search(answer) and not _LABEL.match(answer):  # such as opb or option_b
        return columns.pop()
    alike = [letter for letter, text in options.items() if polarity(text) == verdict(answer)]
    if verdict(answer) is not None and len(alike) == 1:
        return alike[0]
    if (label := _LABEL.match(answer)) and (by_text := _with_text(answer[label.end() :], options)):
        mismatch = Rejection("answer_mismatch", f"The letter and the text of {excerpt(answer)} name different options.")
        return _letter(label[1]) if _letter(label[1]) in by_text else mismatch
    several = len(columns) > 1 or (len(set(letters)) > 1 and set(letters) <= set(LETTERS))
    if several or sum(bool(_with_text(part, options)) for part in _ANSWERS.split(answer)) > 1:
        return Rejection("several_answers", f"The answer {excerpt(answer)} names more than one option.")
    advice = " Numbers may count from 0 or from 1: give the letter." if answer.isdigit() else ""
    return Rejection("answer_not_an_option", f"The answer {excerpt(answer)} names no option.{advice}")


def _with_text(answer: str, options: dict[str, str]) -> list[str]:
    # The exact text comes first: genotypes differ by case alone.
    exact = [letter for letter, text in options.items() if text == answer]
    return exact or [letter for letter, text in options.items() if identity(text) == identity(answer)]


def _without_letters(stem: str, options: dict[str, str], letter: str, origin: Origin) -> ExamItem | Rejection:
    # `A和B` means nothing once letters are gone, unless the letters are the subject, as with vitamins or blood groups.
    pointers = {text for text in options.values() if _NAMES_OPTIONS.fullmatch(text)}
    if any(_LONE_LETTER.search(text) for text in options.values() if text not in pointers) or "维生素" in stem:
        pointers = set()
    if len(pointers) > len(options) - 2:
        pointers = set()
    key = options[letter]
    if key in pointers:
        return Rejection("several_answers", f"The answer {excerpt(key)} names more than one option.")
    distinct = {identity(text): text for text in sorted(options.values(), reverse=True) if text not in pointers}
    distinct.pop(identity(key), None)
    if not distinct:
        return Rejection("too_few_options", "Every option says the same as the answer.")
    return ExamItem(origins=(origin,), stem=stem, key=key, distractors=tuple(sorted(distinct.values())))
