"""The lines of a log, read in chunks, so that memory does not grow with the file."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from pagewalk.errors import InputError
from pagewalk.language.files import OR_WINDOWS_1252, encoding_of, known_kind
from pagewalk.strace.retyped import Respeller

MAX_BYTES = 1 << 30

_CHUNK_BYTES = 64 << 10
_LINE_END_KEPT = 4096  # a call's name is near the start of its line, and its result near the end
_COLOUR = re.compile(r"\x1b\[[0-9;?]{0,32}[A-Za-z]")


class Source:
    """Iterates over batches of lines. The last line is in `unterminated` if no newline ends it."""

    def __init__(self, stream: BinaryIO) -> None:
        self.bytes_read = 0
        self.unterminated = ""
        self._stream = stream

    def __iter__(self) -> Iterator[list[str]]:
        if self._stream.seekable():
            here = self._stream.tell()
            _check_size(self._stream.seek(0, io.SEEK_END) - here)
            self._stream.seek(here)
        chunk = self._read()
        if kind := known_kind(chunk):
            advice = (
                "Unpack it first." if "compressed" in kind else "Give the text that strace wrote."
            )
            raise InputError(f"The file is {kind}, not an strace log. {advice}")
        decoder = io.IncrementalNewlineDecoder(
            codecs.getincrementaldecoder(encoding_of(chunk))(OR_WINDOWS_1252), translate=True
        )
        rest, respeller = "", Respeller()
        while True:
            text = rest + decoder.decode(chunk, final=not chunk)
            if "\x1b" in text:
                text = _COLOUR.sub("", text)
            *lines, rest = respeller.respell(text).split("\n")
            if len(rest) > 2 * _LINE_END_KEPT:
                rest = rest[:_LINE_END_KEPT] + rest[-_LINE_END_KEPT:]
            self.unterminated = "" if chunk else rest
            yield lines
            if not chunk:
                return
            chunk = self._read()

    def _read(self) -> bytes:
        try:
            chunk = self._stream.read(_CHUNK_BYTES)
        except OSError as error:
            raise InputError(f"The file cannot be read: {error.strerror}. Check it.") from None
        self.bytes_read += len(chunk)
        _check_size(self.bytes_read)
        return chunk


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            "The log is larger than the limit of 1 GiB. "
            "Record less of it, with `strace -f -e trace=memory,process`."
        )
