import os
import signal
from math import comb

import pytest
from exploring import ANON, PAGE, RACES, ROOT, RW, race, random_race, scenario_of, searched

from pagewalk.errors import MachineError
from pagewalk.explore.search import Bounds, Search
from pagewalk.explore.serial import SerialResults
from pagewalk.guest.guest import Guest
from pagewalk.guest.results import Outcome
from pagewalk.guest.script import Move, Start
from pagewalk.language import parse_line
from pagewalk.machine.machine import Machine
from pagewalk.scenario import Line
from pagewalk.scenario.runner import run_scenario
from pagewalk.scenario.schema import CHOICES
from pagewalk.wire.schema import FUNCTIONS

BUGS = CHOICES["bugs"]
TWO_BUCKETS = race((0, PAGE), (1, PAGE), before=[(0, PAGE), (1, PAGE)])
# Nothing here is like the shipped scenario of the same bug.
OTHER_RACES = {
    "no-reader-invalidation": race(
        (1, "region_transfer(r, r + 4K, 1)"),
        (0, "region_transfer(r + 4K, r + 8K, 2)"),
        before=[
            "r = region_create(12K, SNAPSHOT_READER_INVALIDATION)",
            "touch(r, 12K)",
            "snapshot_create()",
            "region_read(r + 4K)",
        ],
        after=["region_read(r + 4K)"],
    ),
    "superblock-store": race(
        (1, "malloc(1M)"), (2, f"mmap(0x200000001000, 4K, {RW}, {ANON}|MAP_FIXED)"), cores=3
    ),
    "no-rollback": race((0, "reserve_range(3G)"), (1, "validate(0x200080000000, 4K)")),
    "no-shootdown": race(
        (0, "mprotect(a, 4K, PROT_READ)"),
        (1, "store(a, 1)"),
        before=[f"a = {PAGE}"],
        after=[(1, "store(a, 2)")],
    ),
    "early-frame-free": race((0, "free(a)"), (1, "load(a)"), before=["a = malloc(8K)"]),
    "unlocked-vma-tree": race(
        (0, "munmap(a, 4K)"), (1, "store(a, 1)"), before=[f"a = {PAGE}", f"b = {PAGE}"]
    ),
}


def fails_when_run(scenario):
    with Machine(scenario.machine, record=False) as machine:
        try:
            verdicts = list(run_scenario(scenario, machine))
        except MachineError:
            return True
    assert not any(verdict.note for verdict in verdicts), "the schedule could not be followed"
    return any(v.violations or v.problem or (v.call and v.call.stale) for v in verdicts)


@pytest.mark.parametrize("bug", BUGS)
def test_each_bug_is_found_and_its_schedule_fails_again(bug):
    search = searched(RACES / f"{bug}.yaml")
    assert search.scenario.machine.bugs == (bug,)
    assert not search.complete
    if bug == "no-shootdown":
        assert "gave 42 through a stale TLB entry" in search.failure.status().text
    assert fails_when_run(search.failure.applied_to(search.scenario))


@pytest.mark.parametrize("bug", BUGS)
def test_each_bug_is_found_in_another_scenario(bug):
    search = searched(OTHER_RACES[bug], bugs=[bug])
    assert fails_when_run(search.failure.applied_to(search.scenario))


@pytest.mark.parametrize("bug", BUGS)
def test_without_its_bug_no_schedule_with_one_preemption_fails(bug):
    search = searched(RACES / f"{bug}.yaml", Bounds(preemptions=1), bugs=[])
    assert (search.failure, search.complete) == (None, True)


@pytest.mark.long
@pytest.mark.parametrize("bug", BUGS)
def test_without_its_bug_no_schedule_with_two_fails(bug):
    for source in (RACES / f"{bug}.yaml", OTHER_RACES[bug]):
        search = searched(source, bugs=[])
        assert (search.failure, search.complete) == (None, True)


@pytest.mark.parametrize(
    ("seed", "preemptions"),
    [
        *((seed, 1) for seed in range(4)),
        *(pytest.param(seed, 2, marks=pytest.mark.long) for seed in range(4, 60)),
    ],
)
def test_a_sound_kernel_survives_a_random_race(seed, preemptions):
    design = "global" if seed % 4 == 3 else "superblocks"
    search = searched(random_race(seed), Bounds(preemptions, schedules=3000), design=design)
    assert search.failure is None, random_race(seed)
    assert search.tried > 2


def test_every_interleaving_of_independent_calls_is_tried_once():
    """With n shared probes each, a schedule cuts each call's probes into some runs."""
    scenario = scenario_of(TWO_BUCKETS)
    call = parse_line(PAGE, {})
    with Guest(scenario.machine) as guest:
        for _ in range(2):
            script = [Start(0, call.function, call.args), Move(0)]
            n = len(guest.follow(script, log_turns=True).turns)
    assert n > 5
    with_exactly = [2, 2 * comb(n - 1, 1), 2 * comb(n - 1, 1) ** 2]
    for bound in range(3):
        search = searched(TWO_BUCKETS, Bounds(bound))
        assert (search.tried, search.complete) == (sum(with_exactly[: bound + 1]), True)
        assert not search.exhaustive


def test_the_serial_orders_keep_each_cores_lines_in_order_and_multiply_over_groups():
    group = "  - together: [owner(0), owner(0), {core: 1, do: owner(0)}, {core: 1, do: owner(0)}]\n"
    search = searched(f"steps:\n{group}{group}", Bounds(0))
    assert (search.tried, search.complete) == (comb(4, 2) ** 2, True)


