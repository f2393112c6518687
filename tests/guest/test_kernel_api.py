"""The 16 endpoints and their helpers, used well and misused, in both designs."""

import random

import pytest
from kernel_view import (
    AREA,
    LINEAR,
    PAGE,
    RW,
    Console,
    G,
    M,
    assert_sound,
    free_bytes,
    owners,
    vmas,
)
from random_calls import random_api_call

from pagewalk.guest.waits import find_deadlock
from pagewalk.wire.generated import CALLS
from pagewalk.wire.schema import FUNCTIONS

MMAP_BY_HAND = """
a = reserve_range(16K); v = new_vma(a, 16K, RW); l = vma_lock(a)
write_lock(l); insert(v); unlock(l)
"""
CLEAR_PAGE_BY_HAND = (
    "p = virt_to_phys(a); set_pte(a, 0); flush_tlb_all(); frames_free(LINEAR + p, 0)"
)


def ranges(state):
    """Every VMA, free range and taken range, whichever nodes hold them."""
    return sorted(
        (kind, *(state.get(f"node.{field}", node) for field in ("start", "size", "prot")))
        for node, kind in state.column("node.kind").items()
        if kind != 4
    )


def test_there_are_sixteen_endpoints():
    assert sum(call["group"] == "Kernel API" for call in CALLS.values()) == 16


@pytest.mark.parametrize("ending", ["free_range(a, 16K); erase(v)", "erase(v); free_range(a, 16K)"])
def test_mmap_and_munmap_by_hand_do_what_the_real_ones_do(console, boot, ending):
    real = Console(boot(design=console.guest.config.design, memory="32M"))
    real.run("a = mmap(NULL, 16K, RW, ANONYMOUS); store(a, 7)")
    console.run(f"{MMAP_BY_HAND} store(a, 7)")
    assert ranges(console.guest.state) == ranges(real.guest.state)
    assert console.run("load(a)", core=1) == 7

    real.run("munmap(a, 16K)")
    console.run(f"write_lock(l); v = find_intersecting_vma(a); {CLEAR_PAGE_BY_HAND}")
    console.run(f"{ending}; unlock(l)")
    if console.guest.config.design == "tuned":  # only munmap releases a superblock
        assert (owners(console.guest.state), owners(real.guest.state)) == ({0: 0}, {})
    else:
        assert ranges(console.guest.state) == ranges(real.guest.state)
    assert free_bytes(console.guest) == free_bytes(real.guest)
    assert console.attempt("load(a)", core=1).error == "SIGSEGV"
    assert console.guest.hazards == []


def test_a_fixed_mapping_by_hand_claims_its_superblocks_in_the_owners_name(boot):
    console = Console(boot())
    console.run("mmap(AREA + 1G, 4K, RW, ANONYMOUS | MAP_FIXED)", core=2)
    assert console.attempt("vma_lock(AREA)").error == "EINVAL"
    assert console.run("validate(AREA + 4K, 3G)") == 1
    assert owners(console.guest.state) == dict.fromkeys(range(4), 2)

    console.run("f = free_ranges_lock(AREA); write_lock(f); allocate_range(AREA + 2G - 4K, 8K)")
    console.run("unlock(f); v = new_vma(AREA + 2G - 4K, 8K, RW); l = vma_lock(AREA)")
    console.run("write_lock(l); insert(v); unlock(l); store(AREA + 2G, 1)")
    assert vmas(console.guest.state, 2) == [(AREA + G, PAGE), (AREA + 2 * G - PAGE, 2 * PAGE)]

    console.run("mmap(AREA + 5G, 4K, RW, ANONYMOUS | MAP_FIXED)", core=1)
    for refused in ("AREA + 3G, 3G", "AREA - 4K, 8K", "LINEAR, 4K", "0, 4K", "-4K, 4K"):
        assert console.run(f"validate({refused})") == 0
    assert 4 not in owners(console.guest.state)


