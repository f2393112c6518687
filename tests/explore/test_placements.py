"""Searches on machines with another fit, or with small superblocks."""

import pytest
from exploring import ANON, PAGE, RW, race, random_race, searched

from pagewalk.explore.search import Bounds

HUGE = f"mmap(NULL, 100G, {RW}, {ANON})"


def test_no_schedule_fails_when_two_cores_overflow_at_once():
    source = race((0, HUGE), (1, "mremap(a, 4K, 90G, MREMAP_MAYMOVE)"), before=[(1, f"a = {PAGE}")])
    search = searched(source, Bounds(preemptions=1), fit="next", superblock_size="2M")
    assert (search.failure, search.complete) == (None, True)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(16))
def test_a_sound_kernel_survives_a_random_race(seed):
    keys = {"fit": ("best", "next")[seed % 2], "superblock_size": ("2M", "4G")[seed % 3 == 0]}
    design = "global" if seed % 5 == 4 else "superblocks"
    search = searched(random_race(seed), Bounds(1, schedules=300), design=design, **keys)
    assert search.failure is None, random_race(seed)
    assert search.tried > 2
