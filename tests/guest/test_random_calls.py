"""Random calls on the real guest: alone, overlapping, and held at every probe."""

import hashlib
import os
import random
import subprocess
import sys

import pytest
from kernel_view import DESIGNS, PAGE, USER_END, assert_sound, free_bytes, probe_names
from random_calls import PLACES, random_call

from pagewalk.wire.schema import FIELD_BY_ID, FIELDS, STOPS

MORE_SEEDS = [pytest.param(seed, marks=pytest.mark.long) for seed in range(100, 140)]
SHAPES = [
    *[(*shape, "superblocks") for shape in [(4, "256M"), (1, "32M"), (3, "50M"), (8, "4G")]],
    (3, "50M", "global"),
    (3, "50M", "tuned"),
]


def unmap_everything(guest):
    assert guest.call("munmap", 0, USER_END).error is None


@pytest.mark.parametrize("seed", [*range(6), *MORE_SEEDS])
def test_the_machine_is_sound_after_every_call(boot, seed):
    cores, memory, design = SHAPES[seed % len(SHAPES)]
    guest, rng = boot(cores=cores, memory=memory, design=design), random.Random(seed)
    at_boot, free_at_boot = guest.snapshot(), free_bytes(guest)
    for _ in range(300):
        guest.call(*random_call(rng), core=rng.randrange(cores))
        assert_sound(guest)

    unmap_everything(guest)
    end = assert_sound(guest)
    # What stays is new slabs and the shared tables, each of which has one entry in the root.
    kept = sum(len(end.column(f)) - len(at_boot.column(f)) for f in ("slab.nodes", "pte.value"))
    assert free_at_boot - free_bytes(guest) == kept * PAGE
    assert end.mapped_bytes() == 0

    for step in reversed(guest.steps):
        guest.state.undo(step.changes)
    assert guest.state.columns == at_boot.columns


def start_on_every_core(guest, rng):
    for core in range(guest.config.cores):
        function, *args = random_call(rng, PLACES[1:2])
        guest.start(core, function, args)


@pytest.mark.parametrize("seed", [*range(3), *MORE_SEEDS])
def test_overlapping_calls_all_end_and_leave_it_sound(boot, seed):
    guest, rng = boot(seed=seed, design=(*DESIGNS, "tuned")[seed % 3]), random.Random(seed)
    for _ in range(60):
        start_on_every_core(guest, rng)
        progress = guest.advance()
        assert (len(progress.finished), progress.held) == (4, {})
        assert_sound(guest)
    assert {"wait_begin", "tlb_answer"} <= set(probe_names(guest.steps))


@pytest.mark.parametrize("design", ["superblocks", "tuned"])
def test_the_replayed_changes_equal_a_snapshot_at_every_probe(boot, design):
    guest, rng = boot(memory="32M", design=design), random.Random(7)
    for _ in range(10):
        start_on_every_core(guest, rng)
        while guest.advance(STOPS["atomic"]).held:
            assert list(guest.state.changes_to(guest.snapshot())) == []
    assert len(guest.steps) > 300


def test_recorded_words_and_marks_are_those_in_ram(boot):
    guest, rng = boot(), random.Random(11)
    linear_base, seen = guest.state.get("geometry.linear_base"), set()
    for _ in range(20):
        for _ in range(50):
            guest.call(*random_call(rng, PLACES[-1:], anywhere=False), core=rng.randrange(4))
        state = guest.state.copy()
        assert state.column("pte.marks") == guest.snapshot().column("pte.marks")
        for page in range(PLACES[-1] - 10 * PAGE, PLACES[-1] + 20 * PAGE, PAGE):
            frame = guest.call("virt_to_phys", page).value
            for word in (frame, frame + 8, frame + PAGE - 8) if frame else ():
                in_ram = guest.call("load", linear_base + word).value
                assert state.get("word.value", word) == in_ram
                seen.add(in_ram)
    assert len(seen) > 10


def run_workload(guest, stop_before=frozenset()):
    rng = random.Random(3)
    results = [guest.call(*random_call(rng), core=rng.randrange(4)) for _ in range(20)]
    for _ in range(3):
        start_on_every_core(guest, rng)
        while True:
            progress = guest.advance(stop_before)
            results += progress.finished.items()
            if not progress.held:
                break
    return results


@pytest.fixture
def busy_host():
    spin = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"
    count = min(os.cpu_count(), 8)
    spinners = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(count)]
    yield
    for spinner in spinners:
        spinner.kill()
        spinner.wait()


def fingerprint_of_a_run(boot):
    guest = boot(seed=5)
    results = run_workload(guest)
    everything = (results, guest.steps, guest.snapshot().columns)
    guest.close()
    return hashlib.sha256(repr(everything).encode()).hexdigest()


@pytest.mark.parametrize("runs", [10, pytest.param(100, marks=pytest.mark.long)])
def test_all_runs_give_one_trace_also_on_a_busy_host(boot, request, runs):
    quiet = [fingerprint_of_a_run(boot) for _ in range(runs // 2)]
    request.getfixturevalue("busy_host")
    busy = [fingerprint_of_a_run(boot) for _ in range(runs // 2)]
    assert len({*quiet, *busy}) == 1


def test_neither_holding_nor_recording_changes_the_schedule(boot):
    straight, held, silent = boot(seed=5), boot(seed=5), boot(seed=5)
    silent.sink = None
    assert run_workload(straight) == run_workload(held, STOPS["atomic"]) == run_workload(silent)
    assert straight.steps == held.steps
    assert straight.snapshot().columns == silent.snapshot().columns


def test_another_seed_gives_another_order(boot):
    first, second = boot(seed=1), boot(seed=2)
    run_workload(first)
    run_workload(second)
    assert [step.core for step in first.steps] != [step.core for step in second.steps]


def test_every_change_starts_from_the_value_before_it(boot):
    guest, rng = boot(), random.Random(2)
    state = guest.state.copy()
    for _ in range(300):
        guest.call(*random_call(rng), core=rng.randrange(4))
    changes = [change for step in guest.steps for change in step.changes]
    for change in changes:
        assert state.get(FIELD_BY_ID[change.field].name, change.key) == change.old
        state.apply([change])
    assert FIELDS["tlb.cores"].id in {change.field for change in changes}
