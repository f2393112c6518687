"""The file that `--trace` writes, and its reader. docs/traces.md specifies the format.

A file names its probes and fields and carries their defaults, so reading it needs nothing from
the kernel that wrote it.
"""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import IO, Any

from pagewalk.builds.build import Build
from pagewalk.errors import InputError
from pagewalk.language.files import encoding_of
from pagewalk.trace.recording import Recording
from pagewalk.trace.shapes import call_shape, state_json, step_json
from pagewalk.wire.schema import FIELD_BY_ID, PROBE_BY_ID

FORMAT = "pagewalk-trace"
VERSION = 1
GZIP_MAGIC = b"\x1f\x8b"
HEADER_LIMIT = 1 << 20

_HEADER = re.compile(rf'\s*\{{[^\n]*?"format"\s*:\s*"{FORMAT}"')

Json = dict[str, Any]

# What the calls in the earliest files lack.
LATER_CALL_KEYS: Json = {"started": None, "reason": None, "stale": False, "tally": None}


def write_trace(
    path: Path,
    recording: Recording,
    machine: Mapping[str, Any],
    build: Build,
) -> None:
    """Writes JSON Lines, compressed if the name ends in .gz."""
    try:
        with _create(path) as file:
            file.writelines(f"{line}\n" for line in _lines(recording, machine, build))
    except OSError as error:
        raise InputError(
            f"Cannot write the trace to {path}: {error.strerror}. Choose another place."
        ) from error


def _create(path: Path) -> IO[str]:
    if path.suffix == ".gz":
        return gzip.open(path, "wt", compresslevel=3, encoding="utf-8")
    return path.open("w", encoding="utf-8")


def _lines(recording: Recording, machine: Mapping[str, Any], build: Build) -> Iterator[str]:
    trace = recording.trace
    _, calls = recording.calls.window(0, 2**63)
    header = {
        "format": FORMAT,
        "version": VERSION,
        "build": build.base.id,
        "machine": machine,
        "first_step": trace.first,
        "steps": trace.end,
        "calls": len(calls),
        "defaults": {field.name: hex(field.default) for field in FIELD_BY_ID},
        "probes": {probe.name: {"level": probe.level, "args": probe.args} for probe in PROBE_BY_ID},
    }
    if application := build.application:
        header["application"] = application.describe() | {"source": application.source.text}
    yield json.dumps(header)
    yield state_json(trace.state_at(trace.first), trace.first)
    yield from (json.dumps(call_shape(call)) for call in calls)
    yield from map(step_json, trace.steps(trace.first, trace.end))


def looks_like_trace(head: bytes) -> bool:
    if head.startswith(GZIP_MAGIC):
        try:
            head = zlib.decompressobj(wbits=16 + zlib.MAX_WBITS).decompress(head, 8192)
        except zlib.error:
            return False
    return bool(_HEADER.match(head[:8192].decode(encoding_of(head), errors="replace")))


class TraceFile:
    """A saved trace. Calls and steps are read one at a time, in the shapes of docs/http.md."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.header = self._read_header()
        self.first_step: int = self.header["first_step"]
        self.last_step: int = self.header["steps"]

    def first_state(self) -> Json:
        [state] = self._records(1, 1)
        return state

    def calls(self) -> Iterator[Json]:
        return (LATER_CALL_KEYS | call for call in self._records(2, self.header["calls"]))

    def steps(self) -> Iterator[Json]:
        return self._records(2 + self.header["calls"], self.last_step - self.first_step)

    def state_at(self, position: int) -> dict[str, dict[int, int]]:
        """For each field, such as `node.size`, the keys whose value is not its default."""
        if not self.first_step <= position <= self.last_step:
            raise InputError(
                f"{self._path} has no step {position}. "
                f"Choose one from {self.first_step} to {self.last_step}."
            )
        defaults = {name: int(value, 16) for name, value in self.header["defaults"].items()}
        columns: dict[str, dict[int, int]] = {name: {} for name in defaults}
        for entity, rows in self.first_state()["entities"].items():
            for key, fields in rows.items():
                for name, value in fields.items():
                    columns[f"{entity}.{name}"][int(key, 16)] = int(value, 16)
        for step in islice(self.steps(), position - self.first_step):
            for name, key, _, new, run in step["changes"]:
                keys = range(int(key, 16), int(key, 16) + run)
                columns[name].update(dict.fromkeys(keys, int(new, 16)))
        return {
            name: {key: value for key, value in column.items() if value != defaults[name]}
            for name, column in columns.items()
        }

    def _open(self) -> IO[str]:
        try:
            with self._path.open("rb") as file:
                compressed = file.read(len(GZIP_MAGIC)) == GZIP_MAGIC
            stream = gzip.open(self._path) if compressed else self._path.open("rb")  # noqa: SIM115
        except OSError as error:
            raise InputError(
                f"Cannot read {self._path}: {error.strerror}. Check the name."
            ) from error
        return io.TextIOWrapper(stream, encoding_of(stream.peek(64)))

    def _read_header(self) -> Json:
        try:
            with self._open() as file:
                header = json.loads(file.readline(HEADER_LIMIT))
        except (ValueError, OSError, EOFError, RecursionError, zlib.error):
            header = None
        if not isinstance(header, dict) or header.get("format") != FORMAT:
            raise InputError(f"{self._path} is not a pagewalk trace. Write one with --trace.")
        if header.get("version") != VERSION:
            raise InputError(
                f"{self._path} is a trace of version {header.get('version')}, and this pagewalk "
                f"reads version {VERSION}. Upgrade pagewalk."
            )
        match header:
            case {"first_step": int(first), "steps": int(last), "calls": int(calls)} if (
                0 <= first <= last < 2**53 and 0 <= calls < 2**53
            ):
                return header
        raise self._damaged(1)

    def _records(self, skip: int, count: int) -> Iterator[Json]:
        lines_read = skip
        try:
            with self._open() as file:
                for line in islice(filter(str.strip, file), skip, skip + count):
                    if not isinstance(record := json.loads(line), dict):
                        raise ValueError
                    yield record
                    lines_read += 1
        except (ValueError, OSError, EOFError, RecursionError, zlib.error) as error:
            raise self._damaged(lines_read + 1) from error
        if lines_read < skip + count:
            raise self._damaged(lines_read + 1)

    def _damaged(self, line: int) -> InputError:
        return InputError(
            f"{self._path} is damaged or cut off at line {line}. Copy or record it again.",
            line=line,
        )
