"""Mark where one text departs from another, so that an expert need not compare them character by character."""

from difflib import SequenceMatcher

from markupsafe import Markup

_LEAST_ALIKE = 0.5  # below this, nearly everything would be marked


def marked(text: str, other: str) -> Markup:
    """`text` as HTML, with the parts that `other` lacks marked."""
    matcher = SequenceMatcher(None, text, other, autojunk=False)
    if matcher.ratio() < _LEAST_ALIKE:
        return Markup.escape(text)
    parts = ((action, text[start:end]) for action, start, end, _, _ in matcher.get_opcodes() if end > start)
    return Markup().join(
        part if action == "equal" else Markup("<mark>{}</mark>").format(part) for action, part in parts
    )
