"""A journal as the text in a share link: zlib, then base64url. Links come from other people."""

import base64
import json
import re
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from pagewalk.builds.application import Source
from pagewalk.errors import InputError
from pagewalk.guest.config import format_size
from pagewalk.machine.journal.file import FORMAT
from pagewalk.scenario.settings import machine_config

# Safari takes addresses of 80,000 characters, and the server a JSON body of 64 KiB.
TEXT_LIMIT = 60_000
JOURNAL_LIMIT = 4 * 2**20
# A stranger's journal may touch all of its machine's memory, which the host then has to find.
MOST_MEMORY_UNASKED = 2**30

_ASK_AGAIN = "Ask for it again, or for the journal as a file."
_DAMAGED = f"This link is damaged: some of its characters were changed on the way. {_ASK_AGAIN}"


class Demands(NamedTuple):
    """What a link needs that its reader should agree to first."""

    application: Source | None
    memory: str | None


def pack(lines: Iterable[bytes]) -> str:
    compressor, packed, size = zlib.compressobj(9), bytearray(), 0
    for line in lines:
        size += len(line)
        packed += compressor.compress(line)
        if size > JOURNAL_LIMIT or len(packed) > TEXT_LIMIT:
            raise _too_long()
    packed += compressor.flush()
    # The text then ends in a letter. Mail programs leave a last `-`, `_` or `=` out of the link.
    packed += bytes(3 - len(packed) % 3)
    text = base64.urlsafe_b64encode(packed).decode()
    if len(text) > TEXT_LIMIT:
        raise _too_long()
    return text


def _too_long() -> InputError:
    return InputError(
        f"This machine has done too much for a link, which holds {TEXT_LIMIT:,} characters. "
        "Send its journal as a file, or export it as a page."
    )


def unpack(text: str) -> bytes:
    if len(text) > TEXT_LIMIT:
        raise InputError(f"This link is past the limit of {TEXT_LIMIT:,} characters. {_ASK_AGAIN}")
    if not re.fullmatch(r"[A-Za-z0-9_-]*", text):
        raise InputError(_DAMAGED)
    decompressor = zlib.decompressobj()
    try:
        packed = base64.urlsafe_b64decode(text[: len(text) - len(text) % 4])
        journal = decompressor.decompress(packed, JOURNAL_LIMIT + 1)
    except zlib.error:
        raise InputError(_DAMAGED) from None
    if len(journal) > JOURNAL_LIMIT:
        raise InputError(
            "This link unpacks to more than the limit of 4 MiB, so pagewalk did not make it. "
            "It was not opened."
        )
    if not decompressor.eof:
        raise InputError(
            "This link is cut off, as mail and chat programs do to long ones. "
            "Copy all of its lines and paste them into Open, or ask for the journal as a file."
        )
    return journal


def demands_of(journal: bytes) -> Demands:
    """Reads only the header, since a `JournalFile` puts its application into the catalogue."""
    try:
        header = json.loads(journal.partition(b"\n")[0].decode())
    except (ValueError, RecursionError):
        header = None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise InputError(f"This link holds no journal. {_ASK_AGAIN}")
    application = memory = None
    match header:
        case {"application": {"name": str(name), "source": str(text)}}:
            application = Source.of(name, text)
    match header:
        case {"machine": {"memory": given}}:
            size = machine_config({"memory": given}).memory
            memory = format_size(size) if size > MOST_MEMORY_UNASKED else None
    return Demands(application, memory)
