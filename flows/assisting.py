"""The assisted steps of a build. Only the models' replies are cached."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, get_args

from caremi.assistance import rewording
from caremi.assistance.askers import Sender
from caremi.assistance.steps import Steps
from caremi.exams.en_es.statements import QUOTED
from caremi.exams.screening import screen_exam_fact
from caremi.flows.finishing import finish_facts, with_questions
from caremi.flows.job import Job
from caremi.ledger.decisions import judged_facts
from caremi.ledger.store import Ledger
from caremi.prompts.replies import Fault
from caremi.schemas.construction import Construction, FactRow, ModelStep, Result, Stage, body_with_origins
from caremi.schemas.facts import Fact
from caremi.schemas.review import statements_digest
from caremi.schemas.rows import ExamItem, Origin

Judged = dict[tuple[str, str], Fact]  # by id and claim, as the experts first saw them
_FAULTS = set(get_args(Fault))


class Draft(NamedTuple):
    place: int  # in the construction's results
    fact: Fact
    claim: str


@dataclass
class Assistance:
    job: Job
    steps: Steps
    judged: Judged

    def reword_dropped(self, items: Sequence[ExamItem], made: Construction) -> None:
        """`made` holds the results of `items`, and no others."""
        if not (assistant := self.steps.rewording):
            return
        drafts, due = [], []
        for place, item in enumerate(items):
            dropped, row, _ = made.results[place][1]
            # No rule can tell whether a quoted question has one answer, so the model sees those too.
            is_quoted = row and row.shape == QUOTED and (row.id, row.claim) not in self.judged
            if is_quoted or (dropped and dropped[0] == "statements" and rewording.can_be_reworded(item, dropped[1])):
                claim = rewording.query_of(item)
                if earlier := self.judged.get((rewording.fact_id(item), claim)):
                    drafts.append(Draft(place, earlier.model_copy(update={"evidence": ()}), claim))
                else:
                    due.append((place, item, claim))
        worded = rewording.reword(assistant, [item for _, item, _ in due])
        for (place, item, claim), fact in zip(due, worded, strict=True):
            if isinstance(fact, Fact):
                drafts.append(Draft(place, fact, claim))
            else:
                made.results[place] = item.origins, Result(("reword", fact))
        self.finish("Evidence for reworded facts", drafts, made)

    def check_facts(self, made: Construction) -> list[Fact]:
        """Returns the facts that models dealt with. Those that experts have judged stay as the experts saw them."""
        checks, judged = self.steps.checks, self.judged
        by_text = {statements_digest(fact): fact for fact in judged.values()}
        drafts, ended = [], []
        for place, (origins, (dropped, row, _)) in enumerate(made.results):
            if row is None:
                continue
            fact = Fact.model_validate_json(body_with_origins(row, origins))
            if earlier := judged.get((row.id, row.claim)) or by_text.get(row.statements):
                if earlier.assisted and not dropped:
                    today = {name: getattr(fact, name) for name in ("subtopic", "evidence", "support")}
                    today["flags"] = tuple(dict.fromkeys(earlier.flags + fact.flags))
                    made.results[place] = origins, with_questions(earlier.model_copy(update=today), row.claim)
            elif dropped:
                ended.append(fact)
            else:
                drafts.append(Draft(place, fact, row.claim))
        for stage, check in checks:
            checked = check([draft.fact for draft in drafts])
            kept = []
            for (place, _, claim), (fact, rejection) in zip(drafts, checked, strict=True):
                if rejection:
                    made.results[place] = fact.origins, Result((stage, rejection), FactRow.of(fact, claim))
                    ended.append(fact)
                else:
                    kept.append(Draft(place, fact, claim))
            drafts = kept
        for place, fact, claim in drafts if checks else ():
            made.results[place] = fact.origins, with_questions(fact, claim)
        return ended + [draft.fact for draft in drafts]

    def finish(self, name: str, drafts: Sequence[Draft], made: Construction) -> None:
        step = partial(finish_facts, self.job.corpora, screen_exam_fact)
        results = self.job.runner.map(name, step, [(each.fact, each.claim) for each in drafts])
        for draft, (result, _) in zip(drafts, results, strict=True):
            made.results[draft.place] = made.results[draft.place][0], result


@contextmanager
def models_at_work(job: Job) -> Iterator[None]:
    """Gives the job its `assistance`, and then reports what the models cost and left unanswered."""
    from caremi.prompts.client import Models

    progress, ledger = job.runner.progress, Ledger(job.workspace.ledger_path)
    judged: Judged = {}
    if ledger.path.exists():
        with ledger.reading(built=False) as db:
            judged = judged_facts(db)

    def bar(name: str, total: int) -> Callable[[int], object]:
        return partial(progress.advance, progress.add_task(name, total=total))

    with Models(job.workspace) as models:
        sender = Sender(job.workspace, models, bar)
        job.assistance = Assistance(job, Steps(job.workspace, sender), judged)
        yield
    sender.finish()
    spent = models.meter.spent
    tokens = spent.input_tokens + spent.output_tokens
    progress.console.out(f"Models: {spent.calls:,} calls, {tokens:,} tokens, cost {spent.cost:,.2f}.", highlight=False)
    if unanswered := job.made.unanswered():
        counts = ", ".join(f"{stage} {count:,}" for stage, count in unanswered.items())
        remedy = "Those items are flagged, or counted in the funnel. The next build or refresh asks again."
        progress.console.out(f"No usable reply: {counts}. {remedy}", highlight=False)


def model_steps(job: Job, checked: Sequence[Fact]) -> list[ModelStep]:
    """The assisted steps that each source went through, with the items that got no usable reply."""
    settings, made = job.workspace.settings, job.made
    unanswered: Counter[tuple[str, str]] = Counter()
    for fact in checked:
        unanswered.update({(fact.origins[0].source, each.step) for each in fact.assisted if each.outcome in _FAULTS})
    endings: list[tuple[Origin, Stage, str]] = [(drop.origin, stage, drop.reason) for stage, drop in made.drops]
    endings += [(origins[0], end[0], end[1].reason) for origins, result in made.results if (end := result.dropped)]
    unanswered.update((origin.source, stage) for origin, stage, why in endings if why.startswith("unanswered_"))
    names = settings.source_names
    only = {"reword": names.get("exam", set()), "mine": names.get("mined", set())}
    return [
        ModelStep(source, step, unanswered[source, step])
        for step in settings.assist.steps
        for source in sorted(only.get(step, set().union(*names.values())))
    ]
