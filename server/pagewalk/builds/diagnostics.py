"""Finds the places in what the compiler and the linker print, and explains the linker's errors."""

import re
from collections.abc import Iterable

from pagewalk.builds.application import Diagnostic, Source
from pagewalk.wire.schema import FUNCTIONS

_OF_COMPILER = re.compile(
    r"^(?:(?P<file>[^\s:]+):(?P<line>\d+):(?P<column>\d+): )?(?:fatal )?"
    r"(?P<severity>error|warning|note): (?P<message>.*)",
    re.MULTILINE,
)
# The back end puts the place after the severity.
_PLACE_LAST = re.compile(r"^(error:|warning:) (\S+:\d+:\d+:)", re.MULTILINE)
_OF_LINKER = re.compile(r"^\S*lld: error: (.*)((?:\n>>>.*)*)", re.MULTILINE)
_INTERCEPTED = ("mmap", "munmap", "mprotect", "madvise", "mremap", "mincore", "malloc", "free")
_ADVICE = {
    "GNU-style inline assembly is disabled": "Use pagewalk.h, or clang's builtins.",
    "stack frame size": "A function may have 8 KiB of locals. Make the array static, or malloc it.",
    "variable length array": "The stack is small: use malloc.",
    "file not found": "An application is one file, with pagewalk.h and the standard headers.",
    "SSE": "There is no floating point in the kernel.",
}


def from_compiler(output: str, source: Source) -> list[Diagnostic]:
    found = []
    output = _PLACE_LAST.sub(r"\2 \1", output)
    for match in _OF_COMPILER.finditer(output):
        advice = next((text for sign, text in _ADVICE.items() if sign in match["message"]), None)
        message = f"{match['message']}. {advice}" if advice else match["message"]
        is_here = match["file"] == source.name
        line, column = (
            int(match[part]) or None if is_here else None for part in ("line", "column")
        )
        found.append(Diagnostic(match["severity"], line, column, message))  # type: ignore[arg-type]
    return found


def from_linker(output: str, source: Source) -> list[Diagnostic]:
    found = []
    for message, places in _OF_LINKER.findall(output):
        place = re.search(rf"\b{re.escape(source.name)}:(\d+)", places)
        found.append(Diagnostic("error", int(place[1]) if place else None, None, _explain(message)))
    is_too_large = [each for each in found if "480 KiB" in each.message]
    return is_too_large or found or [Diagnostic("error", None, None, "The linker gave up.")]


def spell(diagnostics: Iterable[Diagnostic], source: Source) -> str:
    """As the compiler would."""
    return "".join(
        f"{source.name}{f':{line}' if line else ''}: {severity}: {message}\n"
        for severity, line, _, message in diagnostics
    )


def _explain(message: str) -> str:
    kind, _, symbol = message.partition(": ")
    if kind == "duplicate symbol":
        if symbol in _INTERCEPTED:
            return f"`{symbol}` is the kernel's. To intercept it, name yours `app_{symbol}`."
        whose = "one of the kernel's calls" if symbol in FUNCTIONS else "taken by the kernel"
        return f"The name `{symbol}` is {whose}. Choose another."
    if "480 KiB" in message:
        return "Its code and variables take more than 480 KiB. Map or malloc the large ones."
    if kind != "undefined symbol":
        return message
    if re.fullmatch(r"__\w*[sdx]f\w*", symbol):
        return "There is no floating point in the kernel. Use integers."
    if re.search(r"printf|puts|putchar|std(out|err)|cout|cerr|ostream", symbol):
        return f"There is no `{symbol}`, nor any terminal. Show values with probe()."
    return f"`{symbol}` is not defined. Of the C library there is only what pagewalk.h lists."
