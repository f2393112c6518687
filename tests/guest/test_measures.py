"""The kernel's measures against its snapshot and its recorded steps."""

import random
import time
from collections import Counter

import pytest
from kernel_view import (
    AREA,
    LINEAR,
    OUTSIDE,
    PAGE,
    POPULATE,
    M,
    free_ranges,
    gaps,
    mmap,
    owners,
    probe_names,
    used_frames_by_allocator,
    vmas,
)
from random_calls import random_call

from pagewalk.errors import InputError
from pagewalk.wire.schema import CONSTANTS, FIELD_BY_ID, FIELDS

MACHINES = [
    {"fit": "first"},
    {"fit": "best", "superblock_size": "2M"},
    {"fit": "next", "superblock_size": "64M"},
    {"fit": "best", "design": "global"},
]


def table_count(state):
    entry, tables = FIELDS["pte.value"], [(state.get("geometry.page_table_root"), 4)]
    kernels_own = {LINEAR >> 39, 511}
    for table, level in tables:
        for key, value in state.column(entry.name).items():
            is_own = level == 4 and key % PAGE // 8 in kernels_own
            if key & -PAGE == table and level > 1 and not is_own and not entry.part(value, "huge"):
                tables.append((entry.part(value, "frame_number") * PAGE, level - 1))
    return len(tables) - 1


def free_huge_frames(state):
    count = state.get("geometry.frame_count") // 512
    if state.get("geometry.design") == 0:
        return list(state.column("frame_child.word").values()).count(512)
    return count - len({row // 8 for row in state.column("frame_row.bits")})


def from_snapshot(state):
    cores, size = state.get("geometry.cores"), state.get("geometry.superblock_size")
    mapped = [vma for bucket in (*range(cores), OUTSIDE) for vma in vmas(state, bucket)]
    if state.get("geometry.design") == 0:
        holes = [has for core in range(cores) for _, has in free_ranges(state, core)]
    else:
        holes = [has for _, has in gaps([vma for vma in mapped if sum(vma) > AREA])]
    return {
        "superblocks": len(owners(state)),
        "claimed_bytes": len(owners(state)) * size,
        "vmas": len(mapped),
        "mapped_bytes": state.mapped_bytes(),
        "holes": len(holes),
        "hole_bytes": sum(holes),
        "largest_gap": max(holes, default=0),
        "page_table_bytes": table_count(state) * PAGE,
        "free_bytes": (state.get("geometry.frame_count") - used_frames_by_allocator(state)) * PAGE,
        "free_huge_frames": free_huge_frames(state),
    }


def from_steps(steps):
    names = probe_names(steps)
    times = Counter(names)
    errors = [step.args[1] for step, name in zip(steps, names, strict=True) if name == "call_end"]
    lock = FIELDS["core.waits_for"].names.index("lock")
    changes = [(FIELD_BY_ID[each.field].name, each.new) for step in steps for each in step.changes]
    return {
        "calls": len(errors),
        "out_of_memory": errors.count(12),
        "nodes_visited": times["tree_visit"],
        "rotations": times["tree_rotate"],
        "faults": times["fault_begin"],
        "shootdowns": times["shootdown_begin"],
        "lock_waits": changes.count(("core.waits_for", lock)),
    }


def assert_has(measures, expected):
    assert {name: measures[name] for name in expected} == expected


@pytest.mark.parametrize("keys", MACHINES, ids=lambda keys: "-".join(keys.values()))
def test_they_are_what_the_snapshot_and_the_steps_say(boot, keys):
    guest, rng = boot(memory="64M", **keys), random.Random(4)
    assert_has(guest.measure(), from_snapshot(guest.snapshot()) | from_steps([]))
    mmap(guest, 2 * M, flags=CONSTANTS["MAP_HUGETLB"] | POPULATE)
    for _ in range(5):
        for _ in range(15):
            for core in range(4):
                function, *args = random_call(rng, [AREA + 64 * M])
                if function == "mmap":  # or its claims would be more steps than a trace keeps
                    args[1] = min(args[1], 20 * M)
                guest.start(core, function, args)
            guest.advance()
        expected = from_snapshot(guest.snapshot()) | from_steps(guest.steps)
        assert_has(guest.measure(), expected)
    assert all(expected[name] for name in expected.keys() - {"superblocks", "claimed_bytes"})


@pytest.mark.parametrize(
    ("keys", "tried"),
    [({"fit": "first"}, 1), ({"fit": "best"}, 21), ({"design": "global"}, 21)],
)
def test_every_range_tried_counts_also_where_the_trace_folds(boot, keys, tried):
    guest = boot(**keys)
    pages = [mmap(guest, PAGE).value for _ in range(41)]
    for page in pages[:-1:2]:
        guest.call("munmap", page, PAGE)
    before = guest.measure()["ranges_tried"]
    mmap(guest, 2 * PAGE)
    assert guest.measure()["ranges_tried"] - before == tried


def test_free_runs_add_to_the_counts(boot):
    guest = boot(cores=2)
    mmap(guest, PAGE)
    totals = Counter(calls=1)
    for workload in ("fill", "clear"):
        guest.start_workload(workload, 600)
        with pytest.raises(InputError, match="Pause it first"):
            guest.measure()
        while guest.summary().running:
            time.sleep(0.01)
        guest.pause_workload()
        for name in ("calls", "faults", "shootdowns"):
            totals[name] += sum(guest.summary().state.column(f"tally.{name}").values())
        assert_has(guest.measure(), dict(totals) | from_snapshot(guest.snapshot()))
    assert min(totals.values()) > 0


def test_a_tree_with_a_cycle_is_refused_and_the_machine_lives_on(boot):
    guest = boot()
    mmap(guest, PAGE)
    node = guest.state.get("tree.root", 0)
    left = node + 24
    guest.call("store", left, node)
    with pytest.raises(InputError, match="too damaged to measure"):
        guest.measure()
    guest.call("store", left, 0)
    assert guest.measure()["vmas"] == 1
