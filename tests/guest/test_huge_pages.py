"""2 MiB pages, in both designs. test_against_linux.py puts them through random calls."""

import pytest
from kernel_view import PAGE, M, free_bytes, probe_names

from pagewalk.wire.schema import CONSTANTS

ADVISED = "a = mmap(AREA, 6M, RW, ANONYMOUS | MAP_FIXED); madvise(a, 6M, MADV_HUGEPAGE)"


def is_huge(console, address):
    return bool(console.run(f"pte({address})") & CONSTANTS["PTE_HUGE"])


def use_up_frames(console):
    console.run("hog = mmap(NULL, 64M, RW, ANONYMOUS)")
    assert console.attempt("touch(hog, 64M)").error == "ENOMEM"
    while not console.attempt("frames_alloc(0)").error:
        pass


def test_hugetlb_is_aligned_rounded_up_and_backed_in_one_fault(console):
    console.run("x = mmap(NULL, 4K, RW, ANONYMOUS); store(x, 1)")
    before = free_bytes(console.guest)
    console.run("a = mmap(NULL, 2M + 1, RW, ANONYMOUS | MAP_HUGETLB); store(a + 1M, 7)")
    assert (console.a % (2 * M), console.guest.state.mapped_bytes()) == (0, 4 * M + PAGE)
    assert (is_huge(console, "a"), console.run("mincore(a, 4M)")) == (True, 512)
    assert before - free_bytes(console.guest) == 2 * M
    assert console.run("virt_to_phys(a + 1M + 8)") % (2 * M) == M + 8
    console.run("mremap(a, 4M, 2M, MREMAP_MAYMOVE | MREMAP_FIXED, 0x400000)")
    assert (is_huge(console, "0x400000"), console.run("load(0x400000 + 1M)")) == (True, 7)


def test_hugetlb_is_cut_only_between_its_pages(console):
    console.run("a = mmap(NULL, 4M, RW, ANONYMOUS | MAP_HUGETLB | MAP_POPULATE); store(a, 7)")
    for line in (
        "munmap(a, 4K)",
        "munmap(a + 1M, 3M)",
        "mprotect(a, 1M, PROT_READ)",
        "madvise(a + 4K, 2M, MADV_DONTNEED)",
        "mmap(a + 4K, 4K, RW, ANONYMOUS | MAP_FIXED)",
        "mremap(a, 4M, 1M, 0)",
        "mremap(a, 4M, 8M, MREMAP_MAYMOVE)",
        "mremap(a, 4M, 4M, MREMAP_MAYMOVE | MREMAP_FIXED, 0x401000)",
        "mmap(0x401000, 2M, RW, ANONYMOUS | MAP_HUGETLB | MAP_FIXED)",
        "mmap(NULL, 1G, RW, ANONYMOUS | MAP_HUGETLB | MAP_HUGE_1GB)",
    ):
        assert console.attempt(line).error == "EINVAL", line
    assert console.run("madvise(a, 1M, MADV_DONTNEED); munmap(a + 2M, 2M); load(a)") == 7


def test_advice_gives_huge_pages_only_where_they_fit(console):
    console.run(f"{ADVISED}; munmap(a, 4K); madvise(a + 4M, 2M, MADV_NOHUGEPAGE)")
    console.run("store(a + 4K, 1); store(a + 2M, 1); store(a + 4M, 1)")
    assert [is_huge(console, f"a + {at}") for at in ("4K", "2M", "4M")] == [False, True, False]


@pytest.mark.parametrize(
    ("call", "freed"),
    [
        ("munmap(a + 1M, 8K)", 2),
        ("madvise(a + 1M, 8K, MADV_DONTNEED)", 2),
        ("mprotect(a + 1M, 8K, PROT_NONE)", 0),
        ("mmap(a + 1M, 4K, RW, ANONYMOUS | MAP_FIXED)", 1),
    ],
)
def test_a_partial_call_splits_the_page_and_keeps_its_frames(console, call, freed):
    console.run(f"{ADVISED}; store(a, 7); store(a + 2M - 8, 8); p = virt_to_phys(a)")
    before = free_bytes(console.guest)
    console.run(call, core=1)
    assert not is_huge(console, "a")
    assert free_bytes(console.guest) - before == (freed - 1) * PAGE, "one frame is the new table"
    assert console.run("virt_to_phys(a + 2M - 8)") == console.p + 2 * M - 8
    assert [console.run("load(a)"), console.run("load(a + 2M - 8)")] == [7, 8]


def test_with_no_frame_left_a_partial_unmap_still_succeeds(console):
    console.run(f"{ADVISED}; store(a, 7); store(a + 4M - 8, 8)")
    use_up_frames(console)
    assert console.attempt("mprotect(a, 4K, PROT_READ)").error == "ENOMEM"
    console.run("munmap(a + 2M - 4K, 8K)")
    assert [console.run("load(a)"), console.run("load(a + 4M - 8)")] == [7, 8]
    assert console.attempt("load(a + 2M)").error == "SIGSEGV"


def test_with_no_block_left_advice_falls_back_and_hugetlb_fails(console):
    console.run(f"{ADVISED}; h = mmap(NULL, 2M, RW, ANONYMOUS | MAP_HUGETLB)")
    use_up_frames(console)
    console.run("madvise(hog, 1M, MADV_DONTNEED); store(a, 7)")
    assert not is_huge(console, "a")
    assert "huge_fall_back" in probe_names(console.guest.steps)
    assert console.attempt("store(h, 1)").error == "ENOMEM"
