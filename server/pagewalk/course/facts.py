"""The functions that a formula can call. docs/lessons.md lists them.

Each takes an observation first. A parameter that is a `str` is written as a bare word.
"""

from collections.abc import Callable, Iterator
from typing import TypeVar

from pagewalk.client.structures import Entry, Node, Span
from pagewalk.course.observation import Observation
from pagewalk.course.system_facts import SYSTEM_FACTS
from pagewalk.errors import InputError
from pagewalk.wire.schema import CONSTANTS, ERROR_BY_CODE, FIELDS, MEASURES, PAGE_SIZE

Fact = Callable[..., int]
AnyFact = TypeVar("AnyFact", bound=Fact)

FACTS: dict[str, Fact] = {}
ERROR_CODES = {name: code for code, name in ERROR_BY_CODE.items()}
EVERYTHING = 2**47
NOTHING = -1


def fact(function: AnyFact) -> AnyFact:
    FACTS[function.__name__] = function
    return function


def _measure(name: str) -> Fact:
    def read(seen: Observation) -> int:
        if seen.measures is None:
            raise InputError("A tree of the kernel's is too damaged to measure.")
        return seen.measures[name]

    return read


# `vmas` and `calls` are defined again below, with arguments.
FACTS |= {name: _measure(name) for name in MEASURES}
FACTS |= {function.__name__: function for function in SYSTEM_FACTS}


def _overlap(span: Span, address: int, size: int) -> int:
    return max(0, min(span.end, address + size) - max(span.start, address))


# ---- Mappings ----


@fact
def vmas(seen: Observation, address: int = 0, size: int = EVERYTHING) -> int:
    return sum(1 for vma in seen.structures.vmas if _overlap(vma, address, size))


@fact
def mapped(seen: Observation, address: int, size: int, prot: int = NOTHING) -> int:
    return sum(
        _overlap(vma, address, size)
        for vma in seen.structures.vmas
        if prot in (NOTHING, seen.state.get("node.prot", vma.handle))
    )


@fact
def unused(seen: Observation, address: int, size: int) -> int:
    return sum(_overlap(free, address, size) for free in seen.structures.free_ranges)


@fact
def vma_start(seen: Observation, address: int) -> int:
    vma = seen.structures.vma_at(address)
    return vma.start if vma else 0


@fact
def vma_size(seen: Observation, address: int) -> int:
    vma = seen.structures.vma_at(address)
    return vma.size if vma else 0


@fact
def prot(seen: Observation, address: int) -> int:
    vma = seen.structures.vma_at(address)
    return seen.state.get("node.prot", vma.handle) if vma else NOTHING


# ---- Pages and frames ----


def _reach(entry: Entry) -> int:
    return PAGE_SIZE << 9 * (entry.level - 1)


def _page(seen: Observation, address: int) -> Entry | None:
    """The entry that names an address's frame, as one that PROT_NONE hides still does."""
    last = seen.structures.walk(address)[-1]
    return last if {"present", "hidden"} & set(last.flags) else None


@fact
def resident(seen: Observation, address: int, size: int = 1) -> int:
    end, pages = min(address + size, EVERYTHING), 0
    address = max(0, address - address % PAGE_SIZE)
    while address < end:
        reach = _reach(seen.structures.walk(address)[-1])
        following = min(end, address - address % reach + reach)
        pages += -((address - following) // PAGE_SIZE) if _page(seen, address) else 0
        address = following
    return pages


@fact
def page_size(seen: Observation, address: int) -> int:
    page = _page(seen, address)
    return _reach(page) if page else 0


@fact
def phys(seen: Observation, address: int) -> int:
    page = _page(seen, address)
    return page.frame + address % _reach(page) if page else 0


@fact
def pte(seen: Observation, address: int, level: int = 1) -> int:
    entries = seen.structures.walk(address)
    if level == 1 and entries[-1].value & CONSTANTS["PTE_HUGE"]:
        return entries[-1].value
    return next((entry.value for entry in entries if entry.level == level), 0)


@fact
def word(seen: Observation, address: int) -> int:
    physical = phys(seen, address)
    return seen.state.get("word.value", physical) if physical else NOTHING


@fact
def cached(seen: Observation, address: int, core: int) -> int:
    return seen.state.get("tlb.cores", address - address % PAGE_SIZE) >> core % 64 & 1


@fact
def own_frames(seen: Observation) -> int:
    return sum(bits.bit_count() for bits in seen.state.column("lent_row.bits").values())


@fact
def frame_tree(seen: Observation, physical: int) -> int:
    return physical // PAGE_SIZE // seen.state.get("geometry.tree_frames")


# ---- Superblocks, trees and the heap ----


@fact
def owner(seen: Observation, address: int) -> int:
    base, size, count = (
        seen.state.get(f"geometry.superblock_{part}") for part in ("base", "size", "count")
    )
    if not base <= address < base + size * count:
        return seen.state.get("geometry.outside_bucket")
    return seen.state.get("superblock.owner", (address - base) // size)


@fact
def claimed(seen: Observation, core: int) -> int:
    return sum(1 for each in seen.structures.superblocks if each.owner == core)


@fact
def height(seen: Observation, bucket: int) -> int:
    return seen.structures.tree(bucket).height


@fact
def root(seen: Observation, bucket: int) -> int:
    node = seen.structures.tree(bucket).root
    return node.start if node else 0


def _nodes_at(seen: Observation, address: int) -> Iterator[Node]:
    trees = (tree for tree in seen.structures.trees if tree.kind == "vmas")
    return (node for tree in trees for node in tree if address in node)


@fact
def depth(seen: Observation, address: int) -> int:
    return next((node.depth for node in _nodes_at(seen, address)), NOTHING)


@fact
def is_red(seen: Observation, address: int) -> int:
    return any(node.colour == "red" for node in _nodes_at(seen, address))


@fact
def locks(seen: Observation) -> int:
    return len(seen.structures.locks)


@fact
def chunks(seen: Observation, size: int = NOTHING) -> int:
    used = seen.state.column("heap_pool.chunks_used").items()
    sizes = seen.state.column("heap_pool.chunk_size")
    return sum(count for pool, count in used if size in (NOTHING, sizes.get(pool)))


@fact
def violations(seen: Observation) -> int:
    return len(seen.violations)


@fact
def hazards(seen: Observation) -> int:
    return seen.hazards


@fact
def field(seen: Observation, field: str, key: int = 0) -> int:
    return seen.state.column(field).get(key, FIELDS[field].default)


# ---- What was done ----


@fact
def calls(seen: Observation, function: str = "", core: int = NOTHING) -> int:
    return sum(
        1 for call in seen.calls if function in ("", call.function) and core in (NOTHING, call.core)
    )


@fact
def failures(seen: Observation, code: int = NOTHING) -> int:
    errors = (call.outcome.error for call in seen.calls if call.outcome and call.outcome.error)
    return sum(1 for error in errors if code in (NOTHING, ERROR_CODES[error]))


@fact
def result(seen: Observation) -> int:
    value = seen.calls[-1].outcome.value if seen.calls and seen.calls[-1].outcome else None
    return NOTHING if value is None else value


@fact
def error(seen: Observation) -> int:
    outcome = seen.calls[-1].outcome if seen.calls else None
    return ERROR_CODES[outcome.error] if outcome and outcome.error else 0


@fact
def steps(seen: Observation, probe: str, core: int = NOTHING) -> int:
    return sum(n for (name, by), n in seen.steps.items() if name == probe and core in (NOTHING, by))
