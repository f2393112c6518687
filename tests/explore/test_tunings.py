"""Searches on machines with the tunings."""

import pytest
from exploring import ANON, PAGE, RACES, RW, race, random_race, searched

from pagewalk.explore.search import Bounds

FOUR_PAGES = f"a = mmap(NULL, 16K, {RW}, {ANON})"
LOOK = [(core, "load(a)") for core in range(2)]
RACES_OF_TUNINGS = {
    "a fault and its page's munmap": race(
        (0, "munmap(a, 4K)"), (1, "store(a, 1)"), before=[FOUR_PAGES], after=LOOK
    ),
    "a fault and the end of its table": race(
        (0, "munmap(a, 4K)"),
        (1, "store(a + 8K, 1)"),
        before=[FOUR_PAGES, "store(a, 1)"],
        after=LOOK,
    ),
    "a fault and a rotation": race((0, PAGE), (1, "store(a, 1)"), before=[f"a = {PAGE}", PAGE]),
    "a first walk and a shootdown": race(
        (0, "munmap(a, 4K)"), (1, "load(a)"), before=[FOUR_PAGES, "store(a, 1)"], after=LOOK
    ),
    "two shootdowns": race(
        (0, "munmap(a, 4K)"),
        (1, "munmap(b, 4K)"),
        before=[f"a = {PAGE}", (1, f"b = {PAGE}"), (2, "load(a)"), (2, "load(b)")],
        cores=3,
    ),
    "a release and a fixed mapping": race(
        (0, "munmap(a, 4K)"),
        (1, f"mmap(a - 8K, 4K, {RW}, {ANON}|MAP_FIXED)"),
        before=[f"a = {PAGE}"],
    ),
}


@pytest.mark.parametrize("preemptions", [1, pytest.param(2, marks=pytest.mark.long)])
@pytest.mark.parametrize("name", RACES_OF_TUNINGS)
@pytest.mark.long
def test_no_schedule_fails(name, preemptions):
    search = searched(RACES_OF_TUNINGS[name], Bounds(preemptions, schedules=20_000), design="tuned")
    assert (search.failure, search.complete) == (None, True)
    assert search.tried > 5


@pytest.mark.parametrize("bug", ["no-shootdown", "early-frame-free"])
def test_a_planted_bug_in_shootdowns_is_still_found(bug):
    assert searched(RACES / f"{bug}.yaml", design="tuned").failure


@pytest.mark.long
@pytest.mark.parametrize("path", sorted(RACES.glob("*.yaml")), ids=lambda path: path.stem)
def test_the_shipped_races_hold_without_their_bugs(path):
    search = searched(path, design="tuned", bugs=[])
    assert (search.failure, search.complete) == (None, True)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(40))
def test_it_survives_a_random_race(seed):
    keys = {"design": "tuned", "superblock_size": ("1G", "2M")[seed % 2]}
    assert searched(random_race(seed), Bounds(1, schedules=300), **keys).failure is None
