"""Builds nodes from the events of ruamel.yaml's parser, within the limits of size and nesting."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ruamel.yaml import YAML, events

from pagewalk.errors import InputError
from pagewalk.language.pasted import PLAIN_CHARACTERS
from pagewalk.language.spelling import quote
from pagewalk.language.tokens import MAX_NESTING
from pagewalk.scenario.mending import BULLET, QUOTATION, Text, as_meant
from pagewalk.scenario.nodes import Node
from pagewalk.scenario.schema import ALL_KEYS, KEYS_OF_LISTS, KEYS_OF_NAMES

MAX_BYTES = 16 << 20
TOO_LARGE = "The scenario is larger than the limit of 16 MiB"

_COMMA = re.compile(r" *,")
_AFTER_A_VALUE = re.compile(rf"""[ ,]*(?:[}}\]#]|, *["']?(?:{"|".join(ALL_KEYS)})["']? *:)""")


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end has not come yet."""

    start: Any
    size_before: int
    children: list[Node] = field(default_factory=list)
    height: int = 1

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.start, events.MappingStartEvent)


class Composer:
    def __init__(self, source: Text, size: int) -> None:
        self.prose: set[int] = set()  # the lines, from 0, on which a scalar goes on
        self._source = source
        self._text = source.text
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
        mark, end, style = event.start_mark, event.end_mark, event.style
        text = event.value
        if self._source.has_curly_quoting:
            text = as_meant(text, is_plain=not style)
        column = mark.column + 1 + bool(style) - self._source.growth.get(mark.line, 0)
        node = Node(text, mark.line + 1, column, style == "|")
        if end.line > mark.line:
            self.prose.update(range(mark.line + 1, end.line + (style not in ("|", ">"))))
        if not style and not text[:1].isascii():
            self._refuse_typography(node, event)
        if not event.style and text.count("(") > text.count(")") and self._ends_at_comma(event):
            example = """'open("data", 4K)'""" if '"' in text else '"munmap(a, 4K)"'
            raise node.error(
                f"YAML cut the call at its comma, after {quote(text)}. "
                f"Quote it, with straight quotes: do: {example}."
            )
        if event.anchor:
            self._anchors[event.anchor] = (node, len(text) + 1, 0)
        self._add(node, 0)

    def _refuse_typography(self, node: Node, event: Any) -> None:
        """YAML takes a slide's bullets and quotes for words. The refusal leads to their mending."""
        text, start, key = event.value, event.start_mark, self._key_of_next()
        is_key = key is None and bool(self._open) and self._open[-1].is_mapping
        if BULLET.match(text) and (is_key or key in KEYS_OF_LISTS):
            raise node.error("This item has a bullet or a long dash. Begin it with `- `.")
        quoted = QUOTATION.match(self._lines[start.line], start.column)
        if quoted and self._open and not self._source.has_curly_quoting:
            # What follows a stray quote may well be the end of its value.
            rest = quoted[0][len(text) :]
            is_cut = self._open[-1].start.flow_style and rest and not _AFTER_A_VALUE.match(rest)
            if is_key or is_cut:
                raise node.error("YAML does not know curly quotes. Use straight quotes.")

    def _key_of_next(self) -> str | None:
        """The key whose value the next node is."""
        if self._open and (parent := self._open[-1]).is_mapping and len(parent.children) % 2:
            return _plain_key(str(parent.children[-1].value).strip())
        return None

    def _ends_at_comma(self, event: Any) -> bool:
        end = event.end_mark
        line: str = self._lines[min(end.line, len(self._lines) - 1)]
        return _COMMA.match(line, end.column) is not None

    def _close(self, event: Any) -> None:
        done = self._open.pop()
        mark = done.start.start_mark
        has_names = done.is_mapping and self._key_of_next() in KEYS_OF_NAMES
        value = _mapping(done.children, has_names=has_names) if done.is_mapping else done.children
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


def _plain_key(name: str) -> str:
    """`Superblock size` is `superblock_size`. An unknown key stays as it was written."""
    plain = name.translate(PLAIN_CHARACTERS).lower().replace("-", "_").replace(" ", "_")
    return plain if plain in ALL_KEYS else name


def _mapping(children: list[Node], *, has_names: bool) -> dict[str, tuple[Node, Node]]:
    pairs: dict[str, tuple[Node, Node]] = {}
    for key, value in zip(children[::2], children[1::2], strict=True):
        name = key.text("A key")
        if name not in ALL_KEYS and not has_names:
            name = _plain_key(name)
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
