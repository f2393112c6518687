"""Linux is the oracle: the same calls at the same addresses must give the same results."""

import platform
import random

import linux
import pytest
from kernel_view import (
    ANONYMOUS,
    AREA,
    DESIGNS,
    FIXED,
    MAYMOVE,
    PAGE,
    RW,
    G,
    M,
    assert_sound,
    mmap,
    probe_names,
)
from random_calls import random_call

from pagewalk.language import parse_line
from pagewalk.wire.schema import CONSTANTS

pytestmark = pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="needs x86-64 Linux"
)

CENTRE = AREA + G
START, END = CENTRE - 8 * M, CENTRE + 8 * M
MACHINES = [
    *({"design": design} for design in DESIGNS),
    {"fit": "best", "superblock_size": "2M"},
    *(
        pytest.param(keys, marks=pytest.mark.long)
        for keys in (
            {"design": "tuned"},
            # Released superblocks of this size would give the window to several cores.
            {"tunings": "narrow-shootdowns,lockless-faults,gap-tree", "superblock_size": "2M"},
            {"fit": "next", "superblock_size": "2M"},
            {"fit": "next", "superblock_size": "4G"},
        )
    ),
]


@pytest.fixture(params=MACHINES, ids=lambda keys: "-".join(keys.values()))
def guest(boot, request):
    guest = boot(cores=5, **request.param)
    # A mapping cannot span buckets, so one core owns the window. It makes no other call, so that
    # nothing is placed there by chance. A page at each end keeps its superblocks from release.
    mmap(guest, 2 * G, at=AREA, core=4)
    guest.call("munmap", AREA + PAGE, 2 * G - 2 * PAGE)
    assert linux.mappings(START, END) == []
    yield guest
    linux.call("munmap", START, END - START)


def with_equal_neighbours_joined(spans):
    joined = []
    for start, end, rwx in sorted(spans):
        if joined and joined[-1][1:] == (start, rwx):
            joined[-1] = (joined[-1][0], end, rwx)
        else:
            joined.append((start, end, rwx))
    return joined


def our_mappings(state):
    for node, kind in state.column("node.kind").items():
        start, prot = state.get("node.start", node), state.get("node.prot", node)
        if kind == 1 and start not in (AREA, AREA + 2 * G - PAGE):
            rwx = "".join(letter if prot >> bit & 1 else "-" for bit, letter in enumerate("rwx"))
            yield start, start + state.get("node.size", node), rwx


def depends_on_linux_version_or_merging(function, *args):
    """Linux keeps some equal neighbours apart, and MREMAP_FIXED has changed how it fails."""
    if function != "mremap":
        return False
    address, size, _, flags, _ = args
    found = linux.mappings(address, address + size)
    if flags == 3:
        return len(found) != 1 or found[0][0] > address or found[0][1] < address + size
    return len(found) > 1 and len({rwx for _, _, rwx in found}) == 1


def compare(guest, function, *args, core=0):
    theirs, ours = linux.call(function, *args), guest.call(function, *args, core=core)
    placed_freely = function in ("mmap", "mremap") and not START <= (theirs.value or START) < END
    if not placed_freely:
        assert ours == theirs, f"{function}({', '.join(map(hex, args))})"
        return ours
    assert ours.error is None
    assert not START <= ours.value < END
    size = args[1 if function == "mmap" else 2]
    for offset in range(0, min(size, 16 * PAGE), PAGE):
        assert guest.call("load", ours.value + offset) == linux.call("load", theirs.value + offset)
    linux.call("munmap", theirs.value, size)
    guest.call("munmap", ours.value, size)
    return ours


def assert_same_mappings(guest):
    ours = with_equal_neighbours_joined(our_mappings(guest.state))
    assert ours == with_equal_neighbours_joined(linux.mappings(START, END))


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(s, marks=pytest.mark.long) for s in (1, *range(100, 160)))]
)
def test_random_calls_give_linuxs_results(guest, seed):
    rng, errors = random.Random(seed), set()
    for _ in range(1500):
        call = random_call(rng, [CENTRE], anywhere=False)
        if not depends_on_linux_version_or_merging(*call):
            errors.add(compare(guest, *call, core=rng.randrange(4)).error)
            assert_same_mappings(guest)
    assert errors == {None, "SIGSEGV", "ENOMEM", "EEXIST", "EINVAL", "EFAULT"}
    assert_sound(guest)