def test_searches_find_what_overlaps(console):
    console.run("a = mmap(NULL, 20K, RW, ANONYMOUS); munmap(a + 4K, 4K); munmap(a + 12K, 4K)")
    console.run("l = vma_lock(a); read_lock(l)")
    assert console.run("find_intersecting_vma(a + 4K)") == 0
    found = console.run("find_intersecting_vma(a + 8K + 1)")
    assert console.guest.state.get("node.start", found) == console.a + 2 * PAGE
    counts = [
        console.run(f"find_intersecting_vmas(a + {r})") for r in ("0, 20K", "4K, 4K", "4K, 4097")
    ]
    assert counts == [3, 0, 1]


# `m` is mapped and touched, `a` is taken, `v` is a loose VMA for it, and `gone` are freed frames.
SETUP = """
m = mmap(NULL, 8K, RW, ANONYMOUS); store(m, 1); p = virt_to_phys(m); a = reserve_range(16K)
v = new_vma(a, 16K, RW); big = new_vma(a, 1M, RW); over = new_vma(m, 4K, RW); l = vma_lock(a)
f = free_ranges_lock(a); mine = frames_alloc(1); block = malloc(8K)
gone = frames_alloc(0); frames_free(gone, 0); read_lock(l); w = find_intersecting_vma(m); unlock(l)
"""
MISUSE = {
    None: {
        "ENOLCK": "insert(v); erase(w); find_intersecting_vma(m); find_intersecting_vmas(m, 4K);"
        "allocate_range(a, 4K); unlock(l)",
        "EINVAL": "insert(0); erase(v + 8); insert(l); write_lock(0); read_lock(v);"
        "unlock(l + 999); frames_alloc(11); frames_free(gone, 0); frames_free(LINEAR + p, 0);"
        "frames_free(LINEAR, 0); frames_free(mine + 4K, 1); frames_free(mine, 11);"
        "frames_free(m, 0); frames_free(v & -4K, 0); free_range(m, 8K); free_range(a, 20K);"
        "free_range(a + 1, 4K); free_range(a, 0); free_range(0x400000, 4K); reserve_range(0);"
        "new_vma(a, 0, RW); new_vma(a + 1, 4K, RW); new_vma(a, 4K, 64); vma_lock(LINEAR);"
        "validate(a + 1, 4K); set_pte(LINEAR, 0); set_pte(a, mine | PTE_PRESENT);"
        "set_pte(m, PTE_HUGE | PTE_PRESENT); set_pte(a, PTE_RETIRED);"
        "free(m); free(mine); free(block + 4K); free(8); pte(m, 5)",
    },
    "read_lock(l)": {
        "ENOLCK": "insert(v); erase(w)",
        "EDEADLK": "write_lock(l); read_lock(l); munmap(m, 4K); mprotect(m, 4K, 0)",
    },
    "write_lock(l)": {
        "EINVAL": "insert(w); insert(big); insert(over); erase(v); free_range(m, 4K)",
        "EDEADLK": "write_lock(l); read_lock(l); load(m + 4K); store(m + 4K, 1); malloc(4K);"
        "mmap(NULL, 4K, RW, ANONYMOUS); mmap(a, 4K, RW, ANONYMOUS | MAP_FIXED); free(block);"
        "mremap(m, 8K, 1M, MREMAP_MAYMOVE); madvise(m, 4K, MADV_DONTNEED); mincore(m, 4K)",
    },
    "read_lock(f)": {"ENOLCK": "allocate_range(a, 4K)"},
    "write_lock(f)": {
        "EINVAL": "allocate_range(a, 4K); allocate_range(m, 4K); allocate_range(a, 0)",
        "EDEADLK": "reserve_range(4K); free_range(a, 4K); munmap(m, 4K)",
    },
}


