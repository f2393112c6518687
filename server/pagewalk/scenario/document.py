"""Builds nodes from the events of ruamel.yaml's parser, within the limits of size and nesting."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError

from pagewalk.errors import InputError
from pagewalk.language.files import encoding_of, known_kind
from pagewalk.language.spelling import printable, quote
from pagewalk.language.tokens import MAX_NESTING
from pagewalk.scenario.nodes import Node

MAX_BYTES = 16 << 20
TOO_LARGE = "The scenario is larger than the limit of 16 MiB"

_CONTROL = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_OTHER_SPACES = re.compile("[\x0c\x85\xa0\u2002-\u200a\u2028\u2029\u202f\u3000]")
# A line of tabs alone, or the fence that came along from a Markdown page.
_BLANK_OR_FENCE = re.compile(r"^(?:[ \t]++|```\w*+ *+)$", re.MULTILINE)
_COMMA = re.compile(r" *,")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
_UNQUOTED_CALL = re.compile(
    r"""\b(?:do|expect):\s+[^"'\s][^#]*?[\[{]|\bdo:\s+[\[*]|\bdo:\s+\w.*: """
)


def read_document(data: bytes) -> Node:
    """The root of the file's one document."""
    if len(data) > MAX_BYTES:
        raise InputError(f"{TOO_LARGE}. Split it, or use `repeat`.")
    text = _decode(data)
    try:
        return _Composer(text, len(data)).compose(pure=False)
    except MarkedYAMLError as error:
        # The fast parser knows YAML 1.1, in which `{say: Why?}` and `{say: at 10:30}` are errors.
        if not _line_from(text, error.problem_mark).startswith((":", "?")):
            raise _syntax_error(text, error) from None
    try:
        return _Composer(text, len(data)).compose(pure=True)
    except MarkedYAMLError as error:
        raise _syntax_error(text, error) from None


def _decode(data: bytes) -> str:
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252" if encoding == "utf-8-sig" else encoding, errors="replace")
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
    if "\t" in line[: len(line) - len(line.lstrip(" \t-"))]:
        advice = "Indent with spaces, not tabs."
    elif "quoted scalar" in (error.context or "") or line.count('"') % 2:
        advice = "Check the quotes on this line."
    elif line.count("{") != line.count("}") or line.count("[") != line.count("]"):
        advice = "Check the brackets on this line."
    elif _UNQUOTED_CALL.search(line) and '"' not in line:
        advice = "Quote the call."
    else:
        advice = "Check the indentation and commas, and quote text that has `: ` in it."
    return InputError(
        f"This is not valid YAML ({printable(error.problem or 'syntax error')}). {advice}",
        line=number + 1,
    )


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end has not come yet."""

    start: Any
    size_before: int
    children: list[Node] = field(default_factory=list)
    height: int = 1


class _Composer:
    def __init__(self, text: str, size: int) -> None:
        self._text = text
        self._size = size  # of the file, plus what each alias so far stands for
        self._open: list[_Open] = []
        self._roots: list[Node] = []
        self._anchors: dict[str, tuple[Node, int, int]] = {}  # the node, its size and its height

    def compose(self, *, pure: bool) -> Node:
        for event in YAML(typ="safe", pure=pure).parse(self._text):
            if isinstance(event, events.ScalarEvent):
                self._scalar(event)
            elif isinstance(event, events.CollectionStartEvent):
                self._check_nesting(event, 1)
                self._open.append(_Open(event, self._size))
            elif isinstance(event, events.CollectionEndEvent):
                self._close(event)
            elif isinstance(event, events.AliasEvent):
                self._alias(event)
        roots = [root for root in self._roots if root.value != ""]
        if len(roots) > 1:
            raise roots[1].error("A second document begins here. Keep one scenario in a file.")
        if not roots:
            raise InputError("The file is empty. A scenario needs `steps`.")
        return roots[0]

    @cached_property
    def _lines(self) -> list[str]:
        return self._text.split("\n")

    def _add(self, node: Node, height: int) -> None:
        if not self._open:
            self._roots.append(node)
            return
        parent = self._open[-1]
        parent.children.append(node)
        if height >= parent.height:
            parent.height = height + 1

    def _scalar(self, event: Any) -> None:
        text, mark = event.value, event.start_mark
        node = Node(text, mark.line + 1, mark.column + 1 + bool(event.style))
        if not event.style and text.count("(") > text.count(")") and self._ends_at_comma(event):
            raise node.error(
                f"YAML cut the call at its comma, after {quote(text)}. "
                'Quote it, with straight quotes: do: "munmap(a, 4K)".'
            )
        if event.anchor:
            self._anchors[event.anchor] = (node, len(text) + 1, 0)
        self._add(node, 0)

    def _ends_at_comma(self, event: Any) -> bool:
        end = event.end_mark
        line: str = self._lines[min(end.line, len(self._lines) - 1)]
        return _COMMA.match(line, end.column) is not None

    def _close(self, event: Any) -> None:
        done = self._open.pop()
        mark = done.start.start_mark
        is_mapping = isinstance(event, events.MappingEndEvent)
        value = _mapping(done.children) if is_mapping else done.children
        node = Node(value, mark.line + 1, mark.column + 1)
        if done.start.anchor:
            size = event.end_mark.index - mark.index + self._size - done.size_before
            self._anchors[done.start.anchor] = (node, size, done.height)
        self._add(node, done.height)

    def _alias(self, event: Any) -> None:
        line = event.start_mark.line + 1
        if event.anchor not in self._anchors:
            raise InputError(
                f"YAML reads {quote('*' + event.anchor)} as an alias, and no such anchor is "
                "complete above it. If it is part of a call, quote the call.",
                line=line,
            )
        node, size, height = self._anchors[event.anchor]
        self._size += size
        if self._size > MAX_BYTES:
            raise InputError(f"{TOO_LARGE} with its aliases expanded. Use fewer.", line=line)
        self._check_nesting(event, height)
        self._add(node, height)

    def _check_nesting(self, event: Any, height: int) -> None:
        if len(self._open) + height > MAX_NESTING:
            raise InputError(
                f"The scenario nests deeper than the limit of {MAX_NESTING}. Flatten it.",
                line=event.start_mark.line + 1,
            )


def _mapping(children: list[Node]) -> dict[str, tuple[Node, Node]]:
    pairs: dict[str, tuple[Node, Node]] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        name = key.text("A key")
        if name in pairs:
            raise key.error(
                f"The key {quote(name)} is already on line {pairs[name][0].line}. "
                "Remove one, or begin a new step with `- `."
            )
        pairs[name] = (key, value)
    if "<<" in pairs:
        _, merged = pairs.pop("<<")
        for source in merged.value if isinstance(merged.value, list) else [merged]:
            if not isinstance(source.value, dict):
                raise source.error("`<<` merges mappings only. Give it the alias of one.")
            for name, pair in source.value.items():
                pairs.setdefault(name, pair)
    return pairs
