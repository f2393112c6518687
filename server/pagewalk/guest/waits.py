"""Says in words what a blocked core waits for."""

from pagewalk.guest.config import MAX_CORES
from pagewalk.guest.results import Wait


def describe_wait(kind: str, key: int, core_bits: int) -> Wait:
    cores = tuple(core for core in range(MAX_CORES) if core_bits >> core & 1)
    who = f"core{'s' if len(cores) > 1 else ''} {', '.join(map(str, cores))}"
    text = {
        "lock": f"{_lock_name(key)}, held by {who}",
        "superblock": f"superblock {key}, which another core has reserved",
        "shootdown": f"the answer of {who} to its shootdown",
        "frame_tree": f"LLFree's tree {key}, which another core is changing",
        "node_pool": f"the spare nodes of bucket {key}",
    }[kind]
    return Wait(kind, key, cores, text)


def _lock_name(key: int) -> str:
    bucket, guards_free_ranges = divmod(key, 2)
    if bucket > MAX_CORES:
        return "the lock of the shared page tables"
    return f"the {'free-range' if guards_free_ranges else 'VMA'} lock of bucket {bucket}"