@pytest.mark.parametrize("locking", MISUSE)
def test_misuse_is_refused_with_a_reason_and_changes_nothing(console, locking):
    console.run(SETUP + (locking or ""))
    before = console.guest.snapshot()
    for error, lines in MISUSE[locking].items():
        for line in lines.split(";"):
            assert console.attempt(line).error == error, line
            reason = console.guest.progress.endings[0].reason
            assert ("VMA lock" in reason or "free-range lock" in reason) == (error != "EINVAL"), (
                line
            )
            assert list(before.changes_to(console.guest.snapshot())) == [], line


def test_a_lock_belongs_to_the_core_that_took_it(console):
    console.run(f"{MMAP_BY_HAND} read_lock(l); store(a, 1)")
    assert console.attempt("unlock(l)", core=1).error == "ENOLCK"
    assert console.attempt("find_intersecting_vma(a)", core=1).error == "ENOLCK"
    console.run("read_lock(l); store(a + 4K, 1); unlock(l)", core=1)

    guest = console.guest
    assert guest.run(2, "munmap", [console.a, PAGE]).held[2].waits_for.cores == (0,)
    assert 0 in guest.run(0, "flush_tlb_all", []).finished, "the waiting core has answered"
    guest.call("unlock", console.l)
    assert guest.advance().finished[2].value == 0


def test_a_cycle_of_waits_is_a_deadlock_and_a_chain_is_not(console):
    console.run(f"{MMAP_BY_HAND} f = free_ranges_lock(a); high = pt_high_mutex()")
    guest, locks = console.guest, [console.l, console.f, console.high]
    for core, lock in enumerate(locks):
        guest.call("write_lock", lock, core=core + 1)
    for core, lock in [(0, locks[0]), (1, locks[1]), (2, locks[2])]:
        assert find_deadlock(guest.run(core, "write_lock", [lock]).held) == []
    assert find_deadlock(guest.run(3, "read_lock", [locks[0]]).held) == [1, 2, 3]


def test_an_erased_vma_can_be_inserted_again_and_its_node_is_not_lost(console):
    console.run(f"{MMAP_BY_HAND} store(a, 7); write_lock(l); erase(v); insert(v); unlock(l)")
    assert console.run("load(a)") == 7
    guest, slabs = console.guest, dict(console.guest.state.column("slab.nodes"))
    guest.call("write_lock", console.l)
    for _ in range(200):
        guest.call("erase", guest.call("find_intersecting_vma", console.a).value)
        assert guest.call("insert", guest.call("new_vma", console.a, 4 * PAGE, RW).value).value == 0
    assert assert_sound(guest).column("slab.nodes") == slabs


def test_a_vma_that_keeps_a_returned_range_beyond_its_lock_is_a_violation(console):
    console.run(f"{MMAP_BY_HAND} write_lock(l); free_range(a, 16K)")
    console.guest.call("unlock", console.l)
    assert "was not erased" in console.guest.check()[0]


def test_taken_ranges_are_in_use_for_the_posix_calls(console):
    console.run("a = reserve_range(16K); m = mmap(NULL, 4K, RW, ANONYMOUS)")
    assert not console.a <= console.m < console.a + 4 * PAGE
    assert console.attempt("mmap(a, 4K, RW, ANONYMOUS | MAP_FIXED_NOREPLACE)").error == "EEXIST"
    console.run("mmap(a + 4K, 4K, RW, ANONYMOUS | MAP_FIXED)")
    assert console.attempt("mremap(a + 4K, 4K, 8K, 0)").error == "ENOMEM"
    assert console.attempt("free_range(a, 16K)").error == "EINVAL"
    console.run("free_range(a, 4K); free_range(a + 8K, 8K)")


