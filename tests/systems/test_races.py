"""explore on the systems. tests/explore has the planted bug that leaves out the invalidation."""

import pytest
from exploring import RACES, race, searched

from pagewalk.explore.search import Bounds

OPEN = "fd = open('f', 64K)"
REGION = ["touch(r, 8K)", "s = snapshot_create()", (1, "region_read(r)")]
OTHERS = {
    "two faults evict": (
        [OPEN, "a = mmap(NULL, 64K, 3, MAP_SHARED, fd, 0)", "touch(a, 12K)"],
        [(0, "store(a + 16K, 1)"), (1, "store(a, 2)")],
        ["load(a)", "load(a + 16K)"],
    ),
    "a store meets msync": (
        [OPEN, "a = mmap(NULL, 8K, 3, MAP_SHARED, fd, 0)", (1, "store(a, 1)")],
        [(0, "msync(a, 8K)"), (1, "store(a, 2)")],
        ["msync(a, 8K)", "madvise(a, 8K, MADV_PAGEOUT)", "load(a)"],
    ),
    "two splits": (
        [OPEN, "vmcache_create(fd, 12)", "btree_open(4)"]
        + [f"btree_insert({key}, 1)" for key in (10, 20, 30, 40)],
        [(0, "btree_insert(15, 2)"), (1, "btree_insert(35, 3)")],
        ["btree_lookup(15)", "btree_lookup(35)", "btree_scan()"],
    ),
    "a writer meets destruction": (
        ["r = region_create(8K, SNAPSHOT_PARALLEL|SNAPSHOT_READER_INVALIDATION)", *REGION],
        [(0, "snapshot_destroy(s)"), (1, "region_add(r, 2)")],
        ["region_read(r)"],
    ),
    "a transfer meets creation": (
        ["r = region_create(8K, SNAPSHOT_PARALLEL)", *REGION],
        [(0, "t = snapshot_create()"), (1, "region_transfer(r, r + 4K, 2)")],
        ["snapshot_sum(t)"],
    ),
}


def assert_none_fails(search):
    assert search.failure is None, search.failure.status()
    assert search.complete
    assert search.tried > 10
    assert search.notes == []


@pytest.mark.parametrize("preemptions", [1, pytest.param(2, marks=pytest.mark.long)])
@pytest.mark.parametrize("name", ["optimistic-read", "two-writers"])
def test_no_schedule_fails(name, preemptions):
    assert_none_fails(searched(RACES / f"{name}.yaml", Bounds(preemptions)))


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "usual", "other"),
    [
        ("optimistic-read", "VMCACHE_EXMAP", "VMCACHE_PLAIN"),
        ("two-writers", "SNAPSHOT_READER_INVALIDATION", "SNAPSHOT_PLAIN"),
    ],
)
def test_none_fails_in_the_other_variant(name, usual, other):
    assert_none_fails(searched((RACES / f"{name}.yaml").read_text().replace(usual, other)))


@pytest.mark.long
@pytest.mark.parametrize("name", OTHERS)
def test_none_fails_in_other_races(name):
    before, lines, after = OTHERS[name]
    text = race(*lines, before=before, after=after)
    assert_none_fails(searched(text, Bounds(1), disk="1M", resident_limit=3))
