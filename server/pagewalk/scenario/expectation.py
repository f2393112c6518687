"""Reads `expect`, and compares it with what the kernel answered."""

import errno
import re
from collections.abc import Mapping

from pagewalk.errors import InputError
from pagewalk.guest.results import Outcome
from pagewalk.language import UnknownNameError, check_expression, evaluate
from pagewalk.language.pasted import PLAIN_CHARACTERS
from pagewalk.language.spelling import nearest, printable, quote
from pagewalk.scenario.model import Line
from pagewalk.wire.schema import ERROR_BY_CODE, WORD_MASK, result_type

_OK = "ok"
_ERRORS = {*ERROR_BY_CODE.values(), *errno.errorcode.values()}
_RESULT_FROM_STRACE = re.compile(r"-(?:1\s+)?(E[A-Z0-9]+)(?:\s*\(.*\))?")  # -EINVAL too
# In C these return -1 when they fail, so `expect: -1` and `expect: MAP_FAILED` mean any errno.
_POSIX_CALLS = {"mmap", "munmap", "mprotect", "madvise", "mremap", "mincore"}
_POSIX_CALLS |= {"open", "msync", "fsync"}
# These return NULL when nothing is left, so `expect: NULL` means ENOMEM.
_ALLOCATORS = {"malloc", "calloc", "realloc", "aligned_alloc"}
_ALLOCATORS |= {"frames_alloc", "reserve_range", "new_vma"}


def _keyword(expect: str, names: Mapping[str, int | None]) -> str | None:
    """`ok` or the error that `expect` names, or None if it is an expression."""
    if expect == _OK or expect in _ERRORS:
        return expect
    typed = expect.translate(PLAIN_CHARACTERS).upper()
    if (typed == "OK" or typed in ERROR_BY_CODE.values()) and expect not in names:
        return _OK if typed == "OK" else typed
    pasted = _RESULT_FROM_STRACE.fullmatch(expect if expect[1:] in names else typed)
    return pasted[1] if pasted and pasted[1] in _ERRORS else None


def is_keyword(expect: str) -> bool:
    return _keyword(expect, {}) is not None


def check_expectation(expect: str, names: Mapping[str, int | None]) -> None:
    """Raises InputError unless `expect` can be judged once the names have values."""
    if _keyword(expect, names):
        return
    try:
        check_expression(expect, names)
    except InputError:
        if not expect.isidentifier():
            raise
        guess = nearest(expect, [_OK, "NULL", *ERROR_BY_CODE.values(), *list(names)[-2000:]])
        advice = (
            f"Did you mean {quote(guess)}?" if guess else "Give a value, ok, an errno or SIGSEGV."
        )
        raise InputError(f"Unknown expectation {quote(expect)}. {advice}", column=1) from None


def expects_failure(line: Line, names: Mapping[str, int | None]) -> bool:
    return line.expect is not None and _keyword(line.expect, names) not in (None, _OK)


def judge(line: Line, outcome: Outcome, names: Mapping[str, int]) -> str | None:
    """None if the expectation held, or else the expected and the actual result."""
    expect = line.expect or _OK
    if keyword := _keyword(expect, names):
        if (outcome.error or _OK) == keyword:
            return None
        return f"expected {keyword}, got {spell_outcome(line, outcome)}"
    try:
        wanted = evaluate(expect, names)
    except InputError as error:
        return (
            f"expected {printable(expect)}, got {spell_outcome(line, outcome)}. {cause_of(error)}"
        )
    if wanted == _as_in_c(line, outcome):
        return None
    shown = _number(line, wanted)
    if expect not in re.split(r"[ ()]", shown):
        shown = f"{printable(expect)} = {shown}"
    return f"expected {shown}, got {spell_outcome(line, outcome)}"


def can_judge(line: Line, names: Mapping[str, int]) -> bool:
    """Whether every name in the line's `expect` has a value yet."""
    try:
        check_expectation(line.expect or _OK, names)
    except InputError:
        return False
    return True


def _as_in_c(line: Line, outcome: Outcome) -> int | None:
    if outcome.error and line.function in _POSIX_CALLS and not line.is_own:
        return WORD_MASK
    return 0 if outcome.error == "ENOMEM" and line.function in _ALLOCATORS else outcome.value


def cause_of(error: InputError) -> str:
    """Why a line cannot run, though the whole file was checked before."""
    if isinstance(error, UnknownNameError):
        return f"{quote(error.name)} has no value, since the call that binds it failed."
    return error.message


def spell_outcome(line: Line, outcome: Outcome) -> str:
    return outcome.error or _number(line, outcome.value or 0)


def _number(line: Line, value: int) -> str:
    if value < 4096:
        return str(value)
    returns = result_type(line.function) if line.function and not line.is_own else "value"
    if returns in ("address", "frame", "pte"):
        return hex(value)
    return f"{value - 2**64 if value > WORD_MASK - 4096 else value} ({value:#x})"
