"""Says in words what a blocked core waits for, and finds the waits that can never end."""

from collections.abc import Mapping

from pagewalk.guest.config import MAX_CORES
from pagewalk.guest.results import Held, Wait

_TAKEN_RANGES = 256
_OTHER_LOCKS = {
    130: "the lock of the shared page tables",
    131: "the heap's lock",
    132: "the lock of the list of free frames",
    133: "the lock of the files",
    134: "the heap allocator's lock",
    135: "the lock of the region's tables",
    136: "the lock of the region's transactions",
}
_OF_SNAPSHOTS = (
    "the latch of a page of the region",
    "a snapshot's instant to be fixed",
    "the cores that help with its tables",
    "the shootdown of the core that has copied its page",
    "another core to start making or destroying a snapshot",
)


def cores_in(bits: int) -> tuple[int, ...]:
    return tuple(core for core in range(min(bits.bit_length(), MAX_CORES)) if bits >> core & 1)


def name_cores(cores: tuple[int, ...]) -> str:
    return f"core{'s' if len(cores) > 1 else ''} {', '.join(map(str, cores))}"


def lock_name(key: int, design: str = "superblocks") -> str:
    if key >= _TAKEN_RANGES:
        return f"the lock of the taken ranges of bucket {key - _TAKEN_RANGES}"
    bucket, guards_free_ranges = divmod(key, 2)
    kind = "free-range" if guards_free_ranges else "VMA"
    own = f"the global {kind} lock" if design == "global" else f"the {kind} lock of bucket {bucket}"
    return _OTHER_LOCKS.get(key, own)


def describe_wait(kind: str, key: int, core_bits: int, design: str = "superblocks") -> Wait:
    cores = cores_in(core_bits)
    text = {
        "lock": f"{lock_name(key, design)}, held by {name_cores(cores) if cores else 'no core'}",
        "superblock": f"superblock {key}, which is reserved",
        "shootdown": f"the answer of {name_cores(cores)} to its shootdown",
        "frame_tree": f"LLFree's tree {key}, which another core is changing",
        "node_pool": f"the spare nodes of bucket {key}",
        "page_pool": "a pool of frames",
        "fault": f"the end of the fault of core {key}",
        "disk": "its turn at the disk",
        "page": f"vmcache's page {key}, fixed by {name_cores(cores) if cores else 'another call'}",
        "eviction": "another core's eviction",
        "interface": "another free on its interface of exmap",
        "snapshot": _OF_SNAPSHOTS[key % len(_OF_SNAPSHOTS)],
        "table": "a list that another core is changing",
    }[kind]
    return Wait(kind, key, cores, text)


def find_deadlock(held: Mapping[int, Held]) -> list[int]:
    """Cores of which each waits for a lock, fault or page of the next, and the last for the first.

    A shootdown is never part of a cycle, since a core that waits still answers.
    """
    holders = {
        core: state.waits_for.cores
        for core, state in held.items()
        if state.waits_for and state.waits_for.kind in ("lock", "fault", "page")
    }
    visited: set[int] = set()

    def cycle_from(path: list[int]) -> list[int]:
        visited.add(path[-1])
        for holder in holders.get(path[-1], ()):
            if holder in path:
                return path[path.index(holder) :]
            if holder not in visited and (cycle := cycle_from([*path, holder])):
                return cycle
        return []

    return next((cycle for core in sorted(holders) if (cycle := cycle_from([core]))), [])
