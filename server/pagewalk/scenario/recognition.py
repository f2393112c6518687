"""Tells what a file is from a glance at it."""

import re
from pathlib import PurePath

from pagewalk.language.files import OR_WINDOWS_1252, decode_text, encoding_of
from pagewalk.language.pasted import PLAIN_CHARACTERS
from pagewalk.scenario.schema import SCENARIO_KEYS

_SCENARIO_KEY = re.compile(
    rf"""^[\s{{]{{0,8}}["']?(?:{"|".join(SCENARIO_KEYS)})["']?\s*:"""
    r"|^\s{0,16}- \{?(?:do|core):",
    re.MULTILINE | re.IGNORECASE,
)
_STRACE_LINE = re.compile(r"^(?:[\d\[][^\n(]{0,80}\s)?\w+\(.*\)[^\S\n]+=\s", re.MULTILINE)
_LESSON_KEY = re.compile(r"tasks|predict", re.IGNORECASE)


def _head(data: bytes) -> str:
    text = data[:8192].decode(encoding_of(data), OR_WINDOWS_1252)
    return text.translate(PLAIN_CHARACTERS).replace("\r", "\n")


def looks_like_scenario(filename: str, head: bytes) -> bool:
    """Tells a scenario from an strace log, by its first bytes or else by its name."""
    text = _head(head)
    key, call = _SCENARIO_KEY.search(text), _STRACE_LINE.search(text)
    if key and call:  # a program's output, or a call that was pasted into prose
        return key.start() < call.start() and "steps" in text.lower()
    if key or call:
        return call is None
    return PurePath(filename).suffix.lower() in (".yaml", ".yml", ".json")


def is_scenario_or_log(head: bytes) -> bool:
    text = _head(head)
    return bool(_SCENARIO_KEY.search(text) or _STRACE_LINE.search(text))


def is_surely_log(head: bytes) -> bool:
    text = _head(head)
    return bool(_STRACE_LINE.search(text)) and not _SCENARIO_KEY.search(text)


def may_be_lesson(data: bytes) -> bool:
    return bool(_LESSON_KEY.search(decode_text(data)))
