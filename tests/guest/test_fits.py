"""Each fit against its definition, applied to the state before the call; and superblock sizes."""

import random
from itertools import pairwise

import pytest
from kernel_view import (
    ANONYMOUS,
    AREA,
    DESIGNS,
    LINEAR,
    MAYMOVE,
    OUTSIDE,
    PAGE,
    RW,
    USER_END,
    G,
    M,
    assert_sound,
    free_ranges,
    gaps,
    mmap,
    owners,
    probe_names,
    vmas,
)
from random_calls import random_call

from pagewalk.wire.schema import CONSTANTS, FITS

SMALL_AREA_END = AREA + 64 * G
LONG = pytest.mark.long


def chosen(fit, holes, rover):
    """Of the holes that are large enough, as (start, size) and ascending."""
    if fit == "best":
        return min(holes, key=lambda hole: hole[1])
    if fit == "next":
        return next((hole for hole in holes if sum(hole) > rover), holes[0])
    return holes[0]


def free_one(guest, rng, alive):
    start, size = alive.pop(rng.randrange(len(alive)))
    assert guest.call("munmap", start, size).error is None


@pytest.mark.parametrize("bucket", [0, pytest.param(OUTSIDE, marks=LONG)], ids=["own", "overflow"])
@pytest.mark.parametrize("fit", FITS)
def test_a_mapping_is_cut_from_the_top_of_the_range_that_its_fit_names(boot, fit, bucket):
    guest, rng = boot(cores=1, fit=fit, superblock_size="2M"), random.Random(1)
    if bucket == OUTSIDE:  # only 32 MiB of the overflow zone are left
        mmap(guest, 64 * G, at=AREA)
        mmap(guest, LINEAR - SMALL_AREA_END - 32 * M, at=SMALL_AREA_END + 32 * M)
    alive, rover, choices = [], 0, set()
    for _ in range(250):
        if len(alive) > 40:
            free_one(guest, rng, alive)
        size = rng.choice([1, 2, 3, 8, 30, 100]) * PAGE
        ranges = free_ranges(guest.state, bucket)
        holes = [hole for hole in ranges if hole[1] >= size and AREA <= hole[0] < LINEAR]
        if holes:
            rover, has = chosen(fit, holes, rover)
            choices.add(holes.index((rover, has)))
        else:
            rover, has = AREA + 2 * M * len(owners(guest.state)), 2 * M
        assert mmap(guest, size).value == rover + has - size
        alive.append((rover + has - size, size))
    assert_sound(guest)
    if bucket == 0:
        assert (choices == {0}) == (fit == "first")
        assert ("fit_wrap" in probe_names(guest.steps)) == (fit == "next")


@pytest.mark.parametrize("fit", FITS)
def test_the_baseline_takes_the_bottom_of_the_gap_that_its_fit_names(boot, fit):
    guest, rng = boot(cores=1, design="global", fit=fit), random.Random(2)
    mmap(guest, LINEAR - AREA - 4 * M, at=AREA + 4 * M)  # so that next fit has to wrap
    alive, taken, rover = [], [], AREA
    for _ in range(250):
        if len(alive) > 30:
            free_one(guest, rng, alive)
        if len(taken) > 3:
            assert guest.call("free_range", *taken.pop(0)).error is None
        size = rng.choice([1, 2, 3, 8, 30]) * PAGE
        holes = gaps([*vmas(guest.state, OUTSIDE), *taken])
        onwards = [(max(start, rover), start + has - max(start, rover)) for start, has in holes]
        candidates = [*onwards, *holes] if fit == "next" else holes
        start, _ = chosen(fit, [hole for hole in candidates if hole[1] >= size], rover=0)
        if rng.random() < 0.2:
            assert guest.call("reserve_range", size).value == start
            taken.append((start, size))
        else:
            assert mmap(guest, size).value == start
            alive.append((start, size))
        rover = start + size
    assert ("fit_wrap" in probe_names(guest.steps)) == (fit == "next")
    assert mmap(guest, 5 * M).error == "ENOMEM"
    assert_sound(guest)


