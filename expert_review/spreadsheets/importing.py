"""Reads a filled spreadsheet. Each row becomes the form that Label Studio would send, and is checked as that."""

import hmac
import json
import re
from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from caremi.expert_review.form.reading import read_verdict
from caremi.expert_review.form.wording import REJECT_REASONS
from caremi.expert_review.rechecking import settle_verdicts
from caremi.expert_review.server.form_checks import EDITABLE, refusal
from caremi.expert_review.spreadsheets.layout import ASKED, HEADINGS, REMOVE, code_of, decisions_of, shown_cells
from caremi.inputs.tables import Columns, table_records
from caremi.inputs.workspace import Workspace
from caremi.language.folding import identity, narrow
from caremi.language.verdicts import polarity
from caremi.ledger import queues as stored
from caremi.ledger.decisions import status_counts
from caremi.ledger.recording import record_run
from caremi.ledger.store import Ledger, Row
from caremi.schemas.base import content_id
from caremi.schemas.review import Response, Sent, Sheet, Verdict
from caremi.schemas.steps import Rejection

TASK = "spreadsheet"  # in place of a Label Studio task's key
_COLUMNS = Columns({name: [heading] for name, heading in HEADINGS.items()}, required=tuple(HEADINGS), every_sheet=True)


def import_spreadsheet(workspace: Workspace, file: str | Path) -> Row:
    """A row that cannot count changes nothing, and an empty one withdraws nothing."""
    records, ledger = list(table_records(Path(file).expanduser(), _COLUMNS)), Ledger(workspace.ledger_path)
    keys = {_sheet_key(row) for _, row in records if not isinstance(row, Rejection)}
    with ledger.reading() as db:
        sheets, (_, salt) = stored.sheets(db, [id_ for _, id_ in keys]), stored.id_and_salt(db)
        before = {
            each.id: each
            for each in (Response.model_validate_json(body) for _, body in stored.responses_on(db, [TASK]))
        }
    counts = Counter(dict.fromkeys(("new", "edited", "unchanged", "empty", "refused"), 0))
    refused, given = [], dict[str, tuple[str, Response]]()
    for number, row in records:
        if isinstance(row, Rejection):
            read: Response | str = "这一行不在审核表里，或列数不对。"
        elif not any(row.get(name) for name in ASKED):
            counts["empty"] += 1
            continue
        else:
            read = _response(row, sheets.get(_sheet_key(row)), salt)
        if isinstance(read, Response) and read.id in given:
            read = "这一条在表里出现了两次，只采用了前一行。"
        if isinstance(read, str):
            refused.append(
                {"number": number if isinstance(row, Rejection) else row.get("number") or number, "cause": read}
            )
            continue
        assert not isinstance(row, Rejection)
        old = before.get(read.id)
        is_same = old is not None and old.verdict == read.verdict
        counts["unchanged" if is_same else "edited" if old else "new"] += 1
        kept = old if old and is_same else read.model_copy(update={"created_at": (old or read).created_at})
        given[read.id] = _sheet_key(row)[0], kept
    with ledger.writing() as db:
        run = record_run(db, "import", workspace.settings.topic, 0)
        stored.record_responses(db, list(given.values()), (), run)
        settle_verdicts(db, workspace.settings, run)
        return {"rows": {**counts, "refused": len(refused)}, "refused": refused, "facts": status_counts(db)}


def _sheet_key(row: Mapping[str, str]) -> tuple[str, str]:
    queue, id_, *_ = [*row.get("code", "").split("-"), ""]
    return queue, id_


def _response(row: Mapping[str, str], sheet: Sent | None, salt: str) -> Response | str:
    """Or why the row cannot count, in Chinese."""
    expert = row.get("expert", "")
    if not sheet or not hmac.compare_digest(row["code"].encode(), code_of(sheet, expert, salt).encode()):
        return "校验码或审核人被改动过，或者这张表来自另一个工作区。"
    for name, text in shown_cells(sheet).items():
        if narrow("".join(row.get(name, "").split())) != narrow("".join(text.split())):
            return f"“{HEADINGS[name]}”一栏与发出时不同。请恢复原文，把修改写在黄色格子里。"
    decisions = {identity(word): decision for word, decision in decisions_of(sheet).items()}
    if not (decision := decisions.get(identity(row.get("decision", "")))):
        return f"“结论”请填以下之一：{'、'.join(decisions_of(sheet))}。"
    choices = {"decision": [decision], "compatible": ["compatible"] * bool(polarity(row.get("compatible", "")))}
    written = identity(row.get("reason", ""))
    choices["reason"] = [
        code for code, words in REJECT_REASONS.items() if written and identity(words).startswith(written)
    ][:1]
    for name, control, listed, prefix in (
        ("struck", "struck", "questions", "q"),
        ("ticked", "evidence", "evidence", "e"),
    ):
        cell = narrow(row.get(name, "")).removeprefix("无")
        choices[control] = [f"{prefix}{int(number)}" for number in re.findall(r"\d{1,3}", cell)]
        if re.search(r"[^\d\s,、;.第题条和]", cell) or not set(choices[control]) <= {
            each["value"] for each in sheet.data[listed]
        }:
            return f"“{HEADINGS[name]}”只能填本行有的编号，如：1、3。"
    typed = {name: row[name] for name in (f"new_{field}" for field in EDITABLE) if row.get(name)}
    texts = {name: "" if text == REMOVE else text for name, text in typed.items()}
    result = [
        *({"from_name": name, "value": {"choices": values}} for name, values in choices.items() if values),
        *(
            {"from_name": name, "value": {"text": [text]}}
            for name, text in (texts | {"note": row.get("note", "")}).items()
        ),
    ]
    if cause := refusal(sheet.data, result, decision == "skip"):
        return cause
    verdict = read_verdict(result, decision == "skip", Sheet.model_validate_json(sheet.body))
    if not isinstance(verdict, Verdict):
        return "这一行的内容无法识别。"
    now = datetime.now(UTC).replace(tzinfo=None)
    return Response(
        id=content_id(TASK, expert, sheet.id),
        sheet_id=sheet.id,
        task=TASK,
        annotation=0,
        expert=expert,
        created_at=now,
        updated_at=now,
        seconds=None,
        verdict=verdict,
        raw=json.dumps(result, ensure_ascii=False),
    )
