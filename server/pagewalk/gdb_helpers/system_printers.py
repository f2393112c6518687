"""The printers of the systems in guest/apps. Like the others, they take any bits."""

from __future__ import annotations

from collections.abc import Callable
from typing import Union

import gdb

from pagewalk.gdb_helpers import wording
from pagewalk.gdb_helpers.values import contents, enumerator, number
from pagewalk.walker.allocators.tlsf import Header
from pagewalk.walker.kernel import Range
from pagewalk.walker.systems.btree import BTreeNode
from pagewalk.wire.generated import CONSTANTS

Shown = Union[str, gdb.Value]
Brief = Callable[[gdb.Value], str]

_PAGE_SIZE = CONSTANTS["PAGE_SIZE"]
_WIDTH_OF_KEYS = 120


def _numbers(value: gdb.Value, *names: str) -> list[int]:
    return [number(value[name]) for name in names]


def _span(value: gdb.Value) -> str:
    return wording.span(*Range.of(*_numbers(value, "start", "size")))


def _file(file: gdb.Value) -> str:
    name, first, blocks = _numbers(file, "name", "first_block", "blocks")
    if not name:
        return "no file"
    place = f"{wording.plural(blocks, 'block')} from {first}"
    return f"file {wording.file_name(name)}: {place}, used by {enumerator(file['user'])}"


def _file_mapping(mapping: gdb.Value) -> str:
    size, file, offset, is_shared = _numbers(mapping, "size", "file", "offset", "shared")
    kind = "shared" if is_shared else "private"
    return f"{_span(mapping)} {kind}, of file {file} from {offset:#x}" if size else "no mapping"


def _cached_page(page: gdb.Value) -> str:
    block, frame, arrival, is_dirty = _numbers(page, "block", "frame", "arrival", "dirty")
    text = f"block {block} in frame {frame // _PAGE_SIZE}, arrival {arrival}"
    return f"{text}{', dirty' if is_dirty else ''}" if block else "empty slot"


def _page_word(word: gdb.Value) -> str:
    return f"{wording.page_state(int(word['state']))}, version {int(word['version'])}"


def _page_shape(shape: gdb.Value) -> str:
    pages = wording.plural(1 + int(shape["more_pages"]), "page")
    extent = "part of a larger page" if shape["is_part"] else pages
    return f"{'dirty' if shape['dirty'] else 'clean'}, {extent}"


def _page_record(record: gdb.Value) -> str:
    return f"{_page_word(contents(record['word']))}, {_page_shape(contents(record['shape']))}"


def _page_plus_one(slot: gdb.Value) -> str:
    stored = number(slot["page_plus_one"])
    return f"page {stored - 1}" if stored else "no page"


def _btree_node(value: gdb.Value) -> str:
    body = contents(value["body"])
    body.fetch_lazy()
    count, height, following = _numbers(value, "count", "height", "next")
    words = [int(body[index]) for index in range(body.type.range()[1] + 1)]
    node = BTreeNode(count, height, following, words)
    keys = f": {wording.keys(node.keys, _WIDTH_OF_KEYS)}" if node.keys and height else ""
    return f"{wording.btree_node(node)}{keys}"


def _interface(interface: gdb.Value) -> str:
    free, waiting, steals, victim = _numbers(interface, "free", "waiting", "steals", "last_victim")
    thefts = wording.plural(steals, "steal") + (f", last from {victim}" if steals else "")
    return f"{free} free, {waiting} waiting, {thefts}"


def _snapshot(snapshot: gdb.Value) -> str:
    if start := number(snapshot["start"]):
        return f"snapshot at {start:#x}"
    return "snapshot being made or destroyed" if number(snapshot["is_claimed"]) else "no snapshot"


def _buddy_record(record: gdb.Value) -> str:
    base, pages = _numbers(record, "base", "pages")
    return f"{wording.plural(pages, 'page')} from {base:#x}"


def _tlsf_header(value: gdb.Value) -> str:
    header = Header(0, *_numbers(value, "size_and_bit", "below"))
    state = "free" if header.is_free else "used"
    return f"{state} block of {wording.plural(header.payload.size, 'byte')}"


def _mimalloc_page(page: gdb.Value) -> str:
    start, size, cut, used = _numbers(page, "start", "block_size", "cut", "used")
    return f"page of {size}-byte blocks at {start:#x}: {used} used of {cut} cut"


def _mimalloc_segment(segment: gdb.Value) -> str:
    size, owner, pages, large = _numbers(segment, "size", "owner", "pages", "large")
    return f"segment of {wording.size(size)}, core {owner}'s: {wording.segment_use(pages, large)}"


def _instance(instance: gdb.Value) -> Shown:
    """Its bytes say nothing, and the pointer has their type."""
    return instance["object_"] if number(instance["object_"]) else "none"


def _shown(shown: gdb.Value) -> str:
    return "<shown>" if number(shown["exhibit_"]) else "<not shown>"


def _in_brackets(brief: Brief) -> Brief:
    return lambda value: f"<{brief(value)}>"


# What follows a pointer's address.
BRIEFS: dict[str, Brief] = {
    "apps::BTreeNode": _btree_node,
    "apps::CachedPage": _cached_page,
    "apps::File": _file,
    "apps::FileMapping": _file_mapping,
    "apps::FramePool::Interface": _interface,
    "apps::PageRecord": _page_record,
    "apps::PageShape": _page_shape,
    "apps::PageWord": _page_word,
    "apps::Region::Snapshot": _snapshot,
    "apps::ResidentSet::Slot": _page_plus_one,
    "apps::Seen": lambda seen: "page {}, version {}".format(*_numbers(seen, "page", "version")),
    "apps::VmCache::Hold": _page_plus_one,
    "apps::heaps::bootalloc::Header": lambda header: f"block of {number(header['size'])} bytes",
    "apps::heaps::buddy::FreeBlock": lambda block: (
        f"free block of {wording.size(number(block['size']))}"
    ),
    "apps::heaps::buddy::Record": _buddy_record,
    "apps::heaps::mimalloc::Page": _mimalloc_page,
    "apps::heaps::mimalloc::Segment": _mimalloc_segment,
    "apps::heaps::tinyalloc::Descriptor": lambda block: f"block {_span(block)}",
    "apps::heaps::tlsf::Header": _tlsf_header,
}
CHILDREN = {
    "apps::heaps::buddy::FreeBlock": ("next", "previous"),
    "apps::heaps::mimalloc::Page": ("free", "local_free", "thread_free", "next"),
    "apps::heaps::mimalloc::Segment": ("next",),
    "apps::heaps::tinyalloc::Descriptor": ("next",),
    "apps::heaps::tlsf::Header": ("below",),
}
PRINTERS: dict[str, Callable[[gdb.Value], Shown]] = {
    **{kind: brief if kind in CHILDREN else _in_brackets(brief) for kind, brief in BRIEFS.items()},
    "apps::FileName": lambda name: wording.file_name(number(name)),
    "apps::FrameArray": lambda array: array["items_"],
    "apps::Instance": _instance,
    "apps::Scattered": _shown,
    "apps::Shown": _shown,
}
