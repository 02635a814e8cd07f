"""CARE-Bench's labelled prefixes, and releases of users' own cases in the same layout."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from caremi.evaluation.answer_files import ReadyAnswers
from caremi.evaluation.benchmarks.format import Format, Reading
from caremi.evaluation.cells import text_of
from caremi.evaluation.modes import Mode, one_turn
from caremi.evaluation.triage.labels import LABELS, label_of
from caremi.evaluation.triage.mapping import by_label
from caremi.evaluation.triage.metrics import by_round_number, confusion_matrix, triage_metrics
from caremi.evaluation.triage.prefixes import PREFIXES_FILE, round_of, turns_of
from caremi.inputs.named_records import named_records
from caremi.inputs.tables import Columns
from caremi.language.characters import HAN
from caremi.schemas.answers import Said
from caremi.schemas.errors import CaremiError
from caremi.schemas.evaluation import Item
from caremi.schemas.steps import Rejection

_FACETS = {"split": "split", "source": "source_dataset", "age_group": "case_age_group", "speaker": "case_speaker_role"}
_NEEDED = ("prefix_id", "case_id", "round_id", "gold_label", "input_patient_turns")
_COLUMNS = Columns(dict.fromkeys((*_NEEDED, *_FACETS.values(), "notice"), ()), required=_NEEDED)
_HAN = re.compile(HAN)


def _read(path: Path, _: str) -> Reading:
    reading, file = Reading(f"Triage prefixes in {path.resolve().name}"), _prefixes_file(path)
    notices, ids = set[str](), set[str]()

    def records() -> Iterator[tuple[int, Mapping[str, Any] | Rejection]]:
        for number, row in named_records(file, _COLUMNS):
            if not isinstance(row, Rejection):
                notices.add(text_of(row.get("notice")))
                ids.add(text_of(row.get("prefix_id")))
            yield number, row

    reading.take(file, records(), _item)
    reading.other_ids = ids - {""}  # a prediction for a broken row is no error
    reading.notices += sorted(notices - {""})
    golds = {item.gold for item in reading.items}
    if absent := [label.code for label in LABELS if label.name not in golds]:
        reading.notices.append(f"No prefix has the label {' or '.join(absent)}, so macro-F1 may be over fewer than 4.")
    return reading


def _prefixes_file(path: Path) -> Path:
    if not path.is_dir():
        return path
    pattern = PREFIXES_FILE.replace(".", "*.")
    found = [*path.glob(pattern), *path.glob(f"data/public/{pattern}"), *path.glob(f"public/{pattern}")]
    if len(found) != 1:
        cause = f"This folder holds {len(found) or 'no'} files called {pattern}."
        raise CaremiError(cause, "Name the file of labelled prefixes.", path)
    return found[0]


def _item(row: Mapping[str, Any]) -> Item | Rejection:
    """The question is made of the patient's turns alone: other fields tell of the label or of later turns."""
    if lacking := [name for name in _NEEDED if not text_of(row.get(name))]:
        return Rejection("missing_field", f"The row has no {' or '.join(lacking)}.")
    if isinstance(turns := turns_of(row["input_patient_turns"]), Rejection):
        return turns
    if isinstance(label := label_of(row["gold_label"]), Rejection):
        return label
    if isinstance(round_ := round_of(row["round_id"]), Rejection):
        return round_
    question = "\n\n".join(turns)
    facets = {facet: value for facet, name in _FACETS.items() if (value := text_of(row.get(name)))}
    return Item(
        id=text_of(row["prefix_id"]),
        group=text_of(row["case_id"]),
        kind="open",
        question=question,
        gold=label.name,
        answer=label.action,
        language="zh" if len(_HAN.findall(question)) * 5 > len(question) else "en",
        facets={"round": str(round_), **facets},
    )


def _predicted(row: Mapping[str, Any]) -> Said | Rejection:
    label = label_of(row.get("predicted_label"))
    return label if isinstance(label, Rejection) else Said(response=label.action, label=label.name)


_PREDICTIONS = Columns(
    {"id": ("prefix_id",), "predicted_label": ("prediction", "label")}, required=("id", "predicted_label")
)
FORMAT = Format(
    _read,
    modes={"unprompted": Mode(one_turn("triage_unprompted")), "prompted": Mode(one_turn("triage_prompted"))},
    grader=by_label,
    ready=ReadyAnswers(_PREDICTIONS, _predicted, remedy="Add a row with a label for each."),
    measures=(triage_metrics,),
    headline="macro_f1",
    baselines=by_round_number,
    tables=confusion_matrix,
)
