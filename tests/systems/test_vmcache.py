"""vmcache and its B+tree, on plain calls and on exmap."""

import os
import random
import signal

import pytest
from kernel_view import PAGE, assert_sound, free_bytes
from systems import cost_of, files_on, reason, records_in, run_to_end, scramble, word_in

from pagewalk.errors import InputError
from pagewalk.guest.waits import find_deadlock
from pagewalk.wire.schema import FIELDS, STOPS, WORD_MASK

UNLOCKED, LOCKED, MARKED, EVICTED = 0, 253, 254, 255
BOTH = ["VMCACHE_EXMAP", pytest.param("VMCACHE_PLAIN", marks=pytest.mark.long)]
OTHER_WAY_ROUND = ["VMCACHE_PLAIN", pytest.param("VMCACHE_EXMAP", marks=pytest.mark.long)]


def page(console, number):
    word = console.guest.state.get("vmcache_page.word", number)
    return tuple(FIELDS["vmcache_page.word"].part(word, part) for part in ("state", "version"))


def cache(start, flags, pool=4, size="256K", batch=0, **machine):
    console = start(**{"disk": "1M"} | machine)
    console.run(f'fd = open("db", {size}); base = vmcache_create(fd, {pool}, {flags}, {batch})')
    return console


@pytest.mark.parametrize("flags", BOTH)
def test_the_word_goes_through_its_states_and_only_leaving_locked_raises_the_version(start, flags):
    console = cache(start, flags)
    assert page(console, 5) == (EVICTED, 0)
    assert console.run("p = vmcache_fix(5)") == console.base + 5 * PAGE
    assert page(console, 5) == (LOCKED, 0)
    console.run("store(p + 8, 42); vmcache_unfix(5); vmcache_fix_shared(5)")
    console.run("vmcache_fix_shared(5)", core=1)
    assert (page(console, 5), console.run("vmcache_read(5, 8)")) == ((2, 1), 42)
    console.run("vmcache_unfix(5)", core=1)
    console.run("vmcache_unfix(5); vmcache_read(6)")
    assert (page(console, 5), console.run("disk_load(fd, 20K + 8)")) == ((UNLOCKED, 1), 0)
    assert console.run("vmcache_evict()") == 1
    assert sorted([page(console, 5), page(console, 6)]) == [(MARKED, 1), (EVICTED, 2)]
    console.run("vmcache_evict()")
    assert (console.run("disk_load(fd, 20K + 8)"), console.run("page_present(p)")) == (42, 0)
    assert console.run("vmcache_read(5, 8)") == 42


@pytest.mark.parametrize(("flags", "shootdowns"), [("VMCACHE_PLAIN", 8), ("VMCACHE_EXMAP", 1)])
def test_a_batch_costs_a_shootdown_for_each_page_or_one_in_all(start, flags, shootdowns):
    console = cache(start, flags, pool=16, batch=8)
    for number in range(8):
        console.run(f"vmcache_read({2 * number})")
    assert cost_of(console, "vmcache_evict()").shootdowns == shootdowns


@pytest.mark.parametrize("flags", OTHER_WAY_ROUND)
def test_a_large_page_has_one_word_and_moves_whole(start, flags):
    console = cache(start, flags, pool=5)
    console.run("vmcache_resize(2, 12K); p = vmcache_fix(2); store(p + 8K, 9); vmcache_unfix(2)")
    assert (console.guest.state.get("vmcache.used"), page(console, 4)[0]) == (3, EVICTED)
    for line in ("vmcache_read(3)", "vmcache_resize(2, 4K)", "vmcache_resize(1, 8K)"):
        assert console.attempt(line).error == "EINVAL"
    for number in range(10, 20):
        console.run(f"vmcache_read({number})")
    assert (page(console, 2)[0], console.run("disk_load(fd, 16K)")) == (EVICTED, 9)
    assert console.run("vmcache_read(2, 8K)") == 9
    console.run("vmcache_evict(); vmcache_evict(); vmcache_evict(); vmcache_resize(2, 4K)")
    assert console.run("vmcache_read(4)") == 9


@pytest.mark.parametrize("flags", BOTH)
def test_a_failing_disk_gives_an_error_and_loses_no_dirty_page(start, flags):
    console = cache(start, flags, pool=3)
    for number in range(3):
        console.run(f"p = vmcache_fix({number}); store(p, {number + 1}); vmcache_unfix({number})")
    console.run("disk_fail(FAIL_WRITES)")
    for line in ("vmcache_read(9)", "vmcache_flush()", "vmcache_evict()", "vmcache_destroy()"):
        assert console.attempt(line).error == "EIO"
    console.run("disk_fail(FAIL_READS)")
    assert console.attempt("vmcache_fix(9)").error == "EIO"
    console.run("disk_fail(FAIL_NOTHING); vmcache_destroy()")
    data = files_on(console.guest.qemu.disk)["db"]
    assert [word_in(data, number * PAGE) for number in range(3)] == [1, 2, 3]


