"""Superblocks and VMAs."""

from __future__ import annotations

from collections.abc import Iterator

from pagewalk.gdb_helpers import wording
from pagewalk.gdb_helpers.arguments import evaluate, page_names
from pagewalk.gdb_helpers.output import facts, paint, sentence, table
from pagewalk.gdb_helpers.target import current_kernel
from pagewalk.gdb_helpers.views.files import describe_file
from pagewalk.walker import Kernel
from pagewalk.walker.buckets import bucket_at
from pagewalk.walker.nodes import Node, flag_names, node_reader
from pagewalk.walker.paging import is_canonical, pages
from pagewalk.walker.superblocks import (
    overflow_zone,
    owner_bytes,
    superblock_area,
    superblock_at,
    superblock_runs,
    superblock_size,
)
from pagewalk.walker.systems.files import file_mappings
from pagewalk.walker.trees import search
from pagewalk.walker.vmas import find_vma, vmas


def describe_node(node: Node) -> str:
    return wording.node(node.kind, node.start, node.size, node.prot)


def _owner(kernel: Kernel, byte: int) -> str:
    special = (kernel.constant(f"vms::Superblocks::{name}") for name in ("free", "reserved"))
    return wording.owner(byte, *special)


def superblocks(_: str) -> Iterator[str]:
    """vm superblocks: which core owns which slice of the address space."""
    kernel = current_kernel()
    if kernel.design == "global":
        yield "The global design has no superblocks. `vm bucket outside` has every address."
        return
    count, size = len(owner_bytes(kernel)), wording.size(superblock_size(kernel))
    yield f"{count:,} superblocks of {size} divide {wording.span(*superblock_area(kernel))}."
    if (overflow := overflow_zone(kernel)).size:
        yield from sentence(
            f"What finds no room in them overflows into {wording.span(*overflow)}, "
            "which is the outside bucket's."
        )
    yield ""
    rows = (
        (
            wording.interval(range(run.first, run.first + run.length)),
            f"{run.range.start:#x}",
            f"{run.range.end:#x}",
            wording.size(run.range.size),
            _owner(kernel, run.byte),
        )
        for run in superblock_runs(kernel)
    )
    yield from table(("Superblocks", "Start", "End", ">Size", "Owner"), rows)


def vma(text: str) -> Iterator[str]:
    """vm vma [ADDR]: the VMA that holds an address, or all VMAs."""
    kernel = current_kernel()
    if not text:
        yield from _all_vmas(kernel)
        return
    address = evaluate(text)
    found, bucket = find_vma(kernel, address), bucket_at(kernel, address)
    if found is None or bucket is None:
        yield from sentence(f"No VMA holds {address:#x}. {_why_unmapped(kernel, address)}")
        return
    offset = address - found.start
    place = f"lies {offset:#x} bytes into" if offset else "begins"
    yield f"{address:#x} {place} a VMA of bucket {bucket.number}."
    backed = sum(
        min(page.address + page.size, found.end) - max(page.address, found.start)
        for page in pages(kernel, found.range)
    )
    total = wording.plural(found.size // kernel.page_size, "page")
    links = {"parent": found.parent, "left": found.left, "right": found.right}
    yield from facts(
        [
            ("range", paint(wording.span(*found.range), "bold")),
            ("names", ", ".join(n for n, at in page_names().items() if found.range.contains(at))),
            ("prot", wording.protection(found.prot)),
            ("flags", " ".join(flag_names(kernel, found.flags))),
            ("file", _file_at(kernel, found.start)),
            ("frames", f"{backed // kernel.page_size:,}, for {total}"),
            ("node", f"{found.address:#x}, {found.colour}"),
            *((name, describe_link(kernel, target)) for name, target in links.items() if target),
        ]
    )


def _file_at(kernel: Kernel, address: int) -> str:
    for mapping in file_mappings(kernel):
        if mapping.range.contains(address):
            offset = mapping.offset + address - mapping.start
            return f"{describe_file(kernel, mapping.file)}, from {offset:#x}"
    return ""


def describe_link(kernel: Kernel, target: int) -> str:
    node = node_reader(kernel)(target)
    return f"{target:#x}, {describe_node(node) if node else 'which is no node'}"


def _why_unmapped(kernel: Kernel, address: int) -> str:
    if bucket := bucket_at(kernel, address):
        for tree in (bucket.free_ranges, bucket.taken):
            if node := search(node_reader(kernel), tree.root, address, address + 1):
                return f"It lies in the {describe_node(node)} of bucket {bucket.number}."
        return f"It belongs to bucket {bucket.number}, where no tree has it."
    superblock = superblock_at(kernel, address)
    if superblock is not None:
        owner = _owner(kernel, owner_bytes(kernel)[superblock].value)
        return f"It lies in superblock {superblock}, which is {owner}."
    if kernel.is_ram(kernel.physical(address)):
        frame = kernel.physical(address) // kernel.page_size
        return f"It lies in the linear map: `vm frame {frame}` tells what is there."
    return (
        "Nothing can be mapped there." if is_canonical(kernel, address) else "It is not canonical."
    )


def _all_vmas(kernel: Kernel) -> Iterator[str]:
    names = {address: name for name, address in page_names().items()}
    rows = [
        (
            f"{each.start:#x}",
            f"{each.end:#x}",
            wording.size(each.size),
            wording.protection(each.prot),
            f"{each.address:#x}",
            " ".join([names.get(each.start, ""), *flag_names(kernel, each.flags)]).strip(),
        )
        for each in vmas(kernel)
    ]
    headings = (">Start", ">End", ">Size", "Prot", "Node", "")
    yield from table(headings, rows) if rows else ["Nothing is mapped."]
