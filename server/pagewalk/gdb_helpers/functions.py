"""Convenience functions. Most give a place in the kernel, to print, watch or set."""

from __future__ import annotations

from collections.abc import Callable
from inspect import signature

import gdb

from pagewalk.gdb_helpers import wording
from pagewalk.gdb_helpers.arguments import below, evaluate
from pagewalk.gdb_helpers.debug_info import plain
from pagewalk.gdb_helpers.target import current_kernel
from pagewalk.gdb_helpers.values import from_bits, number
from pagewalk.gdb_helpers.views.vmcache import NO_VMCACHE
from pagewalk.walker.allocators.heap import backend, heap
from pagewalk.walker.buckets import bucket, buckets
from pagewalk.walker.exhibits import exhibits_of
from pagewalk.walker.nodes import read_node
from pagewalk.walker.paging import walk
from pagewalk.walker.superblocks import owner_bytes
from pagewalk.walker.systems.vmcache import frame_of, vmcache
from pagewalk.walker.vmas import find_vma

_ALLOCATORS = {
    "bootalloc": "Bump",
    "buddy": "Buddy",
    "tlsf": "Tlsf",
    "tinyalloc": "Tiny",
    "mimalloc": "Mimalloc",
}


def _at(address: int, type_name: str) -> gdb.Value:
    return from_bits(address, gdb.lookup_type(type_name).pointer()).dereference()


def _node(key: int) -> gdb.Value:
    """$node(KEY): the tree node at this address."""
    if read_node(current_kernel(), key) is None:
        raise gdb.GdbError(f"No node can lie at {key:#x}. For an address's VMA, use $vma().")
    return _at(key, "vms::Node")


def _vma(address: int) -> gdb.Value:
    """$vma(ADDR): the node of the VMA that holds an address."""
    vma = find_vma(current_kernel(), address)
    if vma is None:
        raise gdb.GdbError(f"No VMA holds {address:#x}.")
    return _node(vma.address)


def _entry(physical: int) -> gdb.Value:
    """$entry(PHYSICAL): the page-table entry at this physical address."""
    kernel = current_kernel()
    if not kernel.is_ram(physical) or physical % kernel.layout.types["vms::Entry"].size:
        raise gdb.GdbError(f"No entry can lie at {physical:#x}. For a page's entry, use $pte().")
    return _at(kernel.linear_base + physical, "vms::Entry")


def _pte(address: int, level: int | None = None) -> gdb.Value:
    """$pte(ADDR[, LEVEL]): the entry of an address's page, or that of level 1 (PT) to 4 (PML4)."""
    if level is not None and level not in wording.LEVELS:
        raise gdb.GdbError(f"There is no level {level}. They go from 1 (PT) to 4 (PML4).")
    path = list(walk(current_kernel(), address))
    if not path:
        raise gdb.GdbError(f"{address:#x} is not canonical, so it has no entry.")
    for entry in path:
        if entry.level == level or (level is None and entry.is_page):
            return _entry(entry.slot)
    last = path[-1]
    raise gdb.GdbError(
        f"{address:#x} has no {wording.LEVELS[level or 1]} entry: its walk ends in the "
        f"{wording.LEVELS[last.level]}, at $pte({address:#x}, {last.level})."
    )


def _superblock(index: int) -> gdb.Value:
    """$superblock(N): a superblock's owner byte."""
    owners = owner_bytes(current_kernel())
    owner = owners[below(len(owners), index, "superblock")]
    return _at(current_kernel().image_address(owner.physical), "u8")


def _bucket(index: int) -> gdb.Value:
    """$bucket(N): a bucket, with its three trees."""
    kernel = current_kernel()
    found = bucket(kernel, below(len(list(buckets(kernel))), index, "bucket"))
    return _at(kernel.image_address(found.object.physical), "vms::Bucket")


def _space() -> gdb.Value:
    """$space(): the whole subsystem."""
    kernel = current_kernel()
    return _at(kernel.image_address(kernel.space.physical), "vms::AddressSpace")


def _systems() -> gdb.Value:
    """$systems(): the files, vmcache, exmap, the region and the heap."""
    kernel = current_kernel()
    if not kernel.has_systems:
        raise gdb.GdbError("This kernel was built before pagewalk had these systems.")
    return _at(kernel.image_address(kernel.symbol("systems").physical), "apps::Systems")


def _vmcache_page(page: int) -> gdb.Value:
    """$vmcache_page(N): the state word and the shape of one of vmcache's pages."""
    for pages in exhibits_of(current_kernel(), "vmcache_page"):
        return _at(
            pages.first + below(pages.places, page, "page") * pages.stride, "apps::PageRecord"
        )
    raise gdb.GdbError(NO_VMCACHE)


def _btree_node(page: int) -> gdb.Value:
    """$btree_node(N): the B+tree's node in a resident page."""
    kernel = current_kernel()
    cache = vmcache(kernel)
    if cache is None:
        raise gdb.GdbError(NO_VMCACHE)
    if frame_of(kernel, cache, below(cache.pages, page, "page")) is None:
        raise gdb.GdbError(f"Page {page} is not resident, so its node is only on the disk.")
    return _at(cache.address_of(page), "apps::BTreeNode")


def _heap_allocator() -> gdb.Value:
    """$heap_allocator(): the allocator that `machine.heap` has chosen."""
    kernel = current_kernel()
    found = heap(kernel)
    if found is None:
        return _space()["heap"]
    if found.name not in _ALLOCATORS:
        raise gdb.GdbError("The allocator is the application's own. Print its variables by name.")
    return _at(backend(kernel).value, f"apps::heaps::{found.name}::{_ALLOCATORS[found.name]}")


def _address(address: int) -> gdb.Value:
    """$address("a + 4K"): an address, written with the page's names."""
    return from_bits(address, gdb.lookup_type("void").pointer())


FUNCTIONS = (
    _node,
    _vma,
    _entry,
    _pte,
    _superblock,
    _bucket,
    _space,
    _systems,
    _vmcache_page,
    _btree_node,
    _heap_allocator,
    _address,
)


class _Function(gdb.Function):
    def __init__(self, function: Callable[..., gdb.Value]) -> None:
        self.__doc__ = function.__doc__
        self._function = function
        super().__init__(function.__name__.lstrip("_"))

    def invoke(self, *arguments: gdb.Value) -> gdb.Value:
        try:
            signature(self._function).bind(*arguments)
        except TypeError:
            raise gdb.GdbError(f"Usage: {self.__doc__}") from None
        try:
            return self._function(*map(_as_number, arguments))
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None


def _as_number(argument: gdb.Value) -> int:
    is_text = plain(argument.type).code == gdb.TYPE_CODE_ARRAY
    return evaluate(argument.string()) if is_text else number(argument)


def install() -> None:
    for function in FUNCTIONS:
        _Function(function)
