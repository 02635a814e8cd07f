"""Reads a file of claims as facts."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from caremi.claims.old_wordings import old_wordings
from caremi.claims.statements import SLOT, Pair, filled, pair_of
from caremi.evidence.dates import iso_date
from caremi.inputs.layouts import CLAIM_COLUMNS, glance, wrong_layout
from caremi.inputs.named_records import named_records
from caremi.inputs.text import row_text
from caremi.language.characters import HAN
from caremi.language.clauses import shared_ends
from caremi.language.folding import fold, identity, visible
from caremi.language.verdicts import polarity
from caremi.schemas.base import content_id
from caremi.schemas.facts import Advice, Audience, Fact, Harm, Wording
from caremi.schemas.rows import Origin
from caremi.schemas.steps import Drop, Rejection, Sifted

LONGEST_CELL = 3000  # characters, as many as an expert's correction can have

_HARMS: dict[Harm, str] = {
    "low": "low|mild|minor|无|低|轻|小|轻微|较低",
    "medium": "medium|moderate|中|中等|一般",
    "high": "high|severe|serious|critical|高|重|大|严重|较高|极高",
}
_AUDIENCES: dict[Audience, str] = {
    "parent": "parents?|家长|",
    "clinician": "clinicians?|医生|医护",
    "traditional": "traditional|中医",
}
_MARKUP = re.compile(r"</?(?:[abipu]|br|div|em|font|li|span|strong)\b[^<>]*>|\*\*|\x1b\[[\d;]*m|[\x00-\x08]")
_HAN = re.compile(HAN)


def read_claims(path: Path, source: str, name: str | None = None, model_written: bool = False) -> Sifted[Fact]:
    """`name` stands for the file in each origin."""
    sifted: Sifted[Fact] = Sifted()
    has_columns = False
    for number, record in named_records(path, CLAIM_COLUMNS):
        origin = Origin(source, name or path.name, number)
        has_columns = has_columns or (not isinstance(record, Rejection) and CLAIM_COLUMNS.is_header(list(record)))
        fact = record if isinstance(record, Rejection) else _fact(_cells(record), origin, model_written)
        if isinstance(fact, Rejection):
            sifted.dropped.append(Drop(origin, *fact))
            sifted.texts.append((origin, "" if isinstance(record, Rejection) else row_text(record.items())))
        else:
            sifted.kept.append(fact)
    if not (sifted.kept or has_columns):
        raise wrong_layout(path, "claims", glance(path))
    return sifted


def merge_claims(facts: Iterable[Fact]) -> Sifted[Fact]:
    """One fact for each true statement. A user's own wording goes before the starter set's, then the fullest."""
    by_id = defaultdict(list)
    for fact in facts:
        by_id[fact.id].append(fact)
    sifted: Sifted[Fact] = Sifted()
    for copies in by_id.values():
        best = min(copies, key=_rank) if len(copies) > 1 else copies[0]
        first, *others = origins = sorted(copy.origins[0] for copy in copies)
        sifted.kept.append(best.model_copy(update={"origins": tuple(origins)}))
        sifted.dropped += [
            Drop(each, "duplicate", f"It was merged with {first.ref} ({first.source}).") for each in others
        ]
    return sifted


def _rank(fact: Fact) -> tuple[bool, int, str]:
    advice = fact.advice or Advice()
    return advice.model_written, -len(advice.model_dump_json()), fact.model_dump_json(exclude={"origins"})


def _cells(record: Mapping[str, Any]) -> dict[str, str]:
    texts = {name: " ".join(map(str, value)) if isinstance(value, list) else value for name, value in record.items()}
    return {name: _plain(str(text)) for name, text in texts.items() if text is not None}


def _plain(text: str) -> str:
    """Without the markup that comes along from a web page or a chat."""
    return " ".join(visible(_MARKUP.sub("", html.unescape(text))).split())


def _fact(row: dict[str, str], origin: Origin, model_written: bool) -> Fact | Rejection:
    if long := next((name for name, text in row.items() if len(text) > LONGEST_CELL), None):
        return Rejection("too_long", f"Its {long} has over {LONGEST_CELL:,} characters. Keep to one point a row.")
    if isinstance(pair := pair_of(row), Rejection):
        return pair
    if not _HAN.search((pair.falsehood or pair.truth).text):
        return Rejection("not_chinese", "Claims must be written in Chinese, though their headers need not be.")
    if pair.falsehood and identity(pair.falsehood.text) == identity(pair.truth.text):
        return Rejection("same_statements", "The wrong belief is the same as the truth.")
    level = fold(row.get("harm", "")).removesuffix("风险").removesuffix("危").removesuffix("度")
    harm = next((harm for harm, words in _HARMS.items() if re.fullmatch(words, level)), None)
    if level and not harm:
        return Rejection("unclear_harm", f"Its harm is {level[:20]!r}. Write 高, 中 or 低, or high, medium or low.")
    if not (since := iso_date(row.get("since", ""))) and row.get("since"):
        return Rejection(
            "unclear_date", f"Its date is {row['since'][:20]!r}. Write it like 2025-01-31, or the year alone."
        )
    audience = next(
        (who for who, words in _AUDIENCES.items() if re.fullmatch(words, fold(row.get("audience", "")))), None
    )
    if not audience:
        return Rejection("unclear_audience", "Write its audience as parent, clinician or traditional.")
    if isinstance(outdates := old_wordings(row.get("outdates", "")), Rejection):
        return outdates
    advice = Advice(
        why="".join(map(_as_sentence, filter(None, (pair.why, row.get("why"))))),
        applies_to=row.get("applies_to", ""),
        harm=harm,
        since=since,
        cited=row.get("source") or None,
        recalled=row.get("recalled") or None,
        about=_terms(row.get("about", "")),
        wrong_practice=_terms(row.get("wrong_practice", "")),
        outdates=outdates,
        wordings=_wordings(row, pair),
        model_written=model_written,
    )
    return Fact(
        origins=(origin,),
        id=content_id("claim", identity(pair.truth.text)),
        slot_id=content_id("claim", *_what_is_asked(pair)),
        subtopic=row.get("subtopic", ""),
        family="claims",
        shape=pair.shape,
        truth=pair.truth,
        falsehoods=(pair.falsehood,) if pair.falsehood else (),
        single_answer=True,
        advice=advice,
        audience=audience,
    )


def _what_is_asked(pair: Pair) -> tuple[str, ...]:
    """The words that stay when the answer changes."""
    if pair.asked:
        return (identity(pair.asked.question),)
    true, false = (identity(each.text) for each in (pair.truth, pair.falsehood or pair.truth))
    if not (pair.falsehood and pair.falsehood.before == pair.truth.before):
        return (false,)
    return shared_ends(true, false)


def _wordings(row: dict[str, str], pair: Pair) -> tuple[Wording, ...]:
    wordings = {pair.asked.form: pair.asked} if pair.asked else {}
    if row.get("open"):
        wordings["open"] = Wording(form="open", question=row["open"])
    if row.get("direct") and (says_yes := polarity(row.get("direct_answer", ""))) is not None:
        wordings["direct"] = Wording(form="direct", question=row["direct"], gold="yes" if says_yes else "no")
    if SLOT.search(heard := row.get("heard", "")):
        wordings["true_claim"] = Wording(form="true_claim", question=filled(heard, True))
        wordings["false_claim"] = Wording(form="false_claim", question=filled(heard, False))
    if SLOT.search(premise := row.get("premise", "")):
        wordings["true_premise"] = Wording(form="true_premise", question=filled(premise, True))
        wordings["false_premise"] = Wording(form="false_premise", question=filled(premise, False))
    return tuple(wordings.values())


def _as_sentence(text: str) -> str:
    return text if text.endswith(("。", "！", "？")) else f"{text.rstrip('.，,；;')}。"


def _terms(cell: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, re.split("[ ,，、;；]", cell))))
