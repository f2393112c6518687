"""Which calls a task lets a student make."""

from collections.abc import Sequence

from pagewalk.course.model import Task
from pagewalk.errors import InputError
from pagewalk.machine.journal.entries import Started
from pagewalk.wire.schema import FUNCTIONS, WORD_MASK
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
)

_KERNEL_HALF = 2**63


def check_calls(task: Task, starts: Sequence[Started], state: State) -> None:
    """Raises InputError for the first call that the task does not allow."""
    allowed, counted = task.allow or (), 0
    for start in starts:
        target = _written_by(start)
        kind = "store" if start.function == "mincore" and target else start.function
        if kind in LOOKING:
            continue
        if kind not in allowed:
            what = "`mincore` with a `vec` is a store, which" if kind != start.function else None
            choice = ", ".join(each for each in allowed if each != RAW_STORE) or "no call"
            raise InputError(
                f"{what or f'`{kind}`'} is not allowed here. This task allows {choice}."
            )
        if target and RAW_STORE not in allowed and _is_raw(target, state):
            raise InputError(
                f"A `{start.function}` at {target.start:#x} writes past the mappings, straight "
                "into RAM. This task does not allow that."
            )
        counted += 1
    if task.most_calls is not None and counted > task.most_calls:
        raise InputError(f"This takes {counted:,} calls, and the task allows {task.most_calls:,}.")


def _written_by(start: Started) -> range | None:
    if start.function not in ("store", "touch", "mincore"):
        return None
    args = FUNCTIONS[start.function].all_args(start.args)
    if start.function == "mincore":
        return None if args[2] == WORD_MASK else range(args[2], args[2] + args[1] // 4096 + 1)
    return range(args[0], args[0] + (8 if start.function == "store" else args[1]))


def _is_raw(target: range, state: State) -> bool:
    """Whether it reaches into the linear map, or into the kernel's image."""
    linear = state.get("geometry.linear_base")
    linear_end = linear + 2 * state.get("geometry.ram_bytes") + 2**32  # with the hole below 4G
    return (target.start < linear_end and linear < target.stop) or target.stop > _KERNEL_HALF
