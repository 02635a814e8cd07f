"""Reads term lists: a user's plain word list, and the graded list of the maternity topic."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from caremi.inputs.tables import Columns, table_records, top_rows
from caremi.inputs.text import read_text
from caremi.inputs.workbooks import is_workbook
from caremi.language.characters import HAN
from caremi.language.folding import fold
from caremi.schemas.errors import CaremiError
from caremi.schemas.steps import Rejection

MATERNITY_TERMS = Path(__file__).with_name("topic_terms.toml")
GENERAL = "general"
MAX_LIST_BYTES = 5_000_000

_COLUMNS = Columns(
    {
        "term": ("terms", "word", "words", "keyword", "keywords", "术语", "关键词", "主题词", "词", "词语", "词条"),
        "subtopic": ("category", "topic", "类别", "分类", "主题", "子主题"),
    },
    required=("term",),
    without_header={1: ("term",)},
)
_HEADING = re.compile(r"[\[【](.+)[\]】]|(.+):")
_BULLET = re.compile(r"^(?:[-*•·] ?|\d+[.、)](?!\d))")
# A space or comma parts Chinese terms, but not those of `vitamin d` or `1,25-二羟维生素d`.
_SEPARATOR = re.compile(rf"[\t;、|]|(?<!\d),|,(?!\d)|(?<={HAN}) +(?={HAN})")
_JIEBA_COLUMNS = re.compile(rf"(?<={HAN})\s+\d+(?:\s+[a-z]{{1,3}})?$")


class Term(NamedTuple):
    subtopic: str
    strength: Literal["strong", "weak"]


def read_word_list(path: Path) -> dict[str, str]:
    """Each folded term with its subtopic: the heading above its first mention."""
    if not path.is_file():
        remedy = 'Set `topic` to "maternity", "all" or the path of a word list, relative to caremi.toml.'
        raise CaremiError("There is no word list at this path.", remedy, path)
    if path.stat().st_size > MAX_LIST_BYTES:
        raise CaremiError("A word list can be 5 MB at most.", "Check that `topic` names the right file.", path)
    if path.suffix.lower() in (".docx", ".doc", ".rtf", ".pdf", ".json"):
        raise CaremiError("A word list must be plain text.", "Save it as a .txt file with a term on each line.", path)
    subtopics: dict[str, str] = {}
    for heading, line in _table_lines(path) if _is_table(path) else _text_lines(path):
        for cell in _SEPARATOR.split(_JIEBA_COLUMNS.sub("", _BULLET.sub("", line))):
            term = cell.strip(" \"'“”。")
            if any(map(str.isalpha, term)):
                subtopics.setdefault(term, "_".join(heading.split()) or GENERAL)
    if not subtopics:
        raise CaremiError("This word list has no terms.", "Write one term on each line.", path)
    return subtopics


def _is_table(path: Path) -> bool:
    """Under a header, the other columns hold no terms."""
    if path.suffix.lower() not in (".csv", ".tsv"):
        return is_workbook(path)
    return any(map(_COLUMNS.is_header, top_rows(path, _COLUMNS)[:3]))


def _table_lines(path: Path) -> Iterator[tuple[str, str]]:
    for number, record in table_records(path, _COLUMNS):
        if isinstance(record, Rejection):
            raise CaremiError(record.detail, "Correct that row.", path, number)
        for line in fold(record["term"]).splitlines():
            yield fold(record.get("subtopic", "")), line


def _text_lines(path: Path) -> Iterator[tuple[str, str]]:
    heading = ""
    for written in fold(read_text(path)).splitlines():
        line = written.partition("#")[0].strip().strip(',"')
        if found := _HEADING.fullmatch(line):
            heading = found[1] or found[2]
        else:
            yield heading, line


def read_maternity_terms() -> tuple[dict[str, Term], list[str]]:
    """The graded terms, in the file's order, and the words that only look like them."""
    tables = tomllib.loads(MATERNITY_TERMS.read_text(encoding="utf-8"))
    lookalikes = tables.pop("lookalikes").split()
    terms = {
        term: Term(subtopic, strength)
        for subtopic, table in tables.items()
        for strength, listed in table.items()
        for term in listed.split()
    }
    return terms, lookalikes
