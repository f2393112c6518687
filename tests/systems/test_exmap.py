"""exmap's surface, pool and interfaces."""

import random

import pytest
from kernel_view import PAGE, assert_sound, free_bytes
from systems import cost_of, reason


def free_lists(console):
    return [console.guest.state.get("exmap_interface.free", index) for index in range(3)]


def test_a_batch_has_no_fault_and_one_shootdown_and_its_frames_are_not_zeroed(start):
    console = start(cores=3)
    console.run("v = mmap(NULL, 4K, RW, ANONYMOUS); s = exmap_create(4M, 40)")
    for index, offset in enumerate(["8K", "1M", "3M"]):
        console.run(f"store(v + {16 * index}, s + {offset}); store(v + {16 * index + 8}, 8K)")
    assert console.attempt("load(s + 8K)").error == "SIGSEGV"
    assert cost_of(console, "exmap_allocv(v, 3)")[1:] == (0, 0, 0)
    assert cost_of(console, "store(s + 1M, 7)", core=1).faults == 0
    assert (console.run("exmap_alloc(s, 16K)"), free_lists(console)) == (2, [32, 0, 0])
    assert cost_of(console, "exmap_freev(v, 3)", core=2).shootdowns == 1
    assert free_lists(console) == [32, 0, 6]
    assert console.attempt("load(s + 1M)", core=1).error == "SIGSEGV"
    console.run("exmap_alloc(s + 2M, 24K)", core=2)
    assert 7 in [console.run(f"load(s + 2M + {n} * 4K)") for n in range(6)]


def test_an_empty_interface_steals_more_than_it_needs_until_the_pool_is_empty(start):
    console = start(cores=3)
    console.run("s = exmap_create(1M, 42); exmap_alloc(s, 8K, 1)")
    assert free_lists(console) == [20, 20, 0]
    assert console.attempt("exmap_alloc(s, 1M, 2)").error == "ENOMEM"
    assert "All 42 frames" in reason(console)
    assert (free_lists(console), console.run("exmap_free(s, 1M)")) == ([0, 0, 0], 42)
    for line in ("exmap_alloc(s + 1, 4K)", "exmap_free(s, 2M)", "exmap_alloc(s, 4K, 3)"):
        assert console.attempt(line).error == "EINVAL"
    assert console.attempt("exmap_allocv(s, 1)").error == "EFAULT"
    assert console.attempt("exmap_read(s, 4K)").error == "EINVAL"


def test_read_fills_from_the_same_offset_of_the_file(start):
    console = start(disk="1M")
    console.run(
        'open("other", 8K); fd = open("db", 32K); a = mmap(NULL, 32K, RW, MAP_SHARED, fd, 0)'
    )
    console.run("store(a + 12K, 5); munmap(a, 32K); s = exmap_create(32K, 4, 0, fd)")
    assert (console.run("exmap_read(s + 8K, 12K)"), console.run("load(s + 12K)")) == (3, 5)
    console.run("store(s + 16K, 6); exmap_write(s + 16K, 4K); exmap_free(s, 32K)")
    assert console.run("disk_load(fd, 16K)") == 6
    console.run("disk_fail(FAIL_READS)")
    assert console.attempt("exmap_read(s, 8K)").error == "EIO"
    assert console.run("page_present(s)") == 0


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.long) for n in range(1, 9))]
)
def test_overlapping_batches_lose_no_frame(start, seed):
    design = ("superblocks", "tuned", "global")[seed % 3]
    console, rng = start(cores=3, seed=seed, design=design), random.Random(seed)
    guest = console.guest
    console.run("exmap_create(4K, 1); exmap_destroy()")
    free = free_bytes(guest)
    console.run("s = exmap_create(64K, 12, 2)")
    for _ in range(25):
        for core in range(3):
            pages = [console.s + rng.randrange(12) * PAGE, rng.randint(1, 4) * PAGE]
            guest.start(core, rng.choice(["exmap_alloc", "exmap_free", "touch"]), pages)
        assert not guest.advance().held
        assert_sound(guest)
    console.run("exmap_destroy()")
    assert free_bytes(guest) == free
