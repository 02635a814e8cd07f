"""A PDF's pages as running text: headers dropped, wrapped lines joined, and scans and garbage told apart."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pypdfium2

from caremi.evidence.formats.extracted import Extracted, printed_date
from caremi.evidence.formats.legibility import is_garbled
from caremi.evidence.formats.pdf_lines import CELL_GAP, Line, Page, page_of
from caremi.evidence.headings import is_heading
from caremi.language.characters import HAN_RANGE
from caremi.schemas.errors import CaremiError
from caremi.schemas.steps import Rejection

MAX_PAGES = 5_000
MAX_BYTES = 1 << 30

_SCANNED = Rejection("scanned", "The page is a picture, with no text to read. Run OCR on the file.")
_GARBLED = Rejection("garbled", "The page's text layer is garbage, as from a broken font. Run OCR on the file.")
_LEAST_TEXT = 20  # characters; a scanner may stamp fewer on a picture
_LONG_HEADER = 15  # letters; enough to know it by, though OCR reads it differently on every page
_MARGIN = 0.12  # of the page's height
_PAGE_NUMBER = re.compile(
    r"\W*(?:第|page)? ?(?:\d{1,4}|[ivxⅠ-Ⅻ]{1,4}) ?(?:页|頁)?(?:\W*(?:共|of|/) ?\d+ ?[页頁]?)?\W*", re.I
)
_NOT_WORDS = re.compile(r"[\W\d]+")
_ENTRY = re.compile(
    r"[•●■◆①-⑳]|[(（]\d{1,2}[)）]|\d{1,2}(?:[．、)）]|\.(?!\d)|(?:\.\d+)+ )|[A-Z](?:\.\d+)+ |[表图] ?\d|[问答][:：]"
)
_SERIES = re.compile(f"中华人民共和国.*标准|[^{HAN_RANGE}]{{0,4}}")  # printed larger than the title
_NEAR = 6  # lines on either side, which show where a column's edges are


def read_pdf(path: Path, first_pages: int | None = None) -> Extracted:
    pages, pictured = _pages(path, first_pages)
    garbled = [is_garbled("".join(line.text for line in page.lines)) for page in pages]
    if 2 * sum(garbled) > sum(bool(page.lines) for page in pages):  # the rest is in the same fonts, mostly as figures
        garbled = [bool(page.lines) for page in pages]
    bodies, headers = _without_furniture(pages)
    parts: list[str | Rejection] = []
    for number, lines in enumerate(bodies):
        if garbled[number]:
            parts.append(_GARBLED)
        elif pictured[number] and sum(len(line.text) for line in lines) < _LEAST_TEXT:
            parts.append(_SCANNED)
        else:
            parts.append(_running_text(lines, bodies[number + 1] if number + 1 < len(bodies) else []))
    if not parts or not isinstance(parts[0], str):
        return Extracted(parts)
    front = "\n".join(line.text for line in pages[0].lines)
    return Extracted(parts, _title(bodies[0]), date=printed_date(front, headers))


def _pages(path: Path, first_pages: int | None) -> tuple[list[Page], list[bool]]:
    """Each page, and whether anything is drawn on it."""
    pages, pictured = [], []
    try:
        if path.stat().st_size > MAX_BYTES:
            raise CaremiError(f"This PDF is over {MAX_BYTES >> 30} GB.", "Split it.", path)
        with closing(pypdfium2.PdfDocument(path)) as document:
            if len(document) > MAX_PAGES:
                raise CaremiError(
                    f"This PDF has {len(document):,} pages; the limit is {MAX_PAGES:,}.", "Split it.", path
                )
            for number in range(len(document))[:first_pages]:
                with closing(document[number]) as page:
                    pages.append(page_of(page))
                    pictured.append(any(each.type != pypdfium2.raw.FPDF_PAGEOBJ_TEXT for each in page.get_objects()))
    except (pypdfium2.PdfiumError, OSError) as error:
        cause = "is locked with a password" if "password" in str(error) else "is cut short, damaged or cannot be opened"
        raise CaremiError(f"This PDF {cause}.", "Save a whole, unlocked copy, or leave it out.", path) from error
    return pages, pictured


def _without_furniture(pages: Sequence[Page]) -> tuple[list[list[Line]], list[str]]:
    """Each page's own lines, and the running headers: what recurs in the margins, numbers and OCR errors aside."""
    margins = [_in_margins(page) for page in pages]
    counts = Counter(words for lines in margins for words in {_NOT_WORDS.sub("", line.text) for line in lines})
    tops = [set(pairwise(_NOT_WORDS.sub("", lines[0].text))) if lines else set() for lines in margins]

    def is_header(line: Line, number: int) -> bool:
        words = _NOT_WORDS.sub("", line.text)
        fewest = max(2 + (len(pages) > 4), ("。" in line.text) * len(pages) / 2)
        if len(words) > 1 and counts[words] >= fewest:
            return True
        if line is not margins[number][0] or len(words) < _LONG_HEADER or "。" in line.text:
            return False
        near = tops[max(number - 4, 0) : number + 5]
        return sum(2 * len(tops[number] & other) > len(tops[number]) for other in near) > 2

    bodies, headers = [], list[str]()
    for number, (page, margin) in enumerate(zip(pages, margins, strict=True)):
        running = [line for line in margin if is_header(line, number)]
        lines = [line for line in page.lines if line not in running]
        heights = sorted(line.top for line in lines)
        outermost = (line for line in margin if line.top in heights[:1] + heights[-1:])
        numbers = [line for line in outermost if _PAGE_NUMBER.fullmatch(line.text)]
        bodies.append([line for line in lines if line not in numbers])
        headers += [line.text for line in running]
    return bodies, headers


