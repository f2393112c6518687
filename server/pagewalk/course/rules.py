"""Which calls a task lets a student make."""

from collections.abc import Iterable

from pagewalk.course.attempt import Deed
from pagewalk.course.blocks import HeldBlocks
from pagewalk.course.model import Task
from pagewalk.errors import InputError
from pagewalk.machine.journal.entries import Started
from pagewalk.wire.schema import FUNCTIONS, WORD_MASK, Functions
from pagewalk.wire.state import State

# In `allow`, this permits writing to frames through the linear map.
RAW_STORE = "raw_store"
# These change nothing, so every task allows them and none counts them.
LOOKING = (
    "pte",
    "virt_to_phys",
    "owner",
    "mincore",
    "malloc_usable_size",
    "stat_free_phys_mem",
    "stat_total_phys_mem",
    "vma_lock",
    "free_ranges_lock",
    "pt_high_mutex",
    "find_intersecting_vma",
    "find_intersecting_vmas",
    "page_present",
    "disk_load",
)

# With these arguments, a call that reads also writes to memory.
_BUFFERS = {"mincore": "a `vec`", "btree_scan": "an `out`"}
_MOST_RECORDS = 2**23  # of 128 bytes, on the largest disk
_KERNEL_HALF = 2**63


def check_calls(task: Task, journal: Iterable[Deed], state: State, functions: Functions) -> None:
    """Raises InputError for the first call that the task does not allow."""
    held, counted = HeldBlocks(state), 0
    for deed in journal:
        held.follow(deed)
        if not isinstance(deed, Started):
            continue
        # A function of the application may have the name of a call that only looks.
        is_kernels = deed.function in functions and not functions[deed.function].entry
        target = _written_by(deed) if is_kernels else None
        if is_kernels and deed.function in LOOKING and not target:
            continue
        _check_allowed(task, deed.function, writes=bool(target))
        is_raw = target and _is_raw(target, state) and not held.has(target)
        if target and is_raw and RAW_STORE not in (task.allow or ()):
            raise InputError(
                f"A `{deed.function}` at {target.start:#x} writes past the mappings, straight "
                "into RAM. This task does not allow that."
            )
        counted += 1
    if task.most_calls is not None and counted > task.most_calls:
        raise InputError(f"This takes {counted:,} calls, and the task allows {task.most_calls:,}.")


def _check_allowed(task: Task, function: str, *, writes: bool) -> None:
    allowed = task.allow or ()
    if writes and function in _BUFFERS and "store" not in allowed:
        what = f"`{function}` with {_BUFFERS[function]} is a store, which"
    elif function not in allowed and not (writes and function in LOOKING):
        what = f"`{function}`"
    else:
        return
    choice = ", ".join(each for each in allowed if each != RAW_STORE) or "no call"
    raise InputError(f"{what} is not allowed here. This task allows {choice}.")


def _written_by(start: Started) -> range | None:
    match start.function, FUNCTIONS[start.function].all_args(start.args):
        case "store", (address, *_):
            return range(address, address + 8)
        case "touch", (address, size, *_):
            return range(address, address + size)
        case "mincore", (_, size, vec, *_) if vec != WORD_MASK:
            return range(vec, vec + size // 4096 + 1)
        case "btree_scan", (_, most, out, *_) if out:
            return range(out, out + 16 * min(most, _MOST_RECORDS))
    return None


def _is_raw(target: range, state: State) -> bool:
    """Whether it reaches into the linear map, or into the kernel's image."""
    linear = state.get("geometry.linear_base")
    linear_end = linear + 2 * state.get("geometry.ram_bytes") + 2**32  # with the hole below 4G
    return (target.start < linear_end and linear < target.stop) or target.stop > _KERNEL_HALF
