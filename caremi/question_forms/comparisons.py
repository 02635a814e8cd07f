"""True/false questions for a key that is known only to beat the other options: each sets two views side by side.

The stem is said once and as it stands. The two questions differ only in the order of the views, so the wording tells
nothing.
"""

from caremi.question_forms.true_false import topic_of
from caremi.schemas.facts import Fact, Statement
from caremi.schemas.questions import Question

_ASKS = "两者相比，前者更准确吗？"


def comparison_questions(fact: Fact) -> list[Question]:
    if not fact.falsehoods:
        return []
    better, worse = fact.truth, fact.falsehoods[0]
    views = _in_one_slot if _share_a_slot(fact) else _as_statements
    (better_first, right), (worse_first, wrong) = views(better, worse), views(worse, better)
    return [
        Question(
            fact_id=fact.id,
            kind="tf",
            form=form,
            question=f"{fact.case}{asked}。{_ASKS}",
            gold=gold,
            answer=f"两者之中，更准确的是{right}。",
            wrong_answer=f"两者之中，更准确的是{wrong}。",
            key=better.key,
            wrong_key=worse.key,
        )
        for form, asked, gold in (("true_comparison", better_first, "yes"), ("false_comparison", worse_first, "no"))
    ]


def _share_a_slot(fact: Fact) -> bool:
    """Whether the options are values of one slot, and not claims or predicates of their own."""
    truth = fact.truth
    if _unquoted(truth) != _unquoted(fact.falsehoods[0]):
        return False
    if truth.after or truth.before.endswith("包括"):
        return True
    return truth.before != topic_of(truth.before) and not fact.shape.startswith(("which_is", "bare_subject"))


def _in_one_slot(first: Statement, second: Statement) -> tuple[str, str]:
    """The two views, and the first as an answer names it. 是 can stand in for any verb, but 包括 claims less."""
    before, after = _unquoted(first)
    verb = "包括" if before.endswith("包括") else "是"
    return f"有人认为，{before}{_quoted(first.key)}{after}；也有人认为{verb}{_quoted(second.key)}", _quoted(first.key)


def _as_statements(first: Statement, second: Statement) -> tuple[str, str]:
    topic = min(filter(None, (topic_of(first.text), topic_of(second.text))), default="")
    listing = f"{topic[2:-1]}包括" if topic else ""  # 关于X， has said what X包括 would
    one, other = (_quoted(each.text.removeprefix(topic).removeprefix(listing)) for each in (first, second))
    return f"{topic}有人认为{one}，也有人认为{other}", one


def _unquoted(statement: Statement) -> tuple[str, str]:
    """The words around the key, less any quotation marks that the key was given."""
    if statement.before.endswith("“") and statement.after.startswith("”"):
        return statement.before[:-1], statement.after[1:]
    return statement.before, statement.after


def _quoted(text: str) -> str:
    return "“" + text.replace("“", "‘").replace("”", "’") + "”"
