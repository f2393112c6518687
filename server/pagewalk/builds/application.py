"""The user's own application: its text, and what is known of it once it is linked."""

import hashlib
import re
from bisect import bisect_right
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Literal, NamedTuple

from pagewalk.errors import InputError
from pagewalk.language.files import encoding_of, known_kind
from pagewalk.language.spelling import printable, quote
from pagewalk.wire.schema import Function

SOURCE_LIMIT = 256 * 1024
C_SUFFIXES = (".c",)
CXX_SUFFIXES = (".cc", ".cpp", ".cxx")

Spec = dict[str, Any]  # shaped as a call or a probe of the generated definitions


def is_source_name(name: str) -> bool:
    return PurePath(name).suffix.lower() in (*C_SUFFIXES, *CXX_SUFFIXES)


@dataclass(frozen=True)
class Source:
    name: str
    text: str

    @classmethod
    def of(cls, filename: str, contents: str | bytes) -> "Source":
        """Takes it however it was saved, so that the same program always has the same key."""
        shown = printable(filename)
        if not is_source_name(filename):
            raise InputError(f"An application's name ends in .c or .cc, unlike {quote(filename)}.")
        if len(contents) > SOURCE_LIMIT:
            raise InputError(f"{shown} is past the limit of 256 KiB for an application.")
        if isinstance(contents, bytes):
            if kind := known_kind(contents):
                raise InputError(f"{shown} is {kind}. Give the application's source.")
            contents = _decoded(contents)
        text = contents.encode(errors="replace").decode().removeprefix("\ufeff").rstrip("\x1a")
        if "\0" in text:
            raise InputError(f"{shown} is not text. Give the application's source.")
        return cls(_plain_name(filename), re.sub("\r\n?", "\n", text))

    @property
    def key(self) -> str:
        """What `machine.app` holds."""
        return f"{self.name}@{hashlib.sha256(self.text.encode()).hexdigest()[:16]}"

    @property
    def is_c(self) -> bool:
        return self.name.endswith(C_SUFFIXES)


def _decoded(data: bytes) -> str:
    try:
        return data.decode(encoding_of(data))
    except UnicodeDecodeError:  # an accent in a comment, as older Windows editors save it
        return data.decode("cp1252", errors="replace")


def _plain_name(filename: str) -> str:
    """It goes into command lines, C strings and gdb's locations, so its characters are plain."""
    path = PurePath(filename.replace("\\", "/"))
    stem = re.sub(r"[^A-Za-z0-9_.-]+", "-", path.stem).strip("-.")[:60]
    return f"{stem or 'application'}{path.suffix.lower()}"


class Diagnostic(NamedTuple):
    severity: Literal["error", "warning", "note"]
    line: int | None
    column: int | None
    message: str


class CompileError(InputError):
    """`message` is the first error, and `output` all that the compiler has said."""

    def __init__(self, name: str, output: str, diagnostics: list[Diagnostic]) -> None:
        first = next(each for each in diagnostics if each.severity == "error")
        where = f"{name}, line {first.line}" if first.line else name
        super().__init__(f"{where}: {first.message}", line=first.line, column=first.column)
        self.output = output
        self.diagnostics = diagnostics


@dataclass(frozen=True)
class Application:
    source: Source
    functions: dict[str, Function]
    function_specs: dict[str, Spec]
    probes: dict[int, Spec]  # by line
    hooks: list[str]
    lines: list[tuple[int, int]]  # the first address of each run of instructions, and its line
    warnings: str
    diagnostics: list[Diagnostic]

    def line_at(self, address: int) -> int:
        """0 for code that comes from a header."""
        index = bisect_right(self.lines, address, key=lambda run: run[0])
        return self.lines[index - 1][1] if index else 0

    def describe(self) -> Spec:
        return {
            "name": self.source.name,
            "functions": self.function_specs,
            "probes": {str(line): probe for line, probe in self.probes.items()},
            "hooks": self.hooks,
        }
