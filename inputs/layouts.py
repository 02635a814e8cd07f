"""The layouts of source files, and which of them a file has, judged from its start."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from inputs.tables import Columns, heading, top_rows
from inputs.text import excerpt, open_text
from inputs.workbooks import is_workbook
from schemas.errors import CaremiError
from schemas.settings import ExamFormat, GraphFormat

SourceFormat = ExamFormat | GraphFormat
BiosRole = Literal["terms", "relations", "relation_names", "types", "type_names"]

LETTERS = "ABCDEFGHIJ"
HEAD_CHARACTERS = 50_000

LAYOUTS: dict[SourceFormat, str] = {
    "medqa": "JSON Lines with question, options, answer and answer_idx",
    "mlecqa": "a JSON array with qtext, options and answer",
    "cmexam": "CSV or xlsx with Question, Options and Answer",
    "careqa": "JSON or a table with question, op1 to op4 and cop",
    "exam": "a table with question (题干), answer (答案), and options (选项) or A, B, C…",
    "cpubmed": "lines of head@@type TAB relation TAB tail@@type",
    "triples": "a table with head (头实体), relation (关系) and tail (尾实体)",
    "bios": "a folder with ConceptTerms.txt or Concepts*.txt, and Relations*.txt or RelationTriplets.txt",
}

EXAM_COLUMNS = Columns(
    {
        "question": ("题干", "题目", "问题", "试题", "题目内容", "试题内容", "qtext", "stem", "question text"),
        "answer": ("正确答案", "答案", "参考答案", "标准答案", "correct answer", "answer key", "answer text", "key"),
        "answer_idx": ("answer letter", "correct option", "正确选项", "答案选项"),
        "options": ("选项", "备选项", "备选答案", "option", "choices"),
        "image": ("qimage", "图片", "配图"),
    }
    | {
        letter: (
            *(f"{word}{label}" for label in (letter, number) for word in ("option", "choice", "op", "选项")),
            f"{letter}选项",
            f"答案{letter}",
        )
        for number, letter in enumerate(LETTERS, 1)
    },
    required=("question",),
)

TRIPLE_COLUMNS = Columns(
    {
        "head": ("头实体", "主体", "主语", "实体1", "subject", "source", "head entity", "entity1", "h", "s"),
        "relation": ("关系", "谓语", "谓词", "关系类型", "predicate", "rel", "relation type", "relationship", "r", "p"),
        "tail": ("尾实体", "客体", "宾语", "实体2", "object", "target", "tail entity", "entity2", "t", "o"),
        "head_type": ("头实体类型", "主体类型", "实体1类型", "subject type", "source type"),
        "tail_type": ("尾实体类型", "客体类型", "实体2类型", "object type", "target type"),
    },
    required=("head", "relation", "tail"),
    without_header={3: ("head", "relation", "tail")},
)

# How the names of a BIOS release's files begin. The first match counts.
_BIOS_NAMES: dict[str, BiosRole] = {
    "conceptterms": "terms",
    "concepts": "terms",
    "relationnames": "relation_names",
    "relationtriplets": "relations",
    "relations": "relations",
    "semantictypes": "types",
    "semtypes": "types",
    "semanticnetwork": "type_names",
}
_CAREQA_FIELDS = {"question", "op1", "op2", "cop"}
_JSON_START = re.compile(r'^[ \t]*(?:\[\s*)?\{\s*"|\A\s*\[\s*\]', re.MULTILINE)
_JSON_FIELD = re.compile(r'"([^"\\\n]{1,40})"\s*:')
_BIOS_LINE = re.compile(r"^[A-Za-z]*\d+[|\t]", re.MULTILINE)
_TYPED_TRIPLE = re.compile(r"@@[^@\n]{1,100}[\t,;|][^@\n]{1,500}@@")


class Glance(NamedTuple):
    """What the start of a file shows."""

    text: str
    is_json: bool
    fields: frozenset[str]  # JSON names or the header's cells, as `heading` spells them
    format: SourceFormat | None


def glance(path: Path, characters: int = HEAD_CHARACTERS) -> Glance:
    text = "" if is_workbook(path) else head_text(path, characters)
    start = _JSON_START.search(text, 0, 5000)
    if start and (text.lstrip().startswith(("{", "[")) or "json" in path.suffix.lower()):
        fields = frozenset(map(heading, _JSON_FIELD.findall(text)))
        return Glance(text, True, fields, _json_format(fields))
    rows = top_rows(path, EXAM_COLUMNS)
    text = text or "\n".join("\t".join(row) for row in rows)
    header = next((row for row in rows if len(row) > 1 and EXAM_COLUMNS.is_header(row)), [])
    fields = frozenset(map(heading, header))
    if fields >= _CAREQA_FIELDS:
        return Glance(text, False, fields, "careqa")
    if not missing_exam_fields(fields):
        return Glance(text, False, fields, "cmexam" if {"question", "options", "explanation"} <= fields else "exam")
    return Glance(text, False, fields, _graph_format(path, text, rows))


def head_text(path: Path, characters: int = HEAD_CHARACTERS) -> str:
    with open_text(path) as file:
        return file.read(characters)


def bios_role(path: Path) -> BiosRole | None:
    if path.suffix.lower() not in (".txt", ".tsv"):
        return None
    return next((role for start, role in _BIOS_NAMES.items() if heading(path.stem).startswith(start)), None)


def missing_exam_fields(fields: frozenset[str]) -> list[str]:
    found = EXAM_COLUMNS.positions(fields).keys()
    needed = {"question": {"question"}, "options": {"options", "A", "B"}, "answer": {"answer", "answer_idx"}}
    return [field for field, any_of in needed.items() if not any_of & found]


def wrong_layout(path: Path, format: SourceFormat, seen: Glance, why: str = "") -> CaremiError:
    lines = [line for line in seen.text.splitlines() if line.strip()]
    if not lines:
        return CaremiError("This file is empty.", "Download or save it again, or leave it out of `path`.", path)
    cause = f"This is not in the {format} layout{why and f': {why}'}. It begins {excerpt(' ⏎ '.join(lines[:3]), 200)}."
    known = "".join(f"\n  {name}: {layout}" for name, layout in LAYOUTS.items())
    likely = f'It looks like {seen.format}: set format = "{seen.format}". ' if seen.format not in (None, format) else ""
    return CaremiError(cause, f"{likely}The layouts known are:{known}", path)


def _json_format(fields: frozenset[str]) -> ExamFormat | None:
    if fields >= _CAREQA_FIELDS:
        return "careqa"
    if missing_exam_fields(fields):
        return None
    if "qtext" in fields:
        return "mlecqa"
    return "medqa" if {"question", "options"} <= fields and fields & {"answeridx", "metainfo"} else "exam"


def _graph_format(path: Path, text: str, rows: list[list[str]]) -> GraphFormat | None:
    if 4 * len(_TYPED_TRIPLE.findall(text)) > text.count("@@"):
        return "cpubmed"
    has_header = any(map(TRIPLE_COLUMNS.is_header, rows))
    # BIOS's relations hold ids, so a relations.txt with names in it is someone's own table.
    if bios_role(path) and _BIOS_LINE.search(text) and not (has_header and not text.isascii()):
        return "bios"
    return "triples" if has_header else None
