"""Writes the next sheets for one expert as a workbook."""

import math
from datetime import datetime
from io import BytesIO
from pathlib import Path

from xlsxwriter import Workbook

from caremi.expert_review.agenda import plan_review
from caremi.expert_review.focus import focus_of
from caremi.expert_review.form.wording import REJECT_REASONS
from caremi.expert_review.rechecking import settle_verdicts
from caremi.expert_review.spreadsheets.layout import ASKED, HEADINGS, REMOVE, SHOWN, code_of, decisions_of, shown_cells
from caremi.inputs.atomic import write_atomically
from caremi.inputs.gitignore import ignore
from caremi.inputs.workspace import Workspace
from caremi.ledger import queues as stored
from caremi.ledger.decisions import current_decisions
from caremi.ledger.recording import record_run
from caremi.ledger.store import Ledger, Row
from caremi.schemas.errors import CaremiError
from caremi.schemas.review import Level, Sent
from caremi.schemas.selection import Selection

_GUIDE = (
    "每行一条，请在黄色格子里填写。正确陈述今天仍然成立、错误陈述确实错误，选“接受”。"
    f"要修改，选“修改”并写出改后的整句；不要某一句，填“{REMOVE}”。不该保留，选“剔除”和原因。拿不准，选“跳过”。"
    "题号和证据号可填多个，如：1、3。没看的行请留空。"
)
_WIDTHS = {"number": 5, "statements": 46, "questions": 56, "evidence": 70, "expert": 12, "code": 8}
_WIDTHS |= {name: 24 if name.startswith("new_") or name == "note" else 12 for name in ASKED}
_LINE, _TALLEST = 14, 409  # points; Excel allows no taller row


def export_spreadsheet(
    workspace: Workspace, expert: str, out: str | Path, limit: int, level: Level, only: Selection
) -> Row:
    expert, path, ledger = (
        " ".join(expert.lower().split()),
        Path(out).expanduser().resolve(),
        Ledger(workspace.ledger_path),
    )
    if not expert:
        raise CaremiError("No expert is named.", "Give their name, or the address of their Label Studio account.")
    if path.suffix.lower() != ".xlsx" or path.exists():
        raise CaremiError("A review spreadsheet must be a new .xlsx file.", "Give another --out.", path)
    with ledger.reading() as db:
        focus = focus_of(db, workspace, only, ())
    with ledger.writing() as db:
        run = record_run(db, "export", workspace.settings.topic, 0)
        judged = sum(each.status == "pending" and expert in each.barred for each in current_decisions(db).values())
        wanted = plan_review(workspace.settings.review, limit + judged if level == "first" else 0, db, run, focus)[
            level
        ]
        settle_verdicts(db, workspace.settings, run)
        ids = [each.sheet for each in wanted if expert not in each.barred]
        known, (_, salt) = stored.sheets(db, ids), stored.id_and_salt(db)
        sheets = [known[level, id_] for id_ in ids if focus.chosen is None or known[level, id_].subject in focus.chosen]
        if not sheets:
            raise CaremiError(f"No fact is waiting for {expert}.", "See `caremi review status`.")
    if path.is_relative_to(workspace.root):  # it holds private facts and corpus text
        ignore(workspace.root, [f"/{path.relative_to(workspace.root).as_posix()}"])
    write_atomically(path, _workbook(sheets[:limit], expert, salt))
    return {"file": str(path), "expert": expert, "facts": len(sheets[:limit])}


def _workbook(sheets: list[Sent], expert: str, salt: str) -> bytes:
    packed, columns = BytesIO(), list(HEADINGS)
    with Workbook(packed, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # so that the same sheets give the same bytes
        style = {
            "text_wrap": True,
            "valign": "top",
            "border": 1,
            "border_color": "#bbbbbb",
            "num_format": "@",
            "font_size": 10,
        }
        plain, bold = book.add_format(style), book.add_format(style | {"bold": True})
        blank = book.add_format(style | {"locked": False, "bg_color": "#fffbe6"})
        page = book.add_worksheet("审核")
        page.protect(options={"format_rows": True, "format_columns": True})  # a partial sort would misplace verdicts
        page.merge_range(0, 0, 0, len(SHOWN), _GUIDE, plain)
        page.set_row(0, 3 * _LINE)
        page.freeze_panes(2, 2)
        for column, name in enumerate(columns):
            page.set_column(column, column, _WIDTHS[name])
            page.write_string(1, column, HEADINGS[name], bold)
        for row, sheet in enumerate(sheets, start=2):
            cells = {
                "number": str(row - 1),
                **shown_cells(sheet),
                "expert": expert,
                "code": code_of(sheet, expert, salt),
            }
            page.set_row(row, min(_LINE * (1 + max(_lines(cells[name], _WIDTHS[name]) for name in SHOWN)), _TALLEST))
            for column, name in enumerate(columns):
                page.write_string(row, column, cells.get(name, ""), blank if name in ASKED else plain)
            choices = {"decision": decisions_of(sheet), "reason": REJECT_REASONS.values(), "compatible": ["是"]}
            for name, words in choices.items():
                at = (row, columns.index(name))
                page.data_validation(
                    *at, *at, {"validate": "list", "source": list(words), "error_message": "请从列表中选择。"}
                )
    return packed.getvalue()


def _lines(text: str, width: int) -> int:
    """A Chinese character takes about two of a column's units."""
    return sum(math.ceil(2 * len(line) / width) for line in text.splitlines())
