"""Reads a subject's whole entry for a passage that bears a triple out. A ranked search sees only its best few hits."""

import re
from itertools import accumulate

from caremi.evidence.aspects import SHOWN, aspects_of, is_off_topic
from caremi.evidence.headings import SEPARATOR
from caremi.evidence.patients import CHILDREN
from caremi.evidence.snippets import LONGEST_SHOWN
from caremi.knowledge_graphs.entries import Entry, Passage
from caremi.knowledge_graphs.false_support import false_support_in
from caremi.knowledge_graphs.mentions import sought
from caremi.schemas.evidence import Evidence
from caremi.schemas.facts import Fact

_OF_BABIES = re.compile("新生儿|早产儿|婴幼?儿|小儿")
_MOST_TRIED = 20  # sentences


def support_for(fact: Fact, entry: Entry) -> Evidence | None:
    head = fact.subject[0]
    aspect, _ = aspects_of(f"{fact.truth.before} {fact.truth.after}".replace(head, " "))
    patients, ranked = CHILDREN if _OF_BABIES.match(head) else "", []
    for passage, number, found in entry.sentences_with(fact.truth.key):
        sentence, (start, end) = found[0], entry.run_in.get(passage, (0, 0))
        is_run_in = start < found.end() <= end
        is_own = is_run_in or any(name in passage.heading for name in entry.names)
        is_named = any(name in sentence for name in entry.names)
        # What a book says of adults' 甲状腺功能亢进症 does not hold for 新生儿甲状腺功能亢进症.
        is_broader = patients in passage.heading and any(name in passage.heading for name in entry.section_names)
        # A short entry says "it shows as" once, and runs on with further signs.
        lead_in = passage.text[start : found.start()] if is_run_in and aspect == "sign" else ""
        is_shown = not aspect or bool(SHOWN[aspect].search(lead_in + sentence))
        is_headed = bool(aspect and SHOWN[aspect].search(passage.heading.rpartition("›")[2]))
        in_section = is_own or is_broader
        says_so = (in_section and is_headed) or ((in_section or is_named) and is_shown)
        # The headings above a run-in entry are another entry's, so they cannot put it off the topic.
        if says_so and (is_run_in or not is_off_topic(passage.heading, aspect)):
            is_exact = bool(sought(fact.truth.key).exactly_in(sentence))
            rank = (not in_section, not is_own, not is_headed, not is_exact, not is_named, len(sentence), passage.key)
            ranked.append((rank, passage, number, is_own or is_named, head * is_run_in))
    best = sorted(ranked, key=lambda each: each[0])[:_MOST_TRIED]
    quoted = (_quoted(entry, *each[1:]) for each in best)
    return next((passage for passage in quoted if not false_support_in(fact, passage, entry.section_names)), None)


def _quoted(entry: Entry, passage: Passage, sentence: int, is_strong: bool, run_in_title: str) -> Evidence:
    before = _back_to_subject(entry, passage)
    quoted = passage.corpus.store.evidence(passage.key, sentence, "strong" if is_strong else "partial", before)
    headings = SEPARATOR.join(filter(None, [quoted.heading, run_in_title]))
    return quoted.model_copy(update={"heading": headings or None})


def _back_to_subject(entry: Entry, passage: Passage) -> int:
    """How many earlier passages to quote, so that the text names its subject even without the headings."""
    store = passage.corpus.store
    earlier = (text.partition("\n")[2] for text in store.texts(store.around(passage.key)[0]))
    for count, text in enumerate(accumulate(earlier, initial=passage.text)):
        if len(text) <= LONGEST_SHOWN and any(name in text for name in entry.all_names):
            return count
    return 0
