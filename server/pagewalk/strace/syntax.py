"""The parts of one line of strace's output: who called, what, and how the line ends.

When strace writes to a terminal, the program's own output can land in front of a line or in the
middle of it. So a line's start and its end are recognised separately.
"""

import re
from typing import Literal, NamedTuple

from pagewalk.strace.arguments import MEMORY_CALLS, read_arguments

CREATING_CALLS = frozenset({"clone", "clone3", "fork", "vfork"})
EXECUTING_CALLS = frozenset({"execve", "execveat"})
_SAME_AS = {"mmap2": "mmap", "old_mmap": "mmap", "pkey_mprotect": "mprotect"}
FOLLOWED_CALLS = MEMORY_CALLS | CREATING_CALLS | EXECUTING_CALLS | {"exit_group"}
KNOWN_CALLS = (*_SAME_AS, *sorted(FOLLOWED_CALLS))
_NAMES = "|".join(KNOWN_CALLS)

# Most lines of a full log are other calls. This rules them out quickly.
may_matter = re.compile(r"map|protect|advise|brk|clone|fork|execve|exit|killed|attached").search

_BRACKETED_ID = r"\[pid\s++(?P<bracketed>\d{1,10})(?:<[^>]{0,80}>)?\]"
_BARE_ID = r"(?P<bare>\d{1,7})(?:<[^>]{0,80}>)?\s"
# What -t, -tt, -ttt, -r, -n and -i add.
_STAMPS = r"(?:\s*+(?:\d[\d:.]*+(?=\s)|\(\+[\s\d.]++\)|\[[\s\da-f?]++\])){0,5}\s*+"
_START = re.compile(
    rf"""\s*+ (?:{_BRACKETED_ID}|{_BARE_ID})? {_STAMPS}
    (?: (?P<called>\w++)\( | <\.\.\.\ (?P<resumed>\w++)\ resumed> | (?P<notice>\+\+\+|---)\s )""",
    re.VERBOSE | re.ASCII,
)
_ID_AFTER_OUTPUT = re.compile(rf"{_BRACKETED_ID}{_STAMPS}\Z", re.ASCII)
_BARE_ID_AFTER_OUTPUT = re.compile(rf"(?<![\d:.]){_BARE_ID}{_STAMPS}\Z", re.ASCII)
_START_AFTER_OUTPUT = re.compile(
    rf"(?P<called>{_NAMES})\(|<\.\.\. (?P<resumed>{_NAMES}) resumed>|(?P<notice>\+\+\+) "
)
_RESULT = re.compile(
    r"""= \s* (?P<value> 0x[0-9a-fA-F]{1,16} | -?\d{1,20} | \? ) (?: <[^>]*> )?
    (?: \s+ (?P<error> E[A-Z0-9_]+ ) )? (?: \s+ [(<] [^"]* | \s+ /\* .* )? \s* \Z""",
    re.VERBOSE | re.ASCII,
)
_UNFINISHED = re.compile(r"<(?:unfinished|detached|pid changed to \d+) \.\.\.>\s*\Z")
_GONE = re.compile(r"(?:exited with|killed by|superseded by execve in pid (\d{1,10})) ?")
_ATTACHED = re.compile(r"Process (\d{1,10}) attached")


class Start(NamedTuple):
    """`thread` is None where strace follows only one. `rest` is what follows the name."""

    kind: Literal["called", "resumed", "notice"]
    name: str
    thread: int | None
    rest: str


class Ending(NamedTuple):
    """`value` is None if the call is unfinished, has failed, or was cut short."""

    unfinished: bool = False
    failed: bool = False
    value: int | None = None


def read_start(line: str) -> Start | None:
    """The start of a line that concerns us, if this is one."""
    match = _START.match(line)
    if match is None:
        return _start_after_output(line)
    start = _start(match, match["bracketed"], match["bare"])
    if start.kind != "called" or start.name in FOLLOWED_CALLS:
        return start
    # Another call, unless the name is output with no newline: `100%munmap(`, `f(3)brk(`.
    glued = _start_after_output(line)
    if glued and '"' not in line[: len(line) - len(glued.rest)] and "process_madvise(" not in line:
        return glued
    return None


def _start_after_output(line: str) -> Start | None:
    for match in _START_AFTER_OUTPUT.finditer(line):
        before = line[max(0, match.start() - 160) : match.start()]
        bracketed, bare = _ID_AFTER_OUTPUT.search(before), _BARE_ID_AFTER_OUTPUT.search(before)
        start = _start(match, bracketed and bracketed[1], None if bracketed else bare and bare[1])
        if start.kind != "called" or _is_plausible(start):
            return start
    return None


def _is_plausible(start: Start) -> bool:
    if start.name in MEMORY_CALLS:
        return read_arguments(start.name, start.rest[:1024]) is not None
    return start.rest.startswith(("child_stack=", "{flags=", '"', ")", " <"))


def _start(match: re.Match[str], bracketed: str | None, bare: str | None) -> Start:
    kind: Literal["called", "resumed", "notice"]
    kind = "called" if match["called"] else "resumed" if match["resumed"] else "notice"
    thread = bracketed or bare
    return Start(
        kind,
        _SAME_AS.get(match[kind], match[kind]),
        int(thread) if thread else None,
        match.string[match.end() :],
    )


def read_ending(text: str) -> Ending | None:
    """How a line ends, or None if it breaks off."""
    if "...>" in text[-80:] and _UNFINISHED.search(text[-120:]):
        return Ending(unfinished=True)
    equals = text.rfind("=")
    result = _RESULT.match(text, equals) if equals >= 0 else None
    if result is None or not text[:equals].rstrip().endswith(")"):
        return None
    value = result["value"]
    if result["error"] or value[0] == "-":
        return Ending(failed=True)
    return Ending(value=None if value == "?" else int(value, 16 if "x" in value else 10))


def is_from_strace(line: str) -> bool:
    """Whether this is a whole line of strace's, about any call or signal."""
    match = _START.match(line)
    if match and match["notice"]:
        return line.rstrip().endswith(("+++", "} ---"))
    return bool(match or _start_after_output(line)) and read_ending(line) is not None


def begins_with_id(line: str) -> bool:
    """With -f and -o, strace puts an id at the very start of every line."""
    match = _START.match(line)
    return match is not None and match.start("bare") == 0


def departed_thread(notice: Start) -> tuple[bool, int | None]:
    """Whether a `+++` line tells of a thread's end, and of which."""
    gone = _GONE.match(notice.rest) if notice.name == "+++" else None
    return gone is not None, int(gone[1]) if gone and gone[1] else notice.thread


def attached_thread(line: str) -> int | None:
    match = _ATTACHED.search(line) if "attached" in line else None
    return int(match[1]) if match else None
