"""The kernel's values in words, the same for printers and commands."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby

from pagewalk.walker.cores import cores_in
from pagewalk.walker.kernel import WORD_MASK
from pagewalk.walker.systems.btree import BTreeNode
from pagewalk.walker.systems.vmcache import EVICTED, LOCKED, MARKED, UNLOCKED
from pagewalk.wire.generated import CONSTANTS, FIELDS
from pagewalk.wire.names import unpack_name

LEVELS = {4: "PML4", 3: "PDPT", 2: "PD", 1: "PT"}
_KINDS = {"vma": "VMA", "free": "free range", "taken": "taken range", "loose": "loose VMA"}
_ENTRY_BITS = {
    "present": CONSTANTS["PTE_PRESENT"],
    "hidden": CONSTANTS["PTE_HIDDEN"],
    "retired": CONSTANTS["PTE_RETIRED"],
    "write": CONSTANTS["PTE_WRITABLE"],
    "user": CONSTANTS["PTE_USER"],
    "accessed": CONSTANTS["PTE_ACCESSED"],
    "dirty": CONSTANTS["PTE_DIRTY"],
    "huge": CONSTANTS["PTE_HUGE"],
    "global": CONSTANTS["PTE_GLOBAL"],
    "nx": CONSTANTS["PTE_NX"],
    "by-hand": 1 << FIELDS["pte.value"]["parts"]["by_hand"][0],
}
_PAGE_STATES = {UNLOCKED: "Unlocked", LOCKED: "Locked", MARKED: "Marked", EVICTED: "Evicted"}


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def size(count: int) -> str:
    """Rounds down, so that a range that has lost a page never reads as the round size it was."""
    unit = min(max(count.bit_length() - 1, 0) // 10, 6)
    whole, rest = divmod(count, 1024**unit)
    fraction = f".{rest * 10 // 1024**unit}" if rest else ""
    return f"{whole}{fraction}{'BKMGTPE'[unit]}"


def span(start: int, end: int) -> str:
    return f"[{start:#x}, {end:#x}) {size(end - start) if start < end else 'empty'}"


def numbers(ascending: Iterable[int]) -> str:
    """Like 0-3, 7."""
    runs = groupby(enumerate(ascending), lambda each: each[1] - each[0])
    return ", ".join(interval([number for _, number in run]) for _, run in runs)


def interval(run: Sequence[int]) -> str:
    return f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0])


def core_set(bits: int) -> str:
    cores = cores_in(bits)
    return f"core{'s' if len(cores) > 1 else ''} {numbers(cores)}" if cores else "no core"


def protection(bits: int) -> str:
    rights = {"r": "PROT_READ", "w": "PROT_WRITE", "x": "PROT_EXEC"}
    return "".join(letter if bits & CONSTANTS[name] else "-" for letter, name in rights.items())


def entry_bits(bits: int) -> str:
    names = " ".join(name for name, bit in _ENTRY_BITS.items() if bits & bit)
    return names or ("not present" if bits else "empty")


def node(kind: str, start: int, length: int, prot: int) -> str:
    if kind not in _KINDS and not length:
        return f"{kind} node"
    rights = f" {protection(prot)}" if kind in ("vma", "loose") else ""
    return f"{_KINDS.get(kind, 'node')} {span(start, start + length & WORD_MASK)}{rights}"


def lock_state(readers: int, writer: int | None, reader_cores: int = 0, by_hand: int = 0) -> str:
    holders = [] if writer is None else [f"write-locked by core {writer}"]
    if readers or reader_cores:
        # A reader is counted a moment before its core is noted.
        are_known = readers == len(cores_in(reader_cores))
        who = core_set(reader_cores) if are_known else plural(readers, "reader")
        holders.append(f"read-locked by {who}")
    return (" and ".join(holders) or "unlocked") + (", by hand" if by_hand else "")


def owner(byte: int, free: int, reserved: int) -> str:
    return {free: "free", reserved: "reserved"}.get(byte, f"core {byte}")


def page_state(state: int) -> str:
    return _PAGE_STATES.get(state, f"Shared {state}")


def btree_node(node: BTreeNode) -> str:
    if node.height == 0:
        return "no node"
    kind = "leaf" if node.height == 1 else f"inner node of height {node.height}"
    following = f", before page {node.next}" if node.next else ""
    return f"{kind} with {plural(node.key_count, 'key')}{following}"


def keys(values: Sequence[int], width: int) -> str:
    """All of them if they fit, and otherwise the first few and the last."""
    texts = [f"{key:#x}" if key >> 32 else str(key) for key in values]
    kept = len(texts)
    text = " ".join(texts)
    while len(text) > width and (kept := min(kept - 1, len(texts) - 2)) > 0:
        text = " ".join([*texts[:kept], "...", texts[-1]])
    return text


def segment_use(pages: int, large: int) -> str:
    """Of a segment of mimalloc, which has a bit for each page in use, or one large block."""
    return f"one block of {large:,} bytes" if large else plural(bin(pages).count("1"), "page")


def file_name(word: int) -> str:
    return f'"{unpack_name(word)}"'


def name_in(field: str, value: int) -> str:
    """What a value of a field of the type `named` is called."""
    return str(dict(enumerate(FIELDS[field]["names"])).get(value, value))


def flags_in(field: str, word: int) -> list[str]:
    """The bits that are set in a field of the type `packed`."""
    return [name for name, (bit, _) in FIELDS[field]["parts"].items() if word >> bit & 1]