@pytest.mark.parametrize(
    ("size", "count"), [(2 * M, 32768), (64 * M, 32768), (4 * G, 8192), (256 * G, 128)]
)
def test_each_core_claims_superblocks_of_the_size(boot, size, count):
    guest = boot(cores=2, superblock_size=size)
    shape = [guest.state.get(f"geometry.superblock_{each}") for each in ("size", "count")]
    assert shape == [size, count]
    assert mmap(guest, PAGE, core=1).value == AREA + size - PAGE
    assert mmap(guest, size + PAGE).value == AREA + 2 * size - PAGE
    assert owners(guest.state) == {0: 1, 1: 0, 2: 0}
    assert guest.call("store", AREA + 2 * size - 4, -1).error is None
    assert guest.call("munmap", 0, USER_END).error is None
    # Only the tables that span more than a superblock stay. The store met two PDPTs at 256G.
    assert guest.measure()["page_table_bytes"] == (1 if size == 4 * G else 2) * PAGE
    assert_sound(guest)


@pytest.fixture
def small(boot):
    guest = boot(superblock_size="2M")
    yield guest
    assert_sound(guest)


def test_what_finds_no_run_of_superblocks_overflows(small):
    reservation = mmap(small, 100 * G, prot=0).value
    assert (reservation, owners(small.state)) == (LINEAR - 100 * G, {})
    assert mmap(small, PAGE, at=reservation + G, core=1).error is None
    assert small.call("store", reservation + G, 7, core=2).error is None
    assert small.call("reserve_range", 65 * G).value == reservation - 65 * G
    assert small.measure()["overflow_bytes"] == 100 * G
    assert mmap(small, LINEAR - AREA).error == "ENOMEM"


def test_a_mapping_grows_over_free_superblocks_and_then_moves_to_the_overflow_zone(small):
    a = mmap(small, PAGE).value
    small.call("store", a, 7)
    assert small.call("mremap", a, PAGE, 5 * M, 0, core=1).value == a
    assert owners(small.state) == dict.fromkeys(range(4), 0)
    assert small.call("mremap", a, 5 * M, 70 * G, 0).error == "ENOMEM"
    moved = small.call("mremap", a, 5 * M, 70 * G, MAYMOVE).value
    again = small.call("mremap", moved, 70 * G, 80 * G, MAYMOVE, core=1).value
    assert (moved, again, small.call("load", again).value) == (LINEAR - 70 * G, moved - 80 * G, 7)


def test_an_overflow_does_not_wait_for_the_callers_own_lock(small):
    lock = small.call("vma_lock", SMALL_AREA_END).value
    small.call("write_lock", lock)
    assert mmap(small, 100 * G).error == "EDEADLK"
    small.start(1, "mmap", [0, 100 * G, RW, ANONYMOUS])
    assert small.advance().held[1].waits_for.cores == (0,)
    small.call("unlock", lock)
    assert small.advance().finished[1].error is None


def test_blocks_are_aligned_beyond_a_superblock(small):
    mmap(small, PAGE, core=1)
    blocks = [(small.call("aligned_alloc", 2**n, PAGE).value, 2**n) for n in (22, 30, 21, 26, 13)]
    assert all(start % size == 0 for start, size in blocks)
    assert all(sum(one) <= other[0] for one, other in pairwise(sorted(blocks)))


def test_huge_pages_of_two_cores_share_a_directory(small):
    huge = CONSTANTS["MAP_HUGETLB"]
    pages = [mmap(small, 2 * M, flags=huge, core=core).value for core in range(4)]
    for core, page in enumerate(pages):
        small.start(core, "store", [page, core + 1])
    assert len(small.advance().finished) == 4
    assert small.call("munmap", pages[1], 2 * M).error is None
    assert [small.call("load", page).value for page in pages] == [1, None, 3, 4]


def test_a_reset_keeps_the_options_and_forgets_the_rover_and_the_counts(boot):
    guest = boot(fit="next", superblock_size="2M", design="global")
    guest.sink = None
    runs = []
    for _ in range(2):
        first = mmap(guest, PAGE).value
        guest.call("munmap", first, PAGE)
        runs.append((first, mmap(guest, PAGE).value, guest.measure()))
        guest.reset()
    assert runs[0] == runs[1]
    assert runs[0][:2] == (AREA, AREA + PAGE)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=LONG) for seed in range(1, 36))])
def test_overlapping_calls_around_the_last_superblock_leave_it_sound(boot, seed):
    fit, design = list(FITS)[(seed + 2) % 3], DESIGNS[seed % 4 == 3]
    guest = boot(seed=seed, fit=fit, design=design, superblock_size="2M", memory="64M")
    rng, places = random.Random(seed), [AREA + 2 * M, AREA + G, SMALL_AREA_END]
    mmap(guest, 60 * G, at=AREA + 2 * G)
    for _ in range(25):
        for core in range(4):
            function, *args = random_call(rng, places)
            guest.start(core, function, args)
        assert len(guest.advance().finished) == 4
        assert guest.check() == []
    assert_sound(guest)
