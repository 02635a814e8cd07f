"""A workspace with any number of made-up candidates, written to the ledger without a build."""

import random
from itertools import count
from pathlib import Path

from caremi.ledger.recording import record_construction, record_run
from caremi.ledger.store import Ledger
from caremi.question_forms.forms import questions_of
from caremi.schemas.base import content_id
from caremi.schemas.construction import Construction, FactRow, QuestionRow, Result
from caremi.schemas.evidence import Evidence
from caremi.schemas.facts import Fact, Statement
from caremi.schemas.rows import Origin

SYLLABLES = "阿贝策岱恩菲戈赫济柯洛玛诺欧帕琪瑞斯泰维希雅泽岚曼"


def made_up_workspace(folder: Path, questions: int) -> set[str]:
    """Returns the ids of its facts. Each has three passages of 300 characters, and about three questions."""
    made, numbers = Construction(), count(1)
    while questions:
        fact = made_up_fact(next(numbers))
        asked = tuple(QuestionRow.of(question, None) for question in questions_of(fact))[:questions]
        made.results.append((fact.origins, Result(None, FactRow.of(fact, fact.id), asked)))
        questions -= len(asked)
    folder.mkdir(exist_ok=True)
    (folder / "caremi.toml").write_text('sources = [{format = "medqa", path = "exam.jsonl"}]\n')
    with Ledger(folder / "ledger.duckdb").writing() as db:
        record_construction(db, made, record_run(db, "build", "all", 0))
    return {result.fact.id for _, result in made.results}


def made_up_fact(number: int) -> Fact:
    chance, fact_id = random.Random(number), content_id(str(number))

    def word(length: int) -> str:
        return "".join(chance.choices(SYLLABLES, k=length))

    subject = f"{word(6)}{number}型综合征首选的治疗药物是"  # or two could be taken for one, and contradict
    truth, *falsehoods = (Statement(before=subject, key=f"{word(5)}霉素") for _ in range(4))
    texts = [f"{truth.text}。{word(275)}" for _ in range(3)]
    return Fact(
        origins=(Origin("medqa", "exam.jsonl", number),),
        id=fact_id,
        slot_id=fact_id,
        family="exam",
        shape="copula",
        case=f"女，{chance.randint(20, 45)}岁，发热伴腹痛{chance.randint(2, 9)}天，查体下腹有压痛。",
        truth=truth,
        falsehoods=tuple(falsehoods),
        single_answer=True,
        open_question=f"{subject}什么？",
        evidence=tuple(
            Evidence(id=content_id(text), corpus="book", ref=f"book.txt:{number}", text=text, support="strong")
            for text in texts
        ),
        support="strong",
    )
