"""Suggestions for mistyped words, and users' text made fit for a one-line message."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

_LONGEST_QUOTE = 60


def nearest(word: str, known: Iterable[str], *, cutoff: float = 0.6) -> str | None:
    """The known word that is most like `word`, whatever the case of either."""
    by_lower_case = {each.lower(): each for each in known}
    matches = get_close_matches(word[:_LONGEST_QUOTE].lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[matches[0]] if matches else None


def as_known(word: str, known: Collection[str]) -> str:
    """The known word, if only one differs from `word` in nothing but case. Otherwise `word`."""
    alike = [] if word in known else [each for each in known if each.lower() == word.lower()]
    return alike[0] if len(alike) == 1 else word


def printable(text: str) -> str:
    """One line that cannot steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in " ".join(text.split()))


def quote(text: str) -> str:
    if len(text) > _LONGEST_QUOTE:
        text = text[: _LONGEST_QUOTE - 3] + "..."
    return f"`{printable(text)}`"