@pytest.mark.parametrize("order", range(11))
def test_frames_of_every_order_are_aligned_zeroed_and_counted(console, order):
    before, size = free_bytes(console.guest), PAGE << order
    block = console.run(f"f = frames_alloc({order})")
    assert ((block - LINEAR) % size, free_bytes(console.guest)) == (0, before - size)
    console.run(
        f"store(f + {size} - 8, 7); frames_free(f, {order}); f = frames_alloc({order})", core=1
    )
    assert console.run(f"load(f + {size} - 8)") == 0
    if order:
        console.run(f"frames_free(f + {size // 2}, {order - 1})")
        assert console.attempt(f"frames_free(f, {order})").error == "EINVAL"
        assert f"{console.f + size // 2:#x} is free" in console.guest.progress.endings[0].reason
    console.run(f"frames_free(f, {max(order - 1, 0)})")
    assert free_bytes(console.guest) == before
    assert console.guest.first_damage is None


def test_entries_by_hand_alias_a_frame_and_go_stale(console):
    console.run("a = mmap(NULL, 8K, RW, ANONYMOUS); store(a, 7); e = pte(a); set_pte(a + 4K, e)")
    assert console.run("pte(a + 4K)") == console.e
    assert console.run("load(a + 4K)", core=1) == 7

    console.run("set_pte(a + 4K, 0); invlpg(a + 4K)")
    assert console.run("load(a + 4K)", core=1) == 7
    assert console.guest.progress.endings[0].stale
    assert console.guest.state.get("core.stale_access", 1) == console.a + PAGE
    assert console.run("invlpg(a + 4K); load(a + 4K)", core=1) == 0
    assert not console.guest.progress.endings[0].stale


def test_a_fault_leaves_an_entry_by_hand_alone_and_munmap_frees_its_frame(console):
    console.run("a = mmap(NULL, 4K, RW, ANONYMOUS); store(a, 1); munmap(a, 4K)")
    before = free_bytes(console.guest)
    console.run("a = mmap(NULL, 4K, RW, ANONYMOUS); store(a, 7); e = pte(a)")
    console.run("set_pte(a, e & ~PTE_WRITABLE); invlpg(a)")
    assert console.attempt("store(a, 8)").error == "SIGSEGV"
    assert console.run("load(a)") == 7
    console.run("munmap(a, 4K)")
    assert free_bytes(console.guest) == before


def test_a_frame_freed_with_no_flush_is_the_applications_hazard(console):
    console.run("f = frames_alloc(9); set_pte(0x400000, f - LINEAR | PTE_HUGE | 3)")
    console.run("store(0x400000 + 1M, 7)", core=1)
    assert console.run("load(f + 1M)") == 7
    console.run("set_pte(0x400000, 0); frames_free(f, 9)")
    assert [(h.by_application, "core 1" in h.text) for h in console.guest.hazards] == [(True, True)]


@pytest.mark.parametrize(
    "seed", [3, *(pytest.param(s, marks=pytest.mark.long) for s in range(4, 40))]
)
def test_random_use_and_misuse_keeps_the_invariants(console, seed):
    guest, rng, locks = console.guest, random.Random(seed), set()
    seen = {"address": [AREA], "node": [0], "lock_handle": [0], "frame": [LINEAR + 20 * M]}
    results = set()
    for _ in range(700):
        function, *args = random_api_call(rng, seen, locks)
        before = guest.state.copy()
        outcome = guest.call(function, *args)
        results.add(outcome.error)
        if guest.progress.endings[0].reason and function != "madvise":
            assert list(before.changes_to(guest.state)) == [], (function, args)
        kind = "frame" if function == "frames_alloc" else FUNCTIONS[function].returns
        if outcome.value and kind in seen:
            seen[kind].append(outcome.value)
        if function.endswith("_lock") and function != "vma_lock" and not outcome.value:
            locks |= set() if outcome.error else {args[0]}
        locks -= {args[0]} if function == "unlock" else set()
        # The two ways that the API leaves open to go wrong: finish the erase, and flush.
        for node, flags in list(guest.state.column("node.flags").items()):
            if flags >> 6:
                assert guest.call("erase", node).error is None
        if function == "set_pte":
            guest.call("flush_tlb_all")
        guest.hazards.clear()
        assert_sound(guest)
    assert results >= {None, "ENOLCK", "EINVAL", "EDEADLK", "SIGSEGV"}
