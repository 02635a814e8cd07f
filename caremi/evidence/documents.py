"""A corpus file as documents, with title, URL and date where the file gives them."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from caremi.evidence.dates import iso_date
from caremi.evidence.formats.extracted import Extracted
from caremi.inputs.records import JSON_SUFFIXES, JsonRecord, json_records
from caremi.inputs.tables import Columns, table_records
from caremi.inputs.text import DAMAGE, read_text
from caremi.schemas.errors import CaremiError
from caremi.schemas.steps import Rejection

_WEB_PAGES = (".html", ".htm", ".shtml", ".xhtml", ".mhtml", ".mht")
LAID_OUT = (".pdf", ".docx", *_WEB_PAGES)
TABLES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq")
PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp")
_OTHER_FORMATS = (".doc", ".wps", ".rtf", ".odt", ".epub", ".caj", ".ppt", ".pptx", ".webarchive")
FIELD_NAMES = {
    "text": ("text", "content", "contents", "body", "passage", "paragraph", "paragraphs", "正文", "内容", "文本"),
    "title": ("title", "name", "headline", "标题", "题目", "名称"),
    "url": ("url", "link", "source_url", "网址", "链接"),
    "date": (
        *("date", "updated", "updated_at", "published", "published_at", "publish_date", "publication_date"),
        *("pub_date", "日期", "更新日期", "发布日期", "发布时间", "year", "年份"),
    ),
}
DOCUMENT_COLUMNS = Columns(FIELD_NAMES, required=("text",), every_sheet=True)
_LONGEST_LABELS = 3000  # every passage of a document carries them
_DOC = re.compile(r"^<doc (?P<attributes>.*)>\n(?P<text>(?:(?!<doc |</doc>).*\n)*)(?P<end></doc>)?", re.MULTILINE)
_JSON_OPENING = re.compile(r'(?:\[\s*)?\{\s*"')
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:.*\n){1,50}?)---[ \t]*\n")


class Document(NamedTuple):
    row: int  # the record's number, or the line, page or paragraph on which the text starts
    text: str
    title: str | None = None
    url: str | None = None
    date: str | None = None
    rows_are_lines: bool = False
    row_ends: tuple[int, ...] = ()  # the offset at which each page or paragraph ends, where those are the rows

    def rows(self) -> list[str]:
        if self.row_ends:
            return [self.text[start:end] for start, end in pairwise((0, *self.row_ends))]
        return self.text.split("\n") if self.rows_are_lines else [self.text]


class BadRow(NamedTuple):
    row: int
    reason: str
    detail: str


_EMPTY = BadRow(1, "no_text", "The file holds no text.")


def documents(path: Path, first_pages: int | None = None) -> Iterable[Document | BadRow]:
    """For a quick look, only the `first_pages` of a PDF are read."""
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        remedy = "Save it as .docx, PDF or text, or move it out of the corpus."
        raise CaremiError(f"A corpus cannot be a {path.suffix} file.", remedy, path)
    if suffix in PICTURES:
        return [BadRow(1, "scanned", "The file is a picture. Run OCR on it.")]
    if suffix in LAID_OUT:
        return _unbroken_stretches(_extracted(path, first_pages))
    if suffix in TABLES:
        return _table_documents(path)
    if suffix in JSON_SUFFIXES:
        return _json_documents(path)
    text = read_text(path)
    opening = text[:200].lstrip()
    if _JSON_OPENING.match(opening):
        return _json_documents(path)
    if opening.startswith("<doc "):
        return _tagged_documents(text + "\n")
    front = _FRONT_MATTER.match(text)
    if front and (fields := dict(re.findall(r"(?m)^(\w+)[:：] *[\"']?(.{0,500}?)[\"']?[ \t]*$", front[1]))):
        return [_document(1 + front[0].count("\n"), text[front.end() :], fields, rows_are_lines=True)]
    title = re.match(r"# +(.+)", opening)
    return [Document(1, text, title[1].strip() if title else None, rows_are_lines=True)]


def _extracted(path: Path, first_pages: int | None) -> Extracted:
    if path.suffix.lower() == ".pdf":
        from caremi.evidence.formats.pdf import read_pdf

        return read_pdf(path, first_pages)
    if path.suffix.lower() in _WEB_PAGES:
        from caremi.evidence.formats.web import read_web_page

        return read_web_page(path)
    from caremi.evidence.formats.word import read_word

    return read_word(path)


def _unbroken_stretches(found: Extracted) -> Iterator[Document | BadRow]:
    """No sentence runs on over a page that cannot be read."""
    if not any(found.parts):
        yield _EMPTY
    for _, group in groupby(enumerate(found.parts, 1), key=lambda numbered: type(numbered[1])):
        parts = dict(group)
        yield from (BadRow(row, *part) for row, part in parts.items() if isinstance(part, Rejection))
        if any(texts := [part for part in parts.values() if isinstance(part, str)]):
            read = _document(min(parts), "".join(texts), found._asdict())
            yield read._replace(row_ends=tuple(accumulate(map(len, texts)))) if isinstance(read, Document) else read


def _table_documents(path: Path) -> Iterator[Document | BadRow]:
    row = 0
    for row, cells in table_records(path, DOCUMENT_COLUMNS):
        yield _from_row(row, cells)
    if not row:
        yield _EMPTY


def _from_row(row: int, cells: Mapping[str, str] | Rejection) -> Document | BadRow:
    if isinstance(cells, Rejection):
        return BadRow(row, *cells)
    if DAMAGE in cells["text"]:
        return BadRow(row, "damaged_text", "The row holds bytes that are not text.")
    return _from_record(row, dict(cells))


def _json_documents(path: Path) -> Iterator[Document | BadRow]:
    first, any_usable = None, False
    for row, record in json_records(path):
        yield (found := _from_record(row, record))
        first, any_usable = first or found, any_usable or isinstance(found, Document)
    if isinstance(first, BadRow) and not any_usable:
        remedy = "Each record must be a JSON object with the document in a `text` or `content` field."
        raise CaremiError(f"No record can be used. {first.detail}", remedy, path, first.row)


def _from_record(row: int, fields: JsonRecord | Rejection) -> Document | BadRow:
    if isinstance(fields, Rejection):
        return BadRow(row, *fields)
    text = _field(fields, "text")
    if isinstance(text, list) and all(isinstance(paragraph, str) for paragraph in text):
        text = "\n\n".join(text)
    if not isinstance(text, str) or not text.strip():
        return BadRow(row, "no_text", "The record has no `text` or `content`.")
    return _document(row, text.replace("\r\n", "\n"), fields)


def _tagged_documents(text: str) -> Iterator[Document | BadRow]:
    line, read_to = 1, 0
    for doc in _DOC.finditer(text):
        yield from _stray_lines(text[read_to : doc.start()], line)
        line += text.count("\n", read_to, doc.start())
        fields = {name: html.unescape(value) for name, value in re.findall(r'\b(\w+)="([^"]*)"', doc["attributes"])}
        if doc["end"]:
            yield _document(line + 1, doc["text"], fields, rows_are_lines=True)
        else:
            yield BadRow(line, "broken_doc", "This <doc> is never closed.")
        line, read_to = line + doc[0].count("\n"), doc.end()
    yield from _stray_lines(text[read_to:], line)


def _stray_lines(text: str, first_line: int) -> Iterator[BadRow]:
    for number, line in enumerate(text.split("\n"), first_line):
        if line.strip():
            yield BadRow(number, "broken_doc", "This line is outside any <doc>.")


def _document(row: int, text: str, fields: Mapping[str, Any], rows_are_lines: bool = False) -> Document | BadRow:
    title, url, date = (_plain(_field(fields, name)) for name in ("title", "url", "date"))
    if len(title or "") + len(url or "") > _LONGEST_LABELS:
        return BadRow(row, "too_long", f"Its title and URL have over {_LONGEST_LABELS:,} characters together.")
    return Document(row, text, title, url, date and iso_date(date), rows_are_lines)


def _field(fields: Mapping[str, Any], name: str) -> Any:
    given = {key.strip().lower(): value for key, value in fields.items()}
    return next((given[spelling] for spelling in FIELD_NAMES[name] if given.get(spelling)), None)


def _plain(value: Any) -> str | None:
    return None if value is None else str(value).strip() or None
