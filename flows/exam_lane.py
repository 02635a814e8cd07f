"""From exam files to results. Only rows whose content is new are worked on."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import cast

from more_itertools import chunked

from caremi.evidence.trails import packed
from caremi.exams.screening import screen_exam_fact
from caremi.exams.statements import fact_from_item
from caremi.flows.corpora import Corpora
from caremi.flows.finishing import finish_facts
from caremi.flows.job import Job, TopicSetting, distinct_names, load_topic
from caremi.flows.memo import Memo
from caremi.inputs.workspace import SETTINGS_FILE
from caremi.language.synonyms import are_synonyms
from caremi.schemas.base import content_id
from caremi.schemas.construction import Construction, Drops, Result
from caremi.schemas.errors import CaremiError
from caremi.schemas.facts import Fact
from caremi.schemas.families import ExamFormat
from caremi.schemas.rows import ExamItem
from caremi.schemas.settings import Source
from caremi.schemas.steps import Drop, Rejection, RowText, Sifted
from caremi.topics.topic import CHINESE_TOPIC


def read(job: Job, made: Construction) -> list[ExamItem]:
    exams = [(source, path) for source, paths in job.sources_of("exam") for path in paths]
    names = distinct_names([path for _, path in exams])
    key = content_id(job.inputs.sources["exam"], *names.values())
    files = cache(lambda: [_read(*exam, names[exam[1]]) for exam in job.runner.track("Read exams", exams)])
    texts = Memo(job.cache, "exam_texts", list[RowText]).parts(key, lambda: _taken_texts(files()))
    made.texts.append(chain.from_iterable(texts))
    memo = Memo(job.cache, "exam_rows", tuple[list[ExamItem], Drops])
    ((items, drops),) = memo.parts(key, lambda: [_merged(job, files())])
    files.cache_clear()
    made.drops += drops
    _point_out_chinese_topic(job, drops, is_all_lost=not items)
    return items


def row_id(row: ExamItem) -> str:
    return content_id(row.stem)


def finish(job: Job, rows: list[ExamItem], made: Construction) -> None:
    step, keys = partial(_finished, job.corpora), _keys(rows)
    results = job.run_on_corpora("Exam statements, evidence and questions", step, rows, keys, Result)
    made.results += zip((item.origins for item in rows), results, strict=True)
    if job.assistance:
        job.assistance.reword_dropped(rows, made)


def _finished(corpora: Corpora, items: Sequence[ExamItem]) -> list[tuple[Result, bytes]]:
    worded = list(map(fact_from_item, items))
    facts = [(fact, _exam_claim(fact)) for fact in worded if isinstance(fact, Fact)]
    finished, results = iter(finish_facts(corpora, screen_exam_fact, facts)), []
    for item, fact in zip(items, worded, strict=True):
        if isinstance(fact, Fact):
            result, trail = next(finished)
            results.append((_with_options(result, item, fact), trail))
        else:
            results.append((Result(("statements", fact)), packed([])))
    return results


def _with_options(result: Result, item: ExamItem, fact: Fact) -> Result:
    """Both as the row has them and as the statements do."""
    offered = (option for option in item.distractors if not are_synonyms(item.key, option))
    options = (item.key, *offered, *(statement.key for statement in (fact.truth, *fact.falsehoods)))
    return result._replace(fact=result.fact and result.fact._replace(options=tuple(sorted(set(options)))))


def _exam_claim(fact: Fact) -> str:
    falsehoods = sorted(falsehood.text for falsehood in fact.falsehoods)
    return content_id(fact.case, fact.truth.text, fact.open_question or "", *fact.flags, *falsehoods)


def _taken_texts(files: list[Sifted[ExamItem]]) -> Iterator[list[RowText]]:
    for file in files:
        yield from chunked(file.texts, 2000)
        file.texts.clear()


def _merged(job: Job, files: list[Sifted[ExamItem]]) -> tuple[list[ExamItem], Drops]:
    from caremi.exams.merge import merge_items  # loads networkx

    made = Construction()
    items = made.keep("read", files)
    # Each worker would load the segmenter, which pays only for many rows.
    keys, result = _keys(items, job.inputs.topic), cast(type[str | Rejection], str | Rejection)
    subtopics = job.run("Topic", partial(_subtopics, job.topic), items, keys, result, batch=10_000)
    on_topic = []
    for item, subtopic in zip(items, subtopics, strict=True):
        if isinstance(subtopic, Rejection):
            made.drop("topic", [Drop(item.origins[0], *subtopic)])
        else:
            on_topic.append(item.model_copy(update={"subtopic": subtopic}))
    return made.keep("merge", [merge_items(on_topic)]), made.drops


def _point_out_chinese_topic(job: Job, drops: Drops, is_all_lost: bool) -> None:
    off_topic = [Rejection(drop.reason, drop.detail) for stage, drop in drops if stage == "topic"]
    missed = off_topic.count(CHINESE_TOPIC)
    cause = f"The maternity topic has Chinese terms only, so it leaves out {missed:,} items in other languages."
    remedy = 'Set topic = "all", or the path of a word list in their language.'
    if is_all_lost and 0 < missed == len(off_topic) and job.sources_of("exam") == job.sources:
        raise CaremiError(cause, remedy, job.workspace.root / SETTINGS_FILE)
    if missed:
        job.runner.progress.console.out(f"{cause} {remedy}", highlight=False)


def _keys(items: list[ExamItem], basis: str = "") -> list[str]:
    return [
        content_id(
            basis, item.language, item.stem, item.key, item.subtopic, " ".join(item.flags), *sorted(item.distractors)
        )
        for item in items
    ]


def _subtopics(topic: TopicSetting, items: Sequence[ExamItem]) -> list[str | Rejection]:
    return list(map(load_topic(topic).of_item, items))


def _read(source: Source, path: Path, name: str) -> Sifted[ExamItem]:
    from caremi.exams.readers import read_exam

    read = read_exam(path, cast(ExamFormat, source.format), source.name)
    if name == path.name:
        return read
    kept = [item.model_copy(update={"origins": (item.origins[0]._replace(file=name),)}) for item in read.kept]
    dropped = [drop._replace(origin=drop.origin._replace(file=name)) for drop in read.dropped]
    return Sifted(kept, dropped, [(origin._replace(file=name), text) for origin, text in read.texts])
