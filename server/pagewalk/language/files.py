"""What the readers of scenarios and logs share: encodings, binary files and where an error is."""

import codecs

from pagewalk.errors import InputError
from pagewalk.language.spelling import printable

STANDARD_INPUT = "-"
OR_WINDOWS_1252 = "or-windows-1252"  # the `errors` for decoding only a piece of a file

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SIGNATURES = {
    b"\x7fELF": "a program",
    b"\x1f\x8b": "compressed with gzip",
    b"\xfd7zXZ\0": "compressed with xz",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"BZh91AY": "compressed with bzip2",
    b"PK\3\4": "a zip archive or an office document",
    b'{"format": "pagewalk-trace"': "a trace that pagewalk saved",
    b'{"format": "pagewalk-journal"': "a journal that pagewalk saved",
    b"%PDF-": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    stray = error.object[error.start : error.end]
    return stray.decode("cp1252", "replace") if error.encoding == "utf-8" else "\ufffd", error.end


codecs.register_error(OR_WINDOWS_1252, _as_windows_1252)


def encoding_of(head: bytes) -> str:
    """Windows tools save UTF-16, at times without a byte order mark."""
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[0:512:2], head[1:512:2]
    for encoding, low, high in (("utf-16-le", even, odd), ("utf-16-be", odd, even)):
        if len(head) >= 8 and high.count(0) > len(high) // 4 > 4 * low.count(0):
            return encoding
    return "utf-8-sig"


def decode_text(data: bytes) -> str:
    """What is not Unicode is taken for Windows-1252."""
    encoding = encoding_of(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return data.decode("cp1252" if encoding == "utf-8-sig" else encoding, errors="replace")


def known_kind(head: bytes) -> str | None:
    """Completes "The file is ...", for a format that its first bytes give away."""
    return next((kind for start, kind in _SIGNATURES.items() if head.startswith(start)), None)


def place(filename: str, line: int | None = None, column: int | None = None) -> str:
    where = "standard input" if filename == STANDARD_INPUT else printable(filename)
    if line is not None:
        where += f", line {line}" + (f", column {column}" if column is not None else "")
    return where


def in_file(filename: str, error: InputError) -> InputError:
    """The same error, with its place at the front of the message."""
    message = f"{place(filename, error.line, error.column)}: {error.message}"
    return InputError(message, line=error.line, column=error.column)
