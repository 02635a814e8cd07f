"""The steps from a fact to its screened questions, which all lanes share."""

from collections.abc import Callable, Sequence

from caremi.evidence.trails import packed, recording
from caremi.flows.corpora import Corpora
from caremi.question_forms.audiences import with_audience
from caremi.question_forms.forms import questions_of
from caremi.question_forms.repeats import repeats
from caremi.question_forms.screening import screen_question
from caremi.schemas.construction import Construction, FactRow, QuestionRow, Result
from caremi.schemas.facts import Fact
from caremi.schemas.steps import Rejection

Screen = Callable[[Fact, int], Fact | Rejection]  # given a fact with its evidence, and the corpora's size in passages


def finish_facts(corpora: Corpora, screen: Screen, facts: Sequence[tuple[Fact, str]]) -> list[tuple[Result, bytes]]:
    """Each fact comes with the digest of its claim, and each result with its trail. Any process can take a batch."""
    library = corpora.library()
    passages = sum(corpus.kept for corpus in library.counts())
    results = []
    for (found, trail), (given, claim) in zip(library.traced([fact for fact, _ in facts]), facts, strict=True):
        fact = _own_evidence_first(found, given) if given.evidence else found
        with recording(trail):
            screened = screen(fact, passages)
        if fact.assisted and not fact.falsehoods:  # a model's statement has no denial, so it would only ever be true
            screened = Rejection("no_false_statement", "The evidence leaves none of its false statements surely false.")
        if isinstance(screened, Rejection):
            result = Result(("evidence", screened), FactRow.of(with_audience(fact), claim))
        else:
            result = with_questions(screened, claim)
        results.append((result, packed(trail)))
    return results


def trusted(fact: Fact, _passages: int) -> Fact:
    """The screen of a fact that needs no evidence."""
    return fact


def with_questions(fact: Fact, claim: str) -> Result:
    fact = with_audience(fact)
    questions = tuple(QuestionRow.of(question, screen_question(question)) for question in questions_of(fact))
    return Result(None, FactRow.of(fact, claim), questions)


def _own_evidence_first(found: Fact, given: Fact) -> Fact:
    """A fact that comes with a passage keeps it. Only strong support, or a passage against it, is worth adding."""
    quoted = given.evidence[0]
    telling = (passage for passage in found.evidence if passage.support == "strong" or passage.favours)
    others = (passage for passage in telling if passage.text not in quoted.text and quoted.text not in passage.text)
    return found.model_copy(update={"evidence": (quoted, *others), "support": quoted.support})


def screen_together(made: Construction) -> None:
    """The checks that need every question at once."""
    dropped = repeats(question for _, result in made.results for question in result.questions)
    made.results = [(origins, _screened(result, dropped)) for origins, result in made.results]


def _screened(result: Result, dropped: dict[str, Rejection]) -> Result:
    if result.dropped:
        return result
    questions = tuple(
        question._replace(reason=dropped[question.id].reason, detail=dropped[question.id].detail)
        if question.id in dropped
        else question
        for question in result.questions
    )
    if all(question.reason for question in questions):
        return Result(
            ("questions", Rejection("no_question", "None of its questions passed screening.")), result.fact, questions
        )
    return Result(None, result.fact, questions)