def test_no_schedule_has_fewer_preemptions_than_the_one_found():
    source = RACES / "superblock-store.yaml"
    assert searched(source).failure.preemptions == 1
    assert searched(source, Bounds(0)).complete


@pytest.mark.parametrize("schedules", [1, 2, 3, 20])
def test_a_search_that_meets_its_bound_is_incomplete(schedules):
    search = searched(TWO_BUCKETS, Bounds(schedules=schedules))
    assert (search.tried, search.complete, search.failure) == (schedules, False, None)
    assert f"bound of {schedules} on schedules" in search.notice


def test_a_bound_that_just_suffices_leaves_the_search_complete():
    assert searched(TWO_BUCKETS, Bounds(0, schedules=2)).complete


def test_results_that_no_serial_order_gives_are_a_failure():
    remap = f"mmap(a, 4K, {RW}, {ANON}|MAP_FIXED)"
    text = race((0, "mincore(a, 4K)"), (1, remap), before=[f"a = {PAGE}"])
    search = searched(text, bugs=["unlocked-vma-tree"])
    assert search.failure.kind == "results"
    assert "gave ENOMEM, where the nearest order gives 0" in search.failure.findings[0].text
    assert fails_when_run(search.failure.applied_to(search.scenario))


def test_a_panic_is_a_failure():
    fixed = f"mmap(a - 1M, 4K, {RW}, {ANON}|MAP_FIXED)"
    text = race((0, fixed), (1, fixed), before=[f"a = {PAGE}", f"b = {PAGE}"])
    search = searched(text, bugs=["unlocked-vma-tree"])
    assert search.failure.kind == "panic"
    scenario = search.failure.applied_to(search.scenario)
    with Machine(scenario.machine, record=False) as machine, pytest.raises(MachineError) as caught:
        list(run_scenario(scenario, machine))
    assert caught.value.message.startswith(search.failure.findings[0].text)


def test_a_deadlock_is_found_with_its_cycle():
    failure = searched(ROOT / "scenarios/mistakes/deadlock.yaml").failure
    assert failure.kind == "deadlock"
    assert "core 0 -> core 1 -> core 0" in failure.findings[0].text


def test_a_lock_that_is_never_released_is_a_call_that_never_ends():
    before = [f"a = {PAGE}", "l = vma_lock(a)"]
    failure = searched(race((1, "load(a)"), (0, "write_lock(l)"), before=before)).failure
    assert "`load(a)` on core 1 never ends" in failure.findings[0].text


def test_a_scenario_without_together_has_its_one_schedule_checked():
    sound = searched(ROOT / "scenarios/mmap-by-hand.yaml")
    assert (sound.tried, sound.exhaustive, sound.notes) == (1, True, [])
    lines = [f"a = {PAGE}", (1, "store(a, 1)"), "p = virt_to_phys(a)", "set_pte(a, 0)"]
    unflushed = searched(race(before=[*lines, "frames_free(0x400000000000 + p, 0)"]))
    assert (unflushed.failure.kind, unflushed.failure.legs) == ("translation", [])


def test_a_stale_entry_is_no_failure_while_its_flush_is_still_to_come():
    before = [f"a = {PAGE}", (1, "store(a, 1)")]
    lines = [(0, "set_pte(a, 0)"), (0, "flush_tlb_all()"), (1, "load(a)")]
    assert searched(race(*lines, before=before), Bounds(1)).complete


def test_touch_need_not_be_atomic():
    lines = [(0, "touch(a, 8K)"), (1, "mincore(a, 8K)")]
    assert searched(race(*lines, before=[f"a = mmap(0, 8K, {RW}, {ANON})"]), Bounds(1)).complete


def test_an_unmet_expectation_is_only_a_note():
    text = race((0, "store(a, 1)"), (1, "store(a, 2)"), before=[f"a = {PAGE}", "touch(a, 1)"])
    search = searched(text + "  - {do: load(a), expect: 2}", Bounds(0))
    assert search.complete
    assert [(n.problem, n.schedules) for n in search.notes] == [("expected 2, got 1", 1)]


def test_a_killed_qemu_is_not_the_fault_of_a_schedule():
    search = Search(scenario_of(TWO_BUCKETS), Bounds(1))
    for _ in search:
        if search.tried == 3:
            os.kill(search._rig._guest.pid, signal.SIGKILL)
    assert (search.failure, search.complete) == (None, True)


def test_results_are_compared_as_a_whole_and_without_addresses():
    functions = ["mmap", "load", "load", "owner"]
    serial = SerialResults([Line(0, f, None, None, 1, f) for f in functions], FUNCTIONS, 2**45)

    def outcomes(*results):
        return [Outcome(None, r) if isinstance(r, str) else Outcome(r, None) for r in results]

    serial.add(outcomes(0x10000, 1, 0x10000, 0))
    serial.add(outcomes("ENOMEM", 2, 0, 0))
    assert serial.objection_to(outcomes(2**45, 1, 2**45 + 8, 254)) is None
    mixed = serial.objection_to(outcomes(2**45, 2, 2**45, 0))
    assert "gave 2, where the nearest order gives 1" in mixed.text
    assert "gave EEXIST" in serial.objection_to(outcomes("EEXIST", 2, 0, 0)).text