# `a` is four written pages, a hole follows, and `b` is two read-only pages after that.
EDGE_CASES = """
mmap(NULL, 4K, PROT_READ, MAP_PRIVATE, -1, 0)
mmap(NULL, 4K, PROT_READ, ANONYMOUS, -1, 1)
mmap(NULL, 4K, PROT_READ, ANONYMOUS, 99, 8K)
mmap(NULL, 4K, 0x70 | PROT_READ, ANONYMOUS)
mmap(NULL, 4K, PROT_READ, MAP_ANONYMOUS | MAP_SHARED_VALIDATE)
mmap(NULL, 4K, PROT_READ, MAP_ANONYMOUS | MAP_SHARED | MAP_GROWSDOWN)
mmap(NULL, 4K, PROT_READ, ANONYMOUS | MAP_STACK | MAP_NORESERVE | MAP_DENYWRITE | MAP_32BIT)
mmap(NULL, 200T, PROT_NONE, ANONYMOUS)
mmap(-4K, 4K, PROT_READ, ANONYMOUS | MAP_FIXED)
mmap(0xffff800000000000, 4K, PROT_READ, ANONYMOUS | MAP_FIXED)
mmap(a + 1, 4K, PROT_READ, ANONYMOUS | MAP_FIXED_NOREPLACE)
mmap(a, 4K, PROT_READ, ANONYMOUS | MAP_FIXED | MAP_FIXED_NOREPLACE)
mmap(a, 4K, PROT_READ, MAP_ANONYMOUS | MAP_FIXED)
mmap(a, 0, PROT_READ, ANONYMOUS | MAP_FIXED)
mmap(a, 8K, PROT_NONE, ANONYMOUS | MAP_FIXED | MAP_POPULATE)
munmap(-4K, 4K)
munmap(0xffff800000000000, 4K)
munmap(a, 1)
mprotect(a, 4K, 0x70)
mprotect(a, 0, 0x70)
mprotect(a + 1, 0, PROT_READ)
mprotect(a, 4K, PROT_READ | PROT_SEM)
mprotect(a, 4K, PROT_READ | PROT_GROWSDOWN | PROT_GROWSUP)
mprotect(a, 4K, PROT_READ | PROT_GROWSUP)
mprotect(a, 4K, PROT_READ | PROT_GROWSDOWN)
mprotect(a - 4K, 8K, PROT_READ | PROT_GROWSUP)
mprotect(a, 28K, PROT_NONE)
mprotect(a - 4K, 8K, PROT_NONE)
mprotect(0xffff800000000000, 4K, PROT_READ)
mprotect(-4K, 4K, PROT_READ)
madvise(a, 0, MADV_DONTNEED)
madvise(a, 0, 999)
madvise(a, 4K, 5)
madvise(a, 4K, -1)
madvise(a - 4K, 32K, MADV_DONTNEED)
madvise(a, 28K, MADV_NORMAL)
madvise(a, 16K, MADV_WILLNEED)
madvise(a, 16K, MADV_FREE)
madvise(a, 16K, MADV_DONTFORK)
madvise(a, 16K, MADV_REMOVE)
madvise(b, 8K, MADV_POPULATE_READ)
madvise(b, 8K, MADV_POPULATE_WRITE)
madvise(a, 28K, MADV_POPULATE_WRITE)
madvise(0xffff800000000000, 4K, MADV_DONTNEED)
madvise(-4K, 8K, MADV_DONTNEED)
mremap(a, 16K, 16K, 0)
mremap(a, 16K, 0, MREMAP_MAYMOVE)
mremap(a, 0, 4K, MREMAP_MAYMOVE)
mremap(a - 4K, 0, 4K, MREMAP_MAYMOVE)
mremap(a + 1, 4K, 8K, MREMAP_MAYMOVE)
mremap(a, 4K, 8K, 8)
mremap(a, 16K, -1, MREMAP_MAYMOVE)
mremap(a, -1, 4K, 0)
mremap(a, -8K, 4K, 0)
mremap(a, 28K, 4K, 0)
mremap(a, 20K, 24K, MREMAP_MAYMOVE)
mremap(a, 16K, 20K, 0)
mremap(a, 16K, 24K, 0)
mremap(a + 8K, 8K, 1M, MREMAP_MAYMOVE)
mremap(a + 16K, 4K, 4K, 0)
mremap(-4K, 4K, 4K, 0)
mremap(0xffff800000000000, 4K, 8K, MREMAP_MAYMOVE)
mremap(a, 4K, 4K, MREMAP_FIXED, b)
mremap(a, 8K, 8K, MREMAP_MAYMOVE | MREMAP_FIXED, a + 4K)
mremap(a, 4K, 4K, MREMAP_MAYMOVE | MREMAP_FIXED, b + 1)
mremap(a, 4K, 4K, MREMAP_MAYMOVE | MREMAP_FIXED, -4K)
mremap(a, 16K, 4K, MREMAP_MAYMOVE | MREMAP_FIXED, b)
mremap(a, 4K, 8K, MREMAP_MAYMOVE | MREMAP_FIXED, a + 8K)
mremap(a, 8K, 8K, MREMAP_MAYMOVE | MREMAP_DONTUNMAP)
mremap(a, 8K, 8K, MREMAP_MAYMOVE | MREMAP_DONTUNMAP | MREMAP_FIXED, b)
mremap(a, 8K, 4K, MREMAP_MAYMOVE | MREMAP_DONTUNMAP)
mremap(a, 8K, 8K, MREMAP_DONTUNMAP)
load(a + 16K - 4)
load(0x8000000000000000)
load(0x7ffffffffffc)
load(-1)
store(b, 1)
store(a + 16K - 4, -1)
""".strip().splitlines()


def run_line(guest, line, **names):
    statement = parse_line(line, {"ANONYMOUS": ANONYMOUS, **names})
    return compare(guest, statement.function, *statement.args)


