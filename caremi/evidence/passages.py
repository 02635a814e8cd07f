"""Splits a document into short passages. Each is a verbatim stretch of the document."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from caremi.evidence.headings import LABEL, SEPARATOR, Outline
from caremi.evidence.question_detection import is_question_line
from caremi.language.en_es import sentence_spans
from caremi.language.negation import NEGATIVE, negations_in

LONGEST = 360  # characters
LONGEST_EN_ES = 800  # English and Spanish take more of them to say as much
_FINISHED = re.compile(r"[。！？!?][”’\"」』）)\]\d\[]*$|[A-Za-z)]\.$")
_BREAKS = ("。！？", "；;", "，,")  # where to cut, best first
_WEAK_BREAKS = ("\n", "、. ")
_DENIED_REACH = 30  # characters
_NO_SENTENCE = 4 * LONGEST_EN_ES  # characters without a full stop
_MID_WORD = ("不", "未", "勿")  # whatever follows is no heading
_DANGLING = re.compile(r"(?:[不未勿，、]|(?:不[宜应得]|不[推建主提].|[无無]需|禁止|避免)(?:.?用)?|\b(?:not?|never))$")
_LIST_ENTRY = re.compile(r"[-*•·●①-⑳|]|[(（]?\d{1,2}[)）、]|\d{1,2}[.．](?!\d)|(?:问|答|[QA])\d*[:：]")
_ANSWER = re.compile(r"(?<=[\s吗呢？?])答[:：]")
_PUNCTUATION = re.compile(r"[，。；]|[a-z][,.](?: |$)")
_OPEN_ENDS = tuple("是为為的于於在和与與及或")
_WIDEST_SPACING = 2  # blank lines; a wider gap is a page break
_NARROWEST_PAGE = 12  # characters
_LONGEST_QUESTION = 80


class Passage(NamedTuple):
    line: int  # where it starts in the document, from 0
    heading: str
    text: str
    start: int  # its offset in the document
    prose: int  # the offset in `text` at which its own heading lines end


def passages(text: str, title: str | None = None, *, en_es: bool = False) -> Iterator[Passage]:
    longest, cut_of = (LONGEST_EN_ES, _cut_en_es) if en_es else (LONGEST, _cut)
    line = counted_to = 0
    for heading, start, prose, end in _paragraphs(text, title):
        while start < end:
            cut = end if end - start <= longest else cut_of(text, start, end)
            if shown := text[start:cut].strip():
                start = text.index(shown[0], start)
                line += text.count("\n", counted_to, start)
                counted_to = start
                yield Passage(line, heading, shown, start, prose - start if start < prose < cut else 0)
            start = cut


def _paragraphs(text: str, title: str | None) -> Iterator[tuple[str, int, int, int]]:
    """Each one's headings, and the offsets of its start, its prose and its end.

    A line that stops mid-sentence runs on, over blank lines too: that joins hard wraps and pages, and keeps a heading
    with what it heads. A question on a line of its own heads the paragraph that answers it.
    """
    outline = Outline(title)
    heading, start, prose, end = "", 0, 0, 0
    unfinished = question = ""  # the latest line, where it is one
    gap = ""
    for part in _lines_and_labels(text):
        if not (content := part.strip()):
            end, gap = end + len(part), gap + part.strip(" \t\u3000")
            continue
        opens, bare = (False, False) if unfinished.endswith(_MID_WORD) else outline.read(content)
        if unfinished and (opens or (gap and _stand_apart(text[prose:end][-LONGEST:], gap, content))):
            yield heading, start, prose, end
            start, unfinished = end, ""
        asks = not (unfinished or bare) and len(content) <= _LONGEST_QUESTION and _is_whole_question(content)
        if not unfinished:
            heading, prose = outline.path, end
            if question and not (opens or asks):
                heading = heading + SEPARATOR + question if heading else question
        end, gap, question = end + len(part), "", content if asks else ""
        if not bare:
            unfinished = "" if asks or content[-1] == "。" or _FINISHED.search(content[-8:]) else content
            if not unfinished:
                yield heading, start, prose, end
                start = end
    yield heading, start, prose, end


def _is_whole_question(line: str) -> bool:
    return is_question_line(line) and not _DANGLING.search(line)


def _stand_apart(paragraph: str, gap: str, following: str) -> bool:
    """Whether blank lines follow a title or part the entries of a list, rather than the halves of a sentence."""
    line = paragraph.rstrip().rpartition("\n")[2]
    if _DANGLING.search(line):
        return False
    if _LIST_ENTRY.match(following):
        return True
    if len(gap) > _WIDEST_SPACING or "\f" in gap or _PUNCTUATION.search(paragraph) or line.endswith(_OPEN_ENDS):
        return False
    is_wrapped = abs(len(line) - len(following)) <= 2 or _PUNCTUATION.search(following)
    return len(line) < _NARROWEST_PAGE or not is_wrapped


def _lines_and_labels(text: str) -> Iterator[str]:
    end = 0
    while end < len(text):
        line, start = text[end : (end := text.find("\n", end) + 1 or len(text))], 0
        if "】" in line or "［" in line or "【" in line or "｛" in line:  # far quicker than the pattern
            for label in LABEL.finditer(line, 1):
                if line[label.start()] != "[" or "】" in label[0]:
                    yield line[start : label.start()]
                    start = label.start()
        if "答" in line and (answer := _ANSWER.search(line, start)):
            yield line[start : answer.start()]
            start = answer.start()
        yield line[start:]


def _cut_en_es(text: str, start: int, end: int) -> int:
    """Before the last sentence that starts within reach. One sentence is kept whole, as its "not" may be anywhere."""
    reach = text[start : start + min(LONGEST_EN_ES, (end - start) * 2 // 3)]
    *_, (last, _) = sentence_spans(reach)
    if not last and (first := next(sentence_spans(text[start : min(end, start + _NO_SENTENCE)]))[1]) < _NO_SENTENCE:
        return start + first
    return start + (last or reach.rfind(" ") + 1 or len(reach))


def _cut(text: str, start: int, end: int) -> int:
    longest = min(LONGEST, (end - start) * 2 // 3)  # the last two pieces share what is left, so that neither is a stub
    earliest, latest = start + longest // 3, start + longest
    for marks in _BREAKS:
        if cut := 1 + max([text.rfind(mark, earliest, latest) for mark in marks]):
            return cut
    # Within a clause, a denial stays with what it denies.
    first = max(start, earliest - _DENIED_REACH)
    denials = [first + found.start for found in negations_in(text[first : latest + _DENIED_REACH], NEGATIVE)]
    for marks in (*_WEAK_BREAKS, text[earliest:latest]):
        for cut in range(latest, earliest, -1):
            if text[cut - 1] in marks and not any(-_DENIED_REACH <= at - cut < _DENIED_REACH for at in denials):
                return cut
    return max((at for at in denials if earliest <= at < latest), default=latest)
