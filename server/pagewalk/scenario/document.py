"""From a file's bytes to its nodes, however it was saved or pasted."""

import re
from typing import Any

from ruamel.yaml.error import MarkedYAMLError

from pagewalk.errors import InputError
from pagewalk.language.files import decode_text, known_kind
from pagewalk.language.spelling import printable, quote
from pagewalk.scenario.composer import MAX_BYTES, TOO_LARGE, Composer
from pagewalk.scenario.mending import BULLET, QUOTATION, TAB_WIDTHS, Text, mended
from pagewalk.scenario.nodes import Node

__all__ = ["MAX_BYTES", "TOO_LARGE", "read_document"]

_CONTROL = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_OTHER_SPACES = re.compile("[\x0c\x85\xa0\u2002-\u200a\u2028\u2029\u202f\u3000]")
# A line of tabs alone, or the fence that came along from a Markdown page.
_BLANK_OR_FENCE = re.compile(r"^(?:[ \t]++|```\w*+ *+)$", re.MULTILINE)
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
_NAME_IN_QUOTED_CALL = re.compile(r'"[^"]*\(\s*"[\w.$-]+"')
_UNQUOTED_CALL = re.compile(
    r"""\b(?:do|expect):\s+[^"'\s][^#]*?[\[{]|\bdo:\s+[\[*]|\bdo:\s+\w.*: """
)


def read_document(data: bytes) -> Node:
    """The root of the file's one document."""
    if len(data) > MAX_BYTES:
        raise InputError(f"{TOO_LARGE}. Split it, or use `repeat`.")
    text = _decode(data)
    try:
        return _parse(Text(text), len(data))[0]
    except InputError as error:
        return _read_mended(text, len(data), error)


def _read_mended(text: str, size: int, error: InputError) -> Node:
    """If no mending helps, the mistake is that of the reading which came furthest."""
    tried = [Text(text)]
    for quotes in (False, True) if QUOTATION.search(text) else (False,):
        readings = []
        for width in TAB_WIDTHS if "\t" in text else TAB_WIDTHS[:1]:
            if (source := mended(text, width, quotes=quotes)) in tried:
                continue
            tried.append(source)
            try:
                root, prose = _parse(source, size)
                if prose and BULLET.search(text):
                    root, _ = _parse(mended(text, width, quotes=quotes, prose=prose), size)
                readings.append(root)
            except InputError as another:
                error = max(another, error, key=lambda each: each.line or 0)
        if any(_words(each) != _words(readings[0]) for each in readings[1:]):
            raise InputError(
                "The meaning depends on how wide a tab is. Indent with spaces, not tabs.",
                line=text.count("\n", 0, text.index("\t")) + 1,
            )
        if readings:
            return readings[0]
    raise error


def _words(node: Node) -> int:
    """A digest of all that a node says, whatever its spacing."""
    if isinstance(node.value, dict):
        return hash(tuple((key, _words(value)) for key, (_, value) in node.value.items()))
    if isinstance(node.value, list):
        return hash(tuple(map(_words, node.value)))
    return hash(" ".join(node.value.split()))


def _parse(source: Text, size: int) -> tuple[Node, set[int]]:
    """The root, and the lines on which a scalar goes on."""
    text = source.text
    try:
        composer = Composer(source, size)
        return composer.compose(pure=False), composer.prose
    except MarkedYAMLError as error:
        # The fast parser knows YAML 1.1, in which `{say: Why?}` and `{say: at 10:30}` are errors.
        if not _line_from(text, error.problem_mark).startswith((":", "?")):
            raise _syntax_error(text, error) from None
    try:
        composer = Composer(source, size)
        return composer.compose(pure=True), composer.prose
    except MarkedYAMLError as error:
        raise _syntax_error(text, error) from None


def _decode(data: bytes) -> str:
    text = decode_text(data)
    if (kind := known_kind(data)) or "\0" in text:
        raise InputError(f"The file is {kind or 'binary'}, not a scenario. Give a YAML text file.")
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")
    text = _INVISIBLE.sub("", _OTHER_SPACES.sub(" ", text))
    text = _BLANK_OR_FENCE.sub("", text)
    if control := _CONTROL.search(text):
        raise InputError(
            f"The control character {quote(ascii(control[0])[1:-1])} is not text. Remove it.",
            line=text.count("\n", 0, control.start()) + 1,
        )
    return text


def _line_from(text: str, mark: Any) -> str:
    """The rest of a line, from one of the parser's marks on."""
    lines = text.split("\n", mark.line + 1)
    return str(lines[mark.line][mark.column :]) if mark.line < len(lines) else ""


def _syntax_error(text: str, error: MarkedYAMLError) -> InputError:
    # An open quote or bracket is noticed lines later. The mistake is where it began.
    unclosed = any(
        word in (error.context or "") for word in ("quoted scalar", "flow ", "simple key")
    )
    mark = error.context_mark if unclosed and error.context_mark else error.problem_mark
    lines = text.split("\n")
    number = min(mark.line, len(lines) - 1)
    line = lines[number][:4096]
    if "quoted scalar" in (error.context or "") or line.count('"') % 2:
        advice = "Check the quotes on this line."
    elif line.count("{") != line.count("}") or line.count("[") != line.count("]"):
        advice = "Check the brackets on this line."
    elif _NAME_IN_QUOTED_CALL.search(line):
        advice = """Put a call with a file's name in single quotes: 'open("data", 4K)'."""
    elif _UNQUOTED_CALL.search(line) and '"' not in line:
        advice = "Quote the call."
    else:
        advice = "Check the indentation and commas, and quote text that has `: ` in it."
    return InputError(
        f"This is not valid YAML ({printable(error.problem or 'syntax error')}). {advice}",
        line=number + 1,
    )