def test_edge_cases_give_linuxs_results_and_effects(guest):
    a, b = CENTRE - 2 * PAGE, CENTRE + 3 * PAGE
    for line in EDGE_CASES:
        compare(guest, "munmap", START, END - START)
        compare(guest, "mmap", a, 4 * PAGE, RW, ANONYMOUS | FIXED)
        compare(guest, "mmap", b, 2 * PAGE, 1, ANONYMOUS | FIXED)
        for page in range(4):
            compare(guest, "store", a + page * PAGE, page + 1)

        run_line(guest, line, a=a, b=b)

        assert_same_mappings(guest)
        for page in range(7):
            compare(guest, "load", a + page * PAGE)
    assert_sound(guest)


@pytest.mark.parametrize("flags", ["MAP_SHARED", "MAP_PRIVATE | MAP_LOCKED"])
def test_advice_on_shared_and_locked_mappings(guest, flags):
    run_line(guest, f"mmap(a, 8K, 3, MAP_ANONYMOUS | MAP_FIXED | {flags})", a=CENTRE)
    for advice in ("MADV_DONTNEED", "MADV_FREE", "MADV_REMOVE", "MADV_WIPEONFORK", "MADV_COLD"):
        compare(guest, "store", CENTRE, 7)
        run_line(guest, f"madvise(a, 8K, {advice})", a=CENTRE)
        compare(guest, "load", CENTRE)


def test_mremap_takes_equal_neighbours_as_one_mapping(guest):
    for page in range(3):
        compare(guest, "mmap", CENTRE + page * PAGE, PAGE, RW, ANONYMOUS | FIXED)
    compare(guest, "mmap", CENTRE + 4 * PAGE, PAGE, 0, ANONYMOUS | FIXED)
    compare(guest, "store", CENTRE + 2 * PAGE, 7)
    assert compare(guest, "mremap", CENTRE, 3 * PAGE, 4 * PAGE, 0).value == CENTRE
    assert compare(guest, "mremap", CENTRE, 4 * PAGE, 9 * PAGE, MAYMOVE).error is None
    assert_same_mappings(guest)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(20))
def test_huge_pages_keep_their_contents_through_random_calls(guest, seed):
    rng, sizes = random.Random(seed), [PAGE, 3 * PAGE, M, 2 * M]

    def address():
        return CENTRE + rng.randrange(-2, 3) * 2 * M + rng.choice([0, 0, PAGE, M, -PAGE])

    for _ in range(12):
        compare(guest, "mmap", CENTRE - 6 * M, 12 * M, RW, ANONYMOUS | FIXED)
        # Linux may be built without huge pages, which changes no other result.
        linux.call("madvise", CENTRE - 6 * M, 12 * M, CONSTANTS["MADV_HUGEPAGE"])
        guest.call("madvise", CENTRE - 6 * M, 12 * M, CONSTANTS["MADV_HUGEPAGE"])
        for _ in range(25):
            size = rng.choice(sizes)
            call = rng.choice(
                [
                    *[("store", address(), rng.getrandbits(64))] * 4,
                    ("munmap", address(), size),
                    ("mprotect", address(), size, rng.choice([0, 1, RW])),
                    ("madvise", address(), size, CONSTANTS["MADV_DONTNEED"]),
                    ("mremap", address(), size, size, 3, address()),
                ]
            )
            if not depends_on_linux_version_or_merging(*call):
                compare(guest, *call, core=rng.randrange(4))
        assert_same_mappings(guest)
        assert_sound(guest)
        for _ in range(20):
            compare(guest, "load", address(), core=rng.randrange(4))
    assert {"huge_install", "huge_split"} <= set(probe_names(guest.steps))


MINCORE_CASES = """
mincore(a, 40K, v)
mincore(a + 4K, 20K + 1, v + 3)
mincore(a, 0, v)
mincore(a + 1, 4K, v)
mincore(a - 4K, 8K, v)
mincore(a + 32K, 16K, v)
mincore(a, 8K, NULL)
mincore(a, 8K, a + 8K)
mincore(a, -1, v)
mincore(0xffff800000000000, 4K, v)
""".strip().splitlines()


def test_mincore_gives_linuxs_results_and_bytes(guest):
    a, vector = CENTRE, CENTRE - 16 * PAGE
    compare(guest, "mmap", a, 10 * PAGE, RW, ANONYMOUS | FIXED)
    compare(guest, "mmap", vector, PAGE, RW, ANONYMOUS | FIXED)
    for page in (0, 2, 3, 5, 9):
        compare(guest, "store", a + page * PAGE, 1)
    compare(guest, "mprotect", a + 2 * PAGE, PAGE, 0)
    compare(guest, "madvise", a + 3 * PAGE, PAGE, CONSTANTS["MADV_DONTNEED"])
    for line in MINCORE_CASES:
        for word in (vector, vector + 8):
            compare(guest, "store", word, 2**64 - 1)
        run_line(guest, line, a=a, v=vector)
        for word in (vector, vector + 8):
            compare(guest, "load", word)
    assert guest.call("mincore", a, 10 * PAGE).value == 4
