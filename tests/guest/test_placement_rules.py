"""The rules of superblocks and buckets, which Linux does not have."""

import pytest
from kernel_view import (
    ANONYMOUS,
    AREA,
    DONTNEED,
    MAYMOVE,
    OUTSIDE,
    PAGE,
    USER_END,
    G,
    K,
    M,
    assert_sound,
    free_ranges,
    mmap,
    owners,
    vmas,
)

from pagewalk.wire.schema import FIELDS

LINEAR_MAP = 0x4000_0000_0000


@pytest.fixture
def guest(boot):
    guest = boot()
    yield guest
    assert_sound(guest)


def test_a_fresh_machine_owns_nothing(guest):
    assert owners(guest.state) == {}
    assert free_ranges(guest.state, OUTSIDE) == [
        (64 * K, AREA - 64 * K),
        (LINEAR_MAP + 512 * G, USER_END - LINEAR_MAP - 512 * G),
    ]
    assert [guest.call("owner", at).value for at in (AREA - 1, AREA, LINEAR_MAP)] == [64, 255, 64]


def test_fixed_across_two_owners_fails_and_changes_nothing(guest):
    mmap(guest, PAGE, at=AREA + G - PAGE, core=0)
    mmap(guest, PAGE, at=AREA + 2 * G, core=1)
    guest.call("store", AREA + G - PAGE, 7)
    before = guest.snapshot()
    assert mmap(guest, G + 2 * PAGE, at=AREA + G - PAGE, core=2).error == "ENOMEM"
    assert list(before.changes_to(guest.snapshot())) == []
    assert guest.call("load", AREA + G - PAGE).value == 7


def test_fixed_claims_free_superblocks_in_the_owners_name(guest):
    mmap(guest, PAGE, at=AREA + 5 * G, core=1)
    assert mmap(guest, 2 * G, at=AREA + 4 * G + M, core=3).value == AREA + 4 * G + M
    assert owners(guest.state) == {4: 1, 5: 1, 6: 1}
    assert vmas(guest.state, 1) == [(AREA + 4 * G + M, 2 * G)]
    assert free_ranges(guest.state, 1) == [(AREA + 4 * G, M), (AREA + 6 * G + M, G - M)]
    assert vmas(guest.state, 3) == free_ranges(guest.state, 3) == []


def test_fixed_in_free_superblocks_claims_them_for_the_caller(guest):
    mmap(guest, 2 * PAGE, at=AREA + 9 * G - PAGE, core=2)
    assert owners(guest.state) == {8: 2, 9: 2}


@pytest.mark.parametrize("address", [64 * K, 0x40_0000, AREA - PAGE, USER_END - PAGE])
def test_the_65th_bucket_serves_addresses_outside_the_area(guest, address):
    before = free_ranges(guest.state, OUTSIDE)
    assert mmap(guest, PAGE, at=address, core=1).value == address
    assert vmas(guest.state, OUTSIDE) == [(address, PAGE)]
    guest.call("store", address, 7, core=2)
    assert guest.call("load", address, core=3).value == 7
    assert guest.call("munmap", address, PAGE, core=0).value == 0
    assert (free_ranges(guest.state, OUTSIDE), owners(guest.state)) == (before, {})


@pytest.mark.parametrize(
    ("address", "error"),
    [
        (PAGE, "EPERM"),
        (AREA - PAGE, "ENOMEM"),
        (LINEAR_MAP - PAGE, "ENOMEM"),
        (LINEAR_MAP + 2 * M, "ENOMEM"),
        (LINEAR_MAP + 512 * G - PAGE, "ENOMEM"),
        (USER_END - PAGE, "ENOMEM"),
        (0xFFFF_FFFF_8010_0000, "ENOMEM"),
    ],
)
def test_fixed_cannot_take_what_no_single_bucket_has(guest, address, error):
    assert mmap(guest, 2 * PAGE, at=address).error == error
    assert owners(guest.state) == {}


def test_no_call_reaches_the_kernels_own_pages(guest):
    assert guest.call("munmap", LINEAR_MAP, G).value == 0
    assert guest.call("mprotect", LINEAR_MAP, G, 0).error == "ENOMEM"
    assert guest.call("madvise", LINEAR_MAP, G, DONTNEED).error == "ENOMEM"
    assert guest.call("virt_to_phys", LINEAR_MAP + 5 * M + 3).value == 5 * M + 3


def test_a_free_range_of_more_than_a_superblock_is_reused(guest):
    first = mmap(guest, 3 * G).value
    guest.call("munmap", first, 3 * G, core=1)
    assert mmap(guest, 2 * G + PAGE).value == first + G - PAGE
    assert owners(guest.state) == {0: 0, 1: 0, 2: 0}


def test_a_freed_range_joins_both_neighbours(guest):
    pages = [mmap(guest, PAGE).value for _ in range(4)]
    guest.call("munmap", pages[1], PAGE)
    guest.call("munmap", pages[3], PAGE)
    guest.call("munmap", pages[2], PAGE)
    assert free_ranges(guest.state, 0) == [(AREA, G - PAGE)]


def test_the_rest_of_a_new_claim_joins_the_free_range_below(guest):
    mmap(guest, 600 * M, at=AREA)
    assert mmap(guest, 700 * M).value == AREA + 2 * G - 700 * M
    assert free_ranges(guest.state, 0) == [(AREA + 600 * M, 2 * G - 1300 * M)]


def test_calls_may_span_buckets(guest):
    low = mmap(guest, 2 * PAGE, at=AREA + G - 2 * PAGE, core=1).value
    mmap(guest, 2 * PAGE, at=AREA + G, core=2)
    guest.call("touch", low, 4 * PAGE)
    assert guest.call("mprotect", low + PAGE, 2 * PAGE, 1).value == 0
    stores = [guest.call("store", low + i * PAGE, 1).error for i in range(4)]
    assert stores == [None, "SIGSEGV", "SIGSEGV", None]
    assert guest.call("munmap", low + PAGE, 2 * PAGE).value == 0
    assert vmas(guest.state, 1) + vmas(guest.state, 2) == [(low, PAGE), (low + 3 * PAGE, PAGE)]


def test_mremap_grows_into_a_free_superblock_but_not_into_another_cores(guest):
    top = mmap(guest, PAGE, core=1).value
    assert guest.call("mremap", top, PAGE, G + PAGE, 0, core=0).value == top
    assert owners(guest.state) == {0: 1, 1: 1}

    mmap(guest, PAGE, core=2)
    guest.call("store", top, 7)
    assert guest.call("mremap", top, G + PAGE, G + 2 * PAGE, 0).error == "ENOMEM"
    moved = guest.call("mremap", top, G + PAGE, G + 2 * PAGE, MAYMOVE, core=3).value
    assert (guest.call("owner", moved).value, guest.call("load", moved).value) == (3, 7)


def test_the_superblocks_can_run_out(guest):
    assert mmap(guest, 32767 * G).value == AREA
    assert mmap(guest, G + 1, core=1).error == "ENOMEM"
    assert mmap(guest, PAGE, core=1).value == LINEAR_MAP - PAGE
    assert guest.call("mmap", 0, PAGE, 0, ANONYMOUS, core=2).error == "ENOMEM"


def test_a_long_run_of_superblocks_takes_few_records(guest):
    mmap(guest, 14336 * G)
    owner = FIELDS["superblock.owner"].id
    runs = [c.run for step in guest.steps for c in step.changes if c.field == owner]
    assert (sum(runs), len(runs)) == (2 * 14336, 16)
    assert len(guest.steps) < 40
