"""Journals as files, which docs/journals.md specifies. Nothing in one that is read is trusted."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import ValidationError

from pagewalk.builds import catalogue
from pagewalk.builds.application import Source
from pagewalk.builds.build import Build, installed_build
from pagewalk.errors import InputError
from pagewalk.guest.config import MachineConfig, Platform
from pagewalk.language.files import encoding_of, in_file
from pagewalk.language.spelling import printable, quote
from pagewalk.machine.journal.entries import Closed, Entry, Line, ScenarioText, decode, encode
from pagewalk.machine.journal.rules import Rules
from pagewalk.scenario.settings import machine_config

FORMAT = "pagewalk-journal"
VERSION = 1
SIZE_LIMIT = 2**30
LINE_LIMIT = 64 * 2**20  # room for the largest scenario, with its escapes
# A mistake further on is found when the replay gets there.
ENTRIES_CHECKED_AT_ONCE = 50_000

# Blanks, the ^Z with which DOS tools end a file, a comment, or the fence around a pasted journal.
_NO_ENTRY = re.compile(r"[\s\x1a]*+(?:$|#|//|```)")
_HEADER = re.compile(
    rf'(?:\s*(?:#|//|```).*\n)*+\s*[\[{{][^\0]{{0,2000}}?"format"\s*:\s*"{FORMAT}"'
)


def journal_lines(
    entries: Iterable[Entry],
    config: MachineConfig,
    build: Build,
    scenario: ScenarioText | None,
    platform: Platform = "bare",
) -> Iterator[bytes]:
    machine = config.as_saved()
    header = {"format": FORMAT, "version": VERSION, "build": build.id, "machine": machine}
    if application := build.application:
        header["application"] = {"name": application.source.name, "source": application.source.text}
    if platform != "bare":
        header["platform"] = platform
    yield json.dumps(header).encode() + b"\n"
    if scenario:
        yield encode(scenario)
    yield from map(encode, entries)
    yield encode(Closed())


def write_journal(path: Path, lines: Iterable[bytes]) -> None:
    try:
        with path.open("wb") as file:
            file.writelines(lines)
    except OSError as error:
        raise InputError(
            f"Cannot write the journal to {path}: {error.strerror}. Choose another place."
        ) from error


def looks_like_journal(head: bytes) -> bool:
    return bool(_HEADER.match(head[:8192].decode(encoding_of(head), errors="replace")))


class JournalFile:
    """A saved journal in a seekable stream. Every mistake is an InputError with its line."""

    def __init__(self, stream: BinaryIO, filename: str, kernel: object = None) -> None:
        """`kernel` replaces the one that it was recorded on."""
        self._kernel = kernel
        self._missing_kernel: str | None = None
        self.filename = filename
        self.size = stream.seek(0, io.SEEK_END)
        self.config = MachineConfig()
        self.scenario: ScenarioText | None = None
        self._scenario_line = 0
        self.is_from_this_build = False
        self.is_whole = False
        self._is_from_osv = False
        self._stream = stream
        stream.seek(0)
        self._text = io.TextIOWrapper(stream, encoding_of(stream.read(64)), errors="replace")
        self.entries_checked = sum(1 for _ in islice(self.entries(), ENTRIES_CHECKED_AT_ONCE))

    @property
    def bytes_read(self) -> int:
        return self.size if self._stream.closed else self._stream.tell()

    @property
    def notice(self) -> str | None:
        """What a user should know once every entry has been read."""
        if not self.is_whole:
            return f"{printable(self.filename)} is cut off. All that it holds has been replayed."
        return self.caveat

    @property
    def caveat(self) -> str | None:
        if self._missing_kernel is None:
            return None
        return (
            f"{printable(self.filename)} was recorded on the kernel {quote(self._missing_kernel)}, "
            "and is replayed on pagewalk's own. To use the other, give --set kernel=FILE."
        )

    def entries(self) -> Iterator[Entry]:
        """Reads from the start, so only the latest iterator may be used."""
        try:
            if self.size > SIZE_LIMIT:
                raise InputError("It is past the limit of 1 GiB for a journal. Cut it short.")
            yield from self._entries()
        except InputError as error:
            raise in_file(self.filename, error) from None

    def check_platform(self, platform: Platform) -> None:
        """Addresses and frames differ between the two, so a replay would diverge at once."""
        if self._is_from_osv != (platform == "osv"):
            message = (
                "It was recorded inside OSv. Replay it with --osv-kernel."
                if self._is_from_osv
                else "It was recorded on pagewalk's own kernel. Replay it without --osv-kernel."
            )
            raise in_file(self.filename, InputError(message))

    def blame_scenario(self, error: InputError) -> InputError:
        message = f"Its scenario cannot be read. {error.message}"
        return in_file(self.filename, InputError(message, line=self._scenario_line))

    def close(self) -> None:
        self._text.close()

    def _entries(self) -> Iterator[Entry]:
        rules: Rules | None = None
        self.is_whole = False
        for number, text in self._lines():
            try:
                if rules is None:
                    self._read_header(text)
                    rules = Rules(self.config.cores, knows_every_name=self.is_from_this_build)
                elif (line := _decoded(text)) is not None:
                    rules.admit(line)
                    if isinstance(line, ScenarioText):
                        self.scenario, self._scenario_line = line, number
                    elif isinstance(line, Closed):
                        self.is_whole = True
                    else:
                        yield line
            except InputError as error:
                raise InputError(error.message, line=number) from None
        if rules is None:
            raise InputError("The file is empty. Save the journal again.")

    def _lines(self) -> Iterator[tuple[int, str]]:
        self._text.seek(0)
        for number, text in enumerate(iter(lambda: self._text.readline(LINE_LIMIT), ""), 1):
            if len(text) == LINE_LIMIT:
                raise InputError("A line is past the limit of 64 MiB.", line=number)
            if not _NO_ENTRY.match(text):
                yield number, text

    def _read_header(self, text: str) -> None:
        try:
            header = json.loads(text)
        except (ValueError, RecursionError):
            header = None
        if not isinstance(header, dict) or header.get("format") != FORMAT:
            raise InputError(
                "This is not the header of a journal. A journal has one JSON object on each line, "
                f'and the first has "format": "{FORMAT}".'
            )
        if (version := str(header.get("version"))) not in (f"{VERSION}", f"{VERSION}.0"):
            raise InputError(
                f"This pagewalk reads journals of version {VERSION}, not {quote(version)}. "
                "Upgrade pagewalk."
            )
        self._is_from_osv = header.get("platform") == "osv"
        if not isinstance(header.get("machine"), dict):
            raise InputError("The header has no `machine`. Save the journal again.")
        self.config = machine_config(header["machine"] | self._build_keys(header))
        self.is_from_this_build = header.get("build") == installed_build().id

    def _build_keys(self, header: dict[str, Any]) -> dict[str, object]:
        """The application is in the journal. A kernel is too large, so ours may have to do."""
        keys: dict[str, object] = {}
        match header.get("application"):
            case {"name": str(name), "source": str(text)}:
                keys["app"] = catalogue.add_application(Source.of(name, text))
            case None:
                pass
            case _:
                raise InputError("`application` needs a `name` and a `source`. Save it again.")
        if isinstance(kernel := self._kernel or header["machine"].get("kernel"), str):
            keys["kernel"] = catalogue.kernels.key_for(kernel)
            self._missing_kernel = None if keys["kernel"] else kernel.partition("@")[0]
        return keys


def _decoded(text: str) -> Line | None:
    """None for a last line that breaks off."""
    try:
        return decode(text)
    except ValidationError as error:
        problem = error.errors(include_url=False)[0]
        if problem["type"] == "json_invalid" and not text.endswith("\n"):
            return None
        raise InputError(_explain(dict(problem))) from None


def _explain(problem: dict[str, Any]) -> str:
    key = quote(str(problem["loc"][1])) if len(problem["loc"]) > 1 else "The line"
    match problem["type"]:
        case "json_invalid" | "dict_type" | "union_tag_not_found":
            return "The line is not one JSON object with an `op`. Mend it, or save it again."
        case "union_tag_invalid":
            return f"Unknown `op` {quote(problem['ctx']['tag'])}. Correct it, or upgrade pagewalk."
        case "missing":
            return f"{key} is missing. Add it, or save the journal again."
        case "unexpected_keyword_argument":
            return f"Unknown key {key}. Remove it, or upgrade pagewalk."
        case "value_error":
            return f"{key} cannot be {quote(str(problem['input']))}. {problem['ctx']['error']}"
        case _:
            return f"{key} cannot be {quote(str(problem['input']))}. {problem['msg']}."