def test_misuse_is_refused_and_a_cycle_of_fixes_is_a_deadlock(start):
    console = cache(start, "VMCACHE_EXMAP", pool=2)
    console.run("vmcache_fix(0)")
    console.run("vmcache_fix(1)", core=1)
    for line, error, cause in [
        ("vmcache_read(0)", "EDEADLK", "fixed itself"),
        ("vmcache_unfix(1)", "ENOLCK", "not fixed page 1"),
        ("vmcache_read(2)", "ENOMEM", "all its pages are fixed"),
        ("vmcache_read(base)", "EINVAL", "not its address"),
        ("vmcache_destroy()", "EAGAIN", "still fixed"),
        ("vmcache_create(fd, 4)", "EEXIST", "only one"),
        ("exmap_destroy()", "EAGAIN", "by vmcache"),
        ("exmap_free(base, 4K)", "EACCES", "belong to vmcache"),
        ("munmap(0, 0x7fff_ffff_f000)", "EACCES", "belong to vmcache"),
        ("mmap(NULL, 4K, RW, MAP_SHARED, fd, 0)", "EACCES", "in use"),
        ("btree_lookup(1)", "ENOENT", "btree_open"),
        ("btree_open()", "EINVAL", "at least 10 frames"),
    ]:
        assert console.attempt(line).error == error, line
        assert cause in reason(console)
    console.guest.run(0, "vmcache_fix", [1])
    assert find_deadlock(console.guest.run(1, "vmcache_fix", [0]).held) == [0, 1]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(1, 8))]
)
def test_the_tree_equals_a_model_through_a_full_file_and_a_reopening(start, seed):
    flags = ["VMCACHE_EXMAP", "VMCACHE_PLAIN"]
    console = cache(start, flags[seed % 2], pool=10, size="160K")
    guest, rng, model, errors = console.guest, random.Random(seed), {}, set()
    console.run("btree_open(4); out = mmap(NULL, 4K, RW, ANONYMOUS)")
    for number in range(160):
        if number == 40:
            console.run(f"vmcache_destroy(); vmcache_create(fd, 10, {flags[1 - seed % 2]})")
            console.run("btree_open()")
        key, value = rng.randrange(400), rng.getrandbits(64)
        outcome = guest.call("btree_insert", key, value, core=number % 2)
        errors.add(outcome.error)
        if not outcome.error:
            assert outcome.value == (key not in model)
            model[key] = value
        key = rng.choice([*model, rng.randrange(400)])
        assert guest.call("btree_lookup", key).value == model.get(key)
    assert errors == {None, "ENOSPC"}
    expected = sorted(record for record in model.items() if record[0] >= 200)[:6]
    assert console.run("btree_scan(200, 6, out)") == len(expected)
    words = [console.run(f"load(out + {8 * n})") for n in range(2 * len(expected))]
    assert list(zip(words[::2], words[1::2], strict=True)) == expected
    assert (console.run("btree_scan()"), console.run("vmcache_destroy()")) == (len(model), 0)
    assert records_in(files_on(guest.qemu.disk)["db"]) == sorted(model.items())


@pytest.mark.parametrize(
    ("flags", "keys", "design"),
    [
        ("VMCACHE_EXMAP", 1500, "superblocks"),
        *(
            pytest.param(flags, 6000, design, marks=pytest.mark.long)
            for flags in ("VMCACHE_EXMAP", "VMCACHE_PLAIN")
            for design in ("superblocks", "tuned", "global")
        ),
    ],
)
def test_a_tree_of_eight_pools_under_four_cores_is_whole_on_the_disk(start, flags, keys, design):
    pool, seed = keys // 50, keys + len(design)
    console = cache(start, flags, pool, "8M", disk="16M", cores=4, seed=seed, design=design)
    guest = console.guest
    console.run("btree_open()")
    tally = run_to_end(guest, "btree", keys)
    assert (tally["surprises"], tally["out_of_memory"]) == (0, 0)
    assert guest.state.get("btree.pages") >= 8 * pool
    model = sorted(scramble(seed, 64 * index + core) for index in range(keys) for core in range(4))
    for key in model[:: len(model) // 20]:
        assert guest.call("btree_lookup", key).value == key ^ WORD_MASK
    console.run("vmcache_flush()")
    os.kill(guest.pid, signal.SIGKILL)
    guest.close()
    assert records_in(files_on(guest.qemu.disk)["db"]) == [(key, key ^ WORD_MASK) for key in model]


@pytest.mark.long
@pytest.mark.parametrize("flags", ["VMCACHE_EXMAP", "VMCACHE_PLAIN"])
def test_overlapping_inserts_equal_a_snapshot_at_every_probe_and_lose_no_frame(start, flags):
    console = start(disk="1M", cores=3, seed=4)
    guest, rng = console.guest, random.Random(1)
    # A first round, because munmap keeps the page tables that it empties.
    console.run(f'fd = open("db", 512K); vmcache_create(fd, 13, {flags})')
    console.run("vmcache_read(0); vmcache_destroy()")
    free = free_bytes(guest)
    console.run(f"vmcache_create(fd, 13, {flags}); btree_open(4)")
    keys = rng.sample(range(1000), 60)
    for first in range(0, 60, 3):
        for core in range(3):
            guest.start(core, "btree_insert", [keys[first + core], core])
        while guest.advance(STOPS["atomic"]).held:
            assert list(guest.state.changes_to(guest.snapshot())) == []
        assert_sound(guest)
    assert console.run("btree_scan()") == 60
    console.run("vmcache_fix_shared(0)")
    with pytest.raises(InputError, match="Unfix it first"):
        guest.start_workload("btree", 1)
    console.run("vmcache_unfix(0); vmcache_destroy()")
    assert free_bytes(guest) == free