def _in_margins(page: Page) -> list[Line]:
    lines = sorted(page.lines, key=lambda line: line.top)
    top = [line for line in lines[:3] if line.top < _MARGIN * page.height]
    return top + [line for line in lines[-3:] if line.top + line.size > (1 - _MARGIN) * page.height]


def _running_text(lines: Sequence[Line], next_page: Sequence[Line]) -> str:
    text, following = [], [*lines[1:], *next_page[:1]]
    for at, line in enumerate(lines):
        near = lines[max(at - _NEAR, 0) : at + _NEAR + 1]
        if at == len(following) or not _wraps(line, following[at], near):
            text.append(f"{line.text}\n")
        else:
            is_spaced = re.fullmatch("[!-,.-~][!-~]", line.text[-1] + following[at].text[0])
            text.append(line.text + " " * bool(is_spaced and not re.search(r"\d[.~]$", line.text)))
    return "".join(text)


def _wraps(line: Line, following: Line, near: Sequence[Line]) -> bool:
    """Whether a line ends only because its column does."""
    if (
        min(line.size, following.size) <= 0
        or _is_table_row(line)
        or _is_table_row(following)
        or is_heading(following.text)
        or _ENTRY.match(following.text)
    ):
        return False
    column = [other for other in near if abs(other.left - line.left) < 3 * line.size]
    is_longest = line.right > max(other.right for other in column) - 2 * line.size
    is_flush = sum(abs(other.right - line.right) < line.size for other in column) > 3  # below a wider abstract, say
    width = (line.right - line.left) / line.size  # in characters
    is_full = (is_longest and width > 12) or (is_flush and width > 8)
    if not is_full or not 0.7 < following.size / line.size < 1.4:
        return False
    if line.text[-1] not in "。！？.!?：":
        return True
    # After a full stop, only an indent elsewhere shows that this unindented line opens no paragraph.
    margin = min(other.left for other in column)
    return abs(following.left - margin) < line.size and any(other.left > margin + line.size for other in column)


def _is_table_row(line: Line) -> bool:
    """A numbered paragraph may have one gap, after its own heading."""
    return line.text.count(CELL_GAP) > bool(_ENTRY.match(line.text))


def _title(lines: Sequence[Line]) -> str | None:
    """The largest type on the first page. A file's own title is seldom more than the name of a draft."""
    lines = [line for line in lines if not _SERIES.fullmatch(line.text)]
    if not lines:
        return None
    sizes = sorted(line.size for line in lines)
    title = " ".join(line.text for line in lines if line.size > 0.95 * sizes[-1])
    return title if sizes[-1] > 1.2 * sizes[len(sizes) // 3] and len(title) <= 100 else None
