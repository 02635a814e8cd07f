"""From an exam item to a fact."""

import re

from caremi.exams.cases import Parts, lacks_findings, missing_context, split_stem
from caremi.exams.cleaning import BLANK, CleanStem, clean_option, clean_stem, stem_identity
from caremi.exams.en_es.statements import fact_from_question
from caremi.exams.facts import exam_fact
from caremi.exams.frames import Frame
from caremi.exams.joints import mismatch
from caremi.exams.negatives import is_negative, negative_frame
from caremi.exams.option_statements import bare_subject_frame, option_statement_frame
from caremi.exams.options import damage_in, is_about_others, is_reordering, sound_distractors
from caremi.exams.rewrites import LISTED, as_chief_agent, as_likeliest, canonical_ask
from caremi.exams.slots import ASKS, ATTRIBUTE, slot_frame
from caremi.exams.uniqueness import can_be_asked_openly, has_one_value
from caremi.exams.yes_no import is_yes_no, yes_no_statements
from caremi.language.folding import identity
from caremi.language.quantities import is_amount
from caremi.schemas.facts import Fact, Statement
from caremi.schemas.rows import ExamItem
from caremi.schemas.steps import Rejection

LONGEST_STEM = 2000  # characters, as are the next two
LONGEST_ASK = 120
LONGEST_OPTION = 200
MOST_FALSEHOODS = 4  # three fill a multiple choice; one is spare for those that evidence removes

_AMONG_OPTIONS = re.compile(f"{LISTED}|哪一?项|何[项者]")
_RANKED_AMONG_OPTIONS = re.compile(
    rf"{LISTED}(?!哪|何)[^，]*(?:中，?[^，]*最|最.{{1,4}}的[是为]$)|中，最[^，]+的[是为]$"
    r"|较[^，]{1,3}的[是为]$|(?<!比)较(?:为..|[差好高低大小多少强弱快慢轻重长短早晚])的[^，]{1,8}[是为]$"
    r"|^较[少多]|较(?:敏感|可靠|准确)[^，]{1,4}[是为]$|(?:首选|最[佳好])的?食[物品][是为]?$|^[^，中]{0,4}最[强弱高低大小多长短快慢]的[是为]$"
)
_LABEL = re.compile(rf"(?!.*(?:的|最|主要|首选|{ATTRIBUTE}是$)).{{8,}}")
_OPTIONS_AS_OBJECT = re.compile(rf"[过行有用备做取了循合的]{LISTED}(?!的?[哪何那]|说法|叙述|描述)")
_LEAST = re.compile("[少罕]见[^，]*$|最少[出发]|(?:帮助|意义|价值|可能性?|关系|影响)最[小少]")
_COULD_ALSO_HOLD = re.compile("(?:^|，)[^，最]*(?:伴有?|合并)$|(?:患[者儿]|病人)最可能[是为]$")
_SAYS_NOTHING = re.compile("^(?:[依因视随].{1,8}而(?:[异定]|.{0,3}不同)|不一定|不确定|无法[确判][定断]|密切相关)$")
_VAGUE_QUESTION = re.compile("哪种情况|哪一[种项]？")
_MERELY_POSSIBLE = re.compile("^[^最]*可[能以]?(?:发生|出现|见于|引起|导致|造成)[^，最]*$|^[^最]*可能有$")
_GIVES_A_REASON = re.compile("(?:原因|机制|理由)(?:主要)?[是为]?$|由于$|因为$|称为$")


def fact_from_item(item: ExamItem) -> Fact | Rejection:
    if item.language != "zh":
        return fact_from_question(item)
    if len(item.stem) > LONGEST_STEM or len(item.key) > LONGEST_OPTION:
        return Rejection("too_long", f"A stem may have {LONGEST_STEM} characters and a key {LONGEST_OPTION}.")
    stem, key = clean_stem(item.stem), clean_option(item.key)
    parts = split_stem(stem)
    if is_yes_no(stem.text, key, [clean_option(option) for option in item.distractors]):
        return _yes_no_fact(item, stem, parts, key)
    if rejection := _unusable(parts, key) or missing_context(stem, parts, key):
        return rejection
    ask = canonical_ask(parts.ask)
    ask = as_likeliest(ask, key) if parts.case else as_chief_agent(ask)
    if parts.case and _COULD_ALSO_HOLD.search(ask):
        return Rejection("best_among_options", "The patient may well have what the other options name, too.")
    frame = _frame(ask, key, bool(parts.case))
    if isinstance(frame, Rejection):
        return frame
    if stem.number and not parts.case and frame.shape == "copula" and _LABEL.fullmatch(ask) and not is_amount(key):
        return Rejection("matching_item", "The stem is one side of a matching exercise, and asks nothing by itself.")
    others = usable_options(item, key)
    if parts.case and any(is_reordering(key, other) for other in others):
        return Rejection("best_among_options", "The options order the same steps, and practice varies on the order.")
    statements = _statements(frame, ask, key, others)
    if isinstance(statements, Rejection):
        return statements

    # Hardly anything is impossible, so no distractor is surely false: it is only less likely.
    merely_possible = bool(_MERELY_POSSIBLE.search(ask)) and len(statements) > 1 and not frame.key_is_false
    if frame.fills_slot and not ASKS.search(ask):
        ask = statements[0].before  # with its copula made plain
    thin = lacks_findings(stem, parts)
    single = frame.fills_slot and "several_answers" not in item.flags and has_one_value(ask, key, bool(parts.case))
    is_open = single and not thin and can_be_asked_openly(ask, key, bool(parts.case)) and not _hedged(parts.ask, ask)
    is_open = (
        is_open and identity(key) not in stem_identity(item.stem) and not _VAGUE_QUESTION.search(frame.question or "")
    )
    compared = merely_possible or (not parts.case and bool(_RANKED_AMONG_OPTIONS.search(parts.ask)))
    return exam_fact(
        item,
        frame.shape,
        parts.case,
        statements,
        thin,
        subject=(frame.subject,) if frame.subject and not parts.case else (),
        single_answer=single,
        compared=compared,
        open_question=frame.question if is_open and not compared else None,
        choice_question=frame.question,
    )


