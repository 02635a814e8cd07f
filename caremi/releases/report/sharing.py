"""What a report that may be shared can say of free text: source rows, the details of drops, and experts' notes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, pairwise

from markupsafe import Markup

from caremi.language.characters import HAN
from caremi.language.folding import fold
from caremi.releases.privacy import Privacy

_ADDRESS = re.compile(
    r"[a-z]+://[!-~]+|[\w.+-]+@[\w-]+(?:\.[\w-]+)+|\b(?:localhost|\d+(?:\.\d+){3}):\d+|\b1[3-9]\d{9}\b", re.ASCII
)
# A dose such as `5 mg /kg/d` is no path, and nor is 血压/心率/体温.
_START = r"(?<![^\s(\"'=:,：，（“])(?:~|[A-Za-z]:)?[/\\](?!(?:kg|m2|m²|m[lL]|L|d|h|min)/)"
_START_IN_CHINESE = rf"(?<={HAN})(?:[A-Za-z]:[/\\]|~/|/(?=(?:home|Users|mnt|data|srv|tmp|var|opt)/))"
_FOLDERS = re.compile(rf"(?:{_START}|{_START_IN_CHINESE})(?:[^\s/\\][^/\\\n]*[/\\])+")
_ID = re.compile(r"\b[0-9a-f]{16}\b")
_TELLS = 0.6  # of a private text's pairs of characters; low, since a lost example costs little
_QUOTE = 12  # characters in a row


def without_places(value: object) -> object:
    """Hides addresses and folders. Users and servers name topics, models and faults, so one can stand in any text."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return _FOLDERS.sub("…/", _ADDRESS.sub("[address]", value))


class Secrets:
    """Tells whether a text would give a private fact away. A dropped row can: it may be a copy, or share a patient."""

    def __init__(self, privacy: Privacy) -> None:
        self.ids = privacy.sides.hidden
        hidden = [each for each in privacy.wordings if each.id in self.ids]
        told = (
            text
            for each in hidden
            for text in (each.case, each.before + each.key + each.after, *(name + each.key for name in each.subject))
        )
        self._texts = [pairs for pairs in map(_pairs, set(told)) if pairs]
        self._holders = defaultdict(list)
        for number, pairs in enumerate(self._texts):
            for pair in pairs:
                self._holders[pair].append(number)
        self._ends = {(_bare(name), _bare(each.key)) for each in hidden for name in each.subject}

    def are_in(self, text: str) -> bool:
        if not self.ids:
            return False
        shared, bare = Counter(chain.from_iterable(self._holders.get(pair, ()) for pair in _pairs(text))), _bare(text)
        return (
            not self.ids.isdisjoint(_ID.findall(text))
            or any(count >= _TELLS * len(self._texts[number]) for number, count in shared.items())
            or any(name in bare and key in bare for name, key in self._ends)
        )


def quotes(text: str, passages: Iterable[str], own_words: str) -> bool:
    """Whether it repeats a passage, other than in words that are shown anyway."""
    bare, own = _bare(text), _bare(own_words)
    runs = [run for at in range(len(bare) - _QUOTE + 1) if (run := bare[at : at + _QUOTE]) not in own]
    return any(run in passage for passage in map(_bare, passages) for run in runs)


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(_bare(text)))
