"""Demand paging, shootdowns and the end of memory, on the real MMU."""

import pytest
from kernel_view import (
    DONTNEED,
    MAYMOVE,
    PAGE,
    POPULATE,
    USER_END,
    G,
    M,
    assert_sound,
    free_bytes,
    mmap,
    probe_names,
    vmas,
)

from pagewalk.wire.schema import CONSTANTS, FIELDS

ENTRY = FIELDS["pte.value"]


def flags_of(guest, address, level=1):
    entry = guest.call("pte", address, level).value
    names = ("PRESENT", "WRITABLE", "ACCESSED", "DIRTY", "HIDDEN", "NX")
    return {name for name in names if entry & CONSTANTS[f"PTE_{name}"]}


def test_a_page_gets_its_frame_and_three_tables_at_its_first_use(boot):
    guest = boot()
    free = free_bytes(guest)
    a = mmap(guest, 4 * PAGE).value
    assert (free_bytes(guest), guest.call("pte", a, 4).value) == (free, 0)
    assert guest.call("virt_to_phys", a).value == 0

    assert guest.call("load", a, core=1).value == 0
    assert free_bytes(guest) == free - 4 * PAGE
    assert flags_of(guest, a) == {"PRESENT", "WRITABLE", "ACCESSED", "NX"}
    guest.call("store", a + 24, 7, core=2)
    assert "DIRTY" in flags_of(guest, a)

    physical = guest.call("virt_to_phys", a + 24).value
    assert physical == ENTRY.part(guest.call("pte", a).value, "frame_number") * PAGE + 24
    assert guest.call("load", guest.state.get("geometry.linear_base") + physical).value == 7
    assert guest.call("pte", a, 5).error == guest.call("pte", a, 0).error == "EINVAL"

    guest.call("munmap", a, 4 * PAGE)
    assert free_bytes(guest) == free - PAGE, "only the shared table stays"


def test_prot_none_hides_a_frame_from_the_mmu_alone(boot):
    guest = boot()
    a = mmap(guest, PAGE, flags=POPULATE).value
    frame, free = guest.call("virt_to_phys", a).value, free_bytes(guest)
    guest.call("mprotect", a, PAGE, 0)
    assert flags_of(guest, a) == {"HIDDEN"}
    b = guest.call("mremap", a, PAGE, 2 * G, MAYMOVE, core=1).value
    assert guest.call("virt_to_phys", b).value == frame
    guest.call("madvise", b, 2 * G, DONTNEED)
    assert free_bytes(guest) == free + 3 * PAGE
    assert_sound(guest)


def test_touch_keeps_contents_and_stops_at_a_hole(boot):
    guest = boot()
    a = mmap(guest, 4 * PAGE).value
    guest.call("store", a, 7)
    guest.call("munmap", a + 2 * PAGE, PAGE)
    assert guest.call("touch", a + PAGE - 1, 3 * PAGE).error == "SIGSEGV"
    assert guest.call("load", a).value == 7
    backed = [guest.call("virt_to_phys", a + i * PAGE).value != 0 for i in range(4)]
    assert backed == [True, True, False, False]


@pytest.mark.parametrize("cores", [1, 2, 64])
def test_every_core_answers_before_a_frame_is_freed(boot, cores):
    guest = boot(cores=cores)
    a = mmap(guest, PAGE).value
    for core in range(cores):
        guest.call("load", a, core=core)
    assert guest.state.get("tlb.cores", a) == 2**cores - 1

    guest.steps.clear()
    guest.call("munmap", a, PAGE, core=cores - 1)
    names = probe_names(guest.steps)
    before_free = zip(guest.steps, names[: names.index("frames_put")], strict=False)
    assert [s.core for s, name in before_free if name == "tlb_answer"] == [*range(cores - 1)]
    assert guest.state.get("tlb.cores", a) == 0
    assert {guest.call("load", a, core=core).error for core in range(cores)} == {"SIGSEGV"}
    assert_sound(guest)


def test_no_shootdown_is_sent_when_no_entry_was_present(boot):
    guest = boot()
    a = mmap(guest, 4 * PAGE).value
    guest.call("store", a, 1)
    guest.steps.clear()
    guest.call("mprotect", a + PAGE, PAGE, 0)
    guest.call("madvise", a + 2 * PAGE, PAGE, DONTNEED)
    guest.call("munmap", a + PAGE, 3 * PAGE)
    assert "shootdown_begin" not in probe_names(guest.steps)


@pytest.fixture
def small(boot):
    guest = boot(memory="32M")
    yield guest
    assert_sound(guest)


def test_running_out_of_frames_gives_enomem_and_can_be_undone(small):
    a = mmap(small, 64 * M).value
    small.call("store", a, 7)
    assert small.call("touch", a, 64 * M, core=1).error == "ENOMEM"
    assert free_bytes(small) == 0
    assert_sound(small)

    assert small.call("load", a + 63 * M, core=2).error == "ENOMEM"
    assert small.call("store", a + 63 * M, 1, core=3).error == "ENOMEM"
    assert mmap(small, PAGE, flags=POPULATE, core=2).error == "ENOMEM"
    assert mmap(small, G, core=3).error is None, "mapping needs no frame"
    assert small.call("load", a).value == 7

    assert small.call("munmap", a + PAGE, PAGE).value == 0
    assert small.call("store", a + 4 * M + PAGE, 1).value == 0


def test_a_populate_that_fails_gives_everything_back(small):
    small.call("touch", mmap(small, PAGE).value, PAGE)
    free, before = free_bytes(small), vmas(small.state, 0)
    for size in (30 * M, G):
        assert mmap(small, size, flags=POPULATE).error == "ENOMEM"
        assert (free_bytes(small), vmas(small.state, 0)) == (free, before)


def test_munmap_works_with_no_frame_and_no_ordinary_node_left(small):
    wide = mmap(small, 200 * PAGE).value
    small.call("touch", mmap(small, 64 * M, core=1).value, 64 * M)
    pages = []
    while (mapped := mmap(small, PAGE)).error is None:
        pages.append(mapped.value)
    assert mapped.error == "ENOMEM"

    holes = [small.call("munmap", wide + (2 * i + 1) * PAGE, PAGE).error for i in range(99)]
    assert holes[:5] == [None] * 5, "the reserve serves splits"
    assert holes[-1] == "ENOMEM", "until it is used up"
    assert_sound(small)
    assert {small.call("munmap", page, PAGE).error for page in pages[::2]} == {None}
    assert small.call("munmap", 0, USER_END).value == 0


def test_repeating_a_workload_uses_no_more_memory(small):
    left = []
    for _ in range(3):
        for i in range(200):
            mmap(small, 3 * PAGE, flags=POPULATE, core=i % 4)
        small.call("munmap", 0, USER_END)
        left.append(free_bytes(small))
    assert left[0] == left[1] == left[2]


def test_bulk_work_takes_a_bounded_number_of_steps(small):
    a = mmap(small, 16 * M, flags=POPULATE).value
    assert len(small.steps) <= 1001
    assert_sound(small)
    small.steps.clear()
    small.call("munmap", a, 16 * M)
    assert len(small.steps) <= 1010
    assert "vma_erase" in probe_names(small.steps)