def _yes_no_fact(item: ExamItem, stem: CleanStem, parts: Parts, key: str) -> Fact | Rejection:
    if damage := damage_in(parts.case + parts.ask):
        return Rejection("damaged_text", f"The stem has {damage}.")
    statements = missing_context(stem, parts, key) or yes_no_statements(stem, parts, key)
    if isinstance(statements, Rejection):
        return statements
    return exam_fact(item, "yes_no", parts.case, statements, lacks_findings(stem, parts), single_answer=True)


def _unusable(parts: Parts, key: str) -> Rejection | None:
    if len(parts.ask) < 2 or not key:
        return Rejection("no_question", "The stem asks nothing, or the key is empty.")
    if len(parts.ask) > LONGEST_ASK:
        return Rejection("too_long", f"What is asked runs over {LONGEST_ASK} characters.")
    if is_about_others(key):
        return Rejection("key_names_options", f"The key, {key}, has no meaning without the options.")
    if _SAYS_NOTHING.search(key):
        return Rejection("vague_key", f"The key, {key}, gives nothing by which to mark an answer.")
    if damage := damage_in(key) or damage_in(parts.case + parts.ask):
        return Rejection("damaged_text", f"The stem or its key has {damage}.")
    if BLANK in parts.case or parts.ask.count(BLANK) > 1:
        return Rejection("several_questions", "The stem has a blank besides the one that the key fills.")
    if _OPTIONS_AS_OBJECT.search(parts.ask):
        return Rejection("needs_options", "The stem speaks of the options, so it cannot stand without them.")
    if _LEAST.search(parts.ask):
        return Rejection("best_among_options", "The key is only the least so of the options given.")
    return None


def _frame(ask: str, key: str, has_case: bool) -> Frame | Rejection:
    if frame := option_statement_frame(ask, has_case):
        return frame
    if is_negative(ask) and not _GIVES_A_REASON.search(ask) and not (is_amount(key) and not ask.endswith("包括")):
        return negative_frame(ask)
    frame = slot_frame(ask, key, has_case) or (None if has_case else bare_subject_frame(ask, key))
    return frame or Rejection("unknown_shape", "No rule can word this stem as a statement.")


def usable_options(item: ExamItem, key: str) -> list[str]:
    """The distractors that are undamaged and make sense without the other options."""
    options = {clean_option(option) for option in item.distractors if len(option) <= LONGEST_OPTION} - {key, ""}
    return sorted(option for option in options if not (is_about_others(option) or damage_in(option) or "。" in option))


def _statements(frame: Frame, ask: str, key: str, others: list[str]) -> list[Statement] | Rejection:
    """The true statement, then the false ones."""
    keyed = frame.fill(key)
    if not keyed:
        return Rejection("fragment", "The key is a fragment that makes no sentence with the stem.")
    if ASKS.search(keyed.before + keyed.after):
        return Rejection("several_questions", "The stem asks something besides what the key answers.")
    if says := mismatch(keyed):
        return Rejection("bad_joint", f"The key makes no sound sentence with the stem: {says}.")
    filled = map(frame.fill, sound_distractors(ask, key, others))
    rest = [statement for statement in filled if statement and not mismatch(statement)]
    rest.sort(
        key=lambda statement: statement.before != keyed.before
    )  # so that the wording does not tell true from false
    if frame.key_is_false:
        return [rest[0], keyed] if rest else Rejection("no_true_option", "No other option makes a true statement.")
    return [keyed, *rest[:MOST_FALSEHOODS]]


def _hedged(given: str, ask: str) -> bool:
    """Whether the stem as given makes the key only a possible answer, or only the best of those listed."""
    if ask.endswith("最可能的诊断是"):
        return False  # the findings decide, with or without options
    if "最" not in given:
        return "可能" in given or bool(re.search("最[宜应]选?用$", ask))
    return bool(_AMONG_OPTIONS.search(given)) and not ask.endswith("诊断是")
