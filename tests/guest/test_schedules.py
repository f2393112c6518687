"""Choosing who moves, repeating those moves, and resetting without a boot."""

import random

import pytest
from kernel_view import (
    ANONYMOUS,
    AREA,
    DESIGNS,
    PAGE,
    POPULATE,
    RW,
    G,
    assert_sound,
    mmap,
    owners,
    probe_names,
)
from random_calls import PLACES, random_call

from pagewalk.guest.script import Answer, Move, Start
from pagewalk.wire.schema import STOPS


def race_by_whim(guest, rng):
    """Gives the script that repeats it, and the endings."""
    script, endings, busy = [], [], set()
    for _ in range(150):
        if idle := sorted(set(range(4)) - busy):
            function, *args = random_call(rng, PLACES[1:2])
            if rng.random() < 0.1:
                function, args = "mmap", (0, 200 * PAGE, RW, ANONYMOUS | POPULATE)
            script.append(Start(rng.choice(idle), function, tuple(args)))
            guest.follow(script[-1:])
        cores = rng.choice([None, [rng.randrange(4)], rng.sample(range(4), 2)])
        progress = guest.advance(rng.choice([*STOPS.values()]), cores)
        script += progress.moves
        endings += progress.endings
        busy = set(progress.held)
    return script, endings


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(s, marks=pytest.mark.long) for s in range(2, 30))]
)
def test_following_the_moves_repeats_every_step(boot, seed):
    first, second = (boot(seed=seed + n, design=DESIGNS[seed % 2]) for n in range(2))
    script, endings = race_by_whim(first, random.Random(seed))
    assert seed > 1 or any(isinstance(move, Answer) for move in script)

    middle = len(first.steps) // 2
    half = second.follow(script, step_limit=middle)
    assert second.steps == first.steps[:middle]
    rest = second.follow(script[half.followed :])
    assert (half.endings + rest.endings, rest.diverged) == (endings, False)
    assert second.steps == first.steps


def test_a_lone_call_is_one_move_however_many_cores_answer(boot):
    guest = boot(cores=16)
    a = mmap(guest, PAGE, flags=POPULATE).value
    assert guest.run(3, "munmap", [a, PAGE]).moves == [Move(3)]


@pytest.mark.parametrize(
    "impossible",
    [Move(0, "vma_erase"), Move(1, "call_end"), Answer(1, 0), Start(0, "load", (0,)), Move(9)],
)
def test_an_impossible_instruction_stops_the_script(boot, impossible):
    script = [Start(0, "mmap", (0, PAGE, RW, ANONYMOUS)), impossible, Move(0)]
    progress = boot().follow(script)
    assert (progress.diverged, progress.followed) == (True, 1)


def test_the_digest_follows_the_state_and_not_the_way_to_it(boot):
    guest = boot()

    def digest_after(*call):
        guest.call(*call)
        return guest.progress.endings[0].digest

    mapped = digest_after("mmap", AREA, PAGE, RW, ANONYMOUS | 0x10)
    assert digest_after("mprotect", AREA, PAGE, 1) != mapped
    assert digest_after("mprotect", AREA, PAGE, RW) == mapped != 0


@pytest.mark.parametrize("design", [*DESIGNS, "tuned"])
def test_a_reset_in_the_middle_of_calls_is_as_good_as_a_boot(boot, design):
    recorded, guest = boot(design=design), boot(design=design)
    guest.sink, at_boot = None, guest.snapshot()
    script, endings = race_by_whim(recorded, random.Random(5))
    for cut in (len(script) // 3, len(script) // 2, len(script)):
        guest.follow(script[:cut])
        guest.reset()
        assert guest.snapshot().columns == at_boot.columns
    assert guest.follow(script).endings == endings


def test_two_cores_that_keep_losing_a_run_to_each_other_both_finish(boot):
    guest, running = boot(cores=2), {0, 1}
    for core in running:
        guest.start(core, "mmap", [0, 8 * G, RW, ANONYMOUS])
    # The worst order: each is stopped as soon as it has reserved its first superblock.
    while running:
        for core in sorted(running):
            for _ in range(2):
                running &= guest.advance(frozenset({"superblock_reserve"}), [core]).held.keys()
    names = probe_names(guest.steps)
    losers = [
        step.core
        for step, name in zip(guest.steps, names, strict=True)
        if name == "superblock_lost"
    ]
    assert min(losers.count(0), losers.count(1)) >= 3
    assert sorted(owners(assert_sound(guest)).values()) == [0] * 8 + [1] * 8


def test_without_the_shootdown_another_core_reads_the_stale_value(boot):
    for bugs, expected in [((), (None, "SIGSEGV")), (("no-shootdown",), (7, None))]:
        guest = boot(bugs=bugs)
        a = mmap(guest, PAGE).value
        guest.call("store", a, 7, core=1)
        guest.call("munmap", a, PAGE)
        assert guest.call("load", a, core=1) == expected
        assert guest.progress.endings[0].stale == bool(bugs) == bool(guest.check())


def test_a_stale_entry_outlasts_other_work_at_any_address(boot):
    guest = boot(cores=2, bugs=["no-shootdown"])
    for page in range(0, 256, 3):
        a = mmap(guest, PAGE, at=AREA + page * PAGE).value
        guest.call("flush_tlb_all", core=1)
        guest.call("store", a, 7, core=1)
        guest.call("munmap", a, PAGE)
        guest.call("store", guest.call("malloc", 9000, core=1).value, 1, core=1)
        assert guest.call("load", a, core=1).error is None
