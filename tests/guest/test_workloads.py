"""All cores running at once, with nothing recorded."""

import time

import pytest
from kernel_view import PAGE, USER_END, assert_sound, free_bytes, mmap, probe_names

from pagewalk.errors import InputError


def total(summary, counter):
    return sum(summary.state.column(f"tally.{counter}").values())


def run_until(guest, workload, done, count=100):
    """Ends on what the cores have done, not on the clock."""
    guest.start_workload(workload, count)
    while not done(summary := guest.summary()):
        time.sleep(0.05)
    guest.pause_workload()
    assert total(guest.summary(), "surprises") == 0
    assert_sound(guest)
    guest.steps.clear()
    return summary


def assert_no_frame_is_lost(guest, at_boot):
    run_until(guest, "clear", lambda summary: not summary.running)
    end = guest.snapshot()
    assert (end.mapped_bytes(), end.column("heap_page.start"), end.column("lent_row.bits")) == (
        0,
        {},
        {},
    )
    # What stays is new slabs and the shared tables, each of which has one entry in the root.
    kept = sum(len(end.column(f)) - len(at_boot[0].column(f)) for f in ("slab.nodes", "pte.value"))
    assert at_boot[1] - free_bytes(guest) == kept * PAGE


def has_been_through_everything(summary):
    least = {"calls": 4000, "out_of_memory": 50, "lock_waits": 1, "shootdowns": 500}
    return all(total(summary, counter) >= count for counter, count in least.items())


@pytest.mark.parametrize(
    "design", ["superblocks", "tuned", pytest.param("global", marks=pytest.mark.long)]
)
def test_eight_cores_of_mixed_calls_run_out_of_frames_and_lose_none(boot, design):
    guest = boot(cores=8, memory="32M", design=design)
    at_boot = guest.snapshot(), free_bytes(guest)
    run_until(guest, "mixed", has_been_through_everything)
    assert_no_frame_is_lost(guest, at_boot)


@pytest.mark.long
@pytest.mark.parametrize(("fit", "size"), [("best", "2M"), ("next", "2M"), ("next", "256G")])
def test_mixed_calls_meet_no_surprise_wherever_mappings_are_placed(boot, fit, size):
    guest = boot(cores=8, memory="32M", fit=fit, superblock_size=size)
    run_until(guest, "mixed", has_been_through_everything)
    run_until(guest, "clear", lambda summary: not summary.running)
    assert guest.measure()["vmas"] == 0


@pytest.mark.long
def test_ten_minutes_of_the_same(boot):
    guest = boot(cores=8, memory="160M")
    at_boot = guest.snapshot(), free_bytes(guest)
    sums = dict.fromkeys(["calls", "faults", "lock_waits", "shootdowns", "out_of_memory"], 0)
    for _ in range(20):
        end = time.monotonic() + 30
        summary = run_until(guest, "mixed", lambda _, end=end: time.monotonic() >= end)
        sums = {counter: so_far + total(summary, counter) for counter, so_far in sums.items()}
    print(sums)
    assert min(sums.values()) > 0
    assert_no_frame_is_lost(guest, at_boot)


@pytest.mark.parametrize(
    ("workload", "cores"), [("bulk-mmap", 3), ("pipeline", 1), ("pipeline", 64)]
)
def test_the_other_workloads_run_and_clean_up(boot, workload, cores):
    guest = boot(cores=cores)
    at_boot = guest.snapshot(), free_bytes(guest)
    run_until(guest, workload, lambda summary: total(summary, "calls") > 12000 // (cores + 3))
    assert_no_frame_is_lost(guest, at_boot)


def test_a_pause_is_one_step_after_which_calls_are_recorded_again(boot):
    guest = boot(cores=2)
    a = mmap(guest, PAGE).value
    guest.call("store", a + 8, 7)
    before = len(guest.steps)
    guest.start_workload("fill", 500)
    with pytest.raises(InputError, match="Pause it first"):
        guest.call("load", a)
    while guest.summary().running:
        time.sleep(0.01)
    guest.pause_workload()

    assert probe_names(guest.steps[before:]) == ["free_run"]
    assert [guest.state.get("tree.count", tree) for tree in (0, 2)] == [502, 501]
    assert guest.state.get("word.value", guest.call("virt_to_phys", a + 8).value) == 7
    assert guest.call("munmap", 0, USER_END).error is None
    assert assert_sound(guest).mapped_bytes() == 0


def test_a_workload_is_refused_while_a_call_or_a_lock_is_held(boot):
    guest = boot()
    lock = guest.call("pt_high_mutex").value
    guest.start(1, "write_lock", [lock])
    with pytest.raises(InputError, match="Core 1 is in a call"):
        guest.start_workload("mixed", 1)
    guest.advance()
    with pytest.raises(InputError, match="shared page tables"):
        guest.start_workload("mixed", 1)
