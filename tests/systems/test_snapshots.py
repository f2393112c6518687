"""Copy-on-write snapshots, with each of their switches."""

import random

import pytest
from kernel_view import PAGE, assert_sound, free_bytes
from systems import cost_of, run_to_end

from pagewalk.guest.script import Move, Start
from pagewalk.wire.schema import WORD_MASK

PARALLEL, BY_READERS, NO_FREE, PRESENT_CHECK = 1, 2, 4, 8


def quick_and_long(*quick):
    return [n if n in quick else pytest.param(n, marks=pytest.mark.long) for n in range(16)]


@pytest.mark.parametrize(("flags", "shootdowns"), [(0, 1), (BY_READERS, 0)])
def test_a_snapshot_shares_frames_until_a_page_is_written(start, flags, shootdowns):
    console = start()
    console.run(f"r = region_create(32K, {flags}); store(r, 1); store(r + 4K, 2)")
    free = free_bytes(console.guest)
    assert cost_of(console, "s = snapshot_create()").shootdowns == 1
    assert free - free_bytes(console.guest) == PAGE  # its one table
    assert console.run("virt_to_phys(s)") == console.run("virt_to_phys(r)")
    assert console.run("region_read(r)", core=1) == 1
    assert cost_of(console, "region_add(r, 10)").shootdowns == shootdowns
    assert (console.run("region_read(r)", core=1), console.run("load(s)")) == (11, 1)
    assert console.attempt("store(s, 5)").error == "SIGSEGV"
    assert cost_of(console, "snapshot_destroy(s)").shootdowns == 1
    assert console.attempt("load(s)").error == "SIGSEGV"
    assert console.attempt("snapshot_destroy(s)").error == "EINVAL"
    console.run("store(r + 4K, 3)")
    assert (free_bytes(console.guest), console.guest.state.get("region.copies")) == (free, 1)


@pytest.mark.parametrize("flags", [0, PARALLEL])
def test_a_writer_helps_with_the_tables_or_waits(start, flags):
    console = start()
    console.run(f"r = region_create(6M, {flags}); store(r, 1)")
    script = [Start(0, "snapshot_create", ()), Move(0, "snapshot_share")]
    script += [Start(1, "store", (console.r, 2)), Move(1)]
    assert console.guest.follow(script).held[1].waits_for.kind == "lock"
    assert console.guest.state.get("region.helped") == (2 if flags else 0)
    view = console.guest.advance().finished[0].value
    assert (console.run(f"load({view})"), console.run("load(r)")) == (1, 2)


def test_new_faults_do_not_overtake_a_destruction_that_waits(start):
    console = start(cores=3)
    console.run("r = region_create(8K); touch(r, 8K); s = snapshot_create()")
    script = [Start(1, "store", (console.r, 1)), Move(1, "region_copy")]
    script += [Start(0, "snapshot_destroy", (console.s,)), Move(0)]
    script += [Start(2, "store", (console.r + 4096, 2)), Move(2)]
    held = console.guest.follow(script).held
    assert (held[0].waits_for.cores, held[2].waits_for.kind) == ((1,), "snapshot")
    console.guest.advance()
    assert (console.run("load(r + 4K)"), console.guest.state.get("region.copies")) == (2, 1)


@pytest.mark.parametrize(("flags", "faults"), [(0, 15), (PRESENT_CHECK, 0)])
def test_the_present_check_spares_the_scan_its_faults(start, flags, faults):
    console = start()
    console.run(f"r = region_create(64K, {flags}); store(r + 8K, 9); s = snapshot_create()")
    assert cost_of(console, "total = snapshot_sum(s)").faults == faults
    assert console.total == 9


def test_no_free_keeps_released_frames_for_the_next_copies(start):
    console = start()
    console.run(f"r = region_create(32K, {NO_FREE}); touch(r, 32K); s = snapshot_create()")
    console.run("touch(r, 12K); snapshot_destroy(s); s = snapshot_create()")
    assert console.guest.state.get("region.kept") == 3
    free = free_bytes(console.guest)
    console.run("touch(r, 12K)")
    assert (console.guest.state.get("region.kept"), free_bytes(console.guest)) == (0, free)


@pytest.mark.parametrize("flags", quick_and_long(11))
def test_several_snapshots_each_keep_their_instant(start, flags):
    design = ("superblocks", "tuned", "global")[flags % 3]
    console, rng = start(cores=3, design=design), random.Random(flags)
    guest, words, views = console.guest, [0] * 6, {}
    console.run("region_create(4K); region_destroy()")
    free = free_bytes(guest)
    console.run(f"r = region_create(3M, {flags})")
    for _ in range(80):
        core, index, amount = rng.randrange(3), rng.randrange(6), rng.randrange(99)
        offset, action = index * 129 * PAGE, rng.randrange(8)
        if action == 0:
            outcome = console.attempt("snapshot_create()", core)
            assert outcome.error == ("ENOMEM" if len(views) == 4 else None)
            views |= {} if outcome.error else {outcome.value: words.copy()}
        elif action == 1 and views:
            console.run(f"snapshot_destroy({(view := rng.choice([*views]))})", core)
            del views[view]
        elif action < 5:
            console.run(f"region_add(r + {offset}, {amount})", core)
            words[index] += amount
        assert guest.call("region_read", console.r + offset, core=core).value == words[index]
        for view, then in views.items():
            assert guest.call("load", view + offset, core=core).value == then[index]
    console.run("region_destroy()")
    assert free_bytes(guest) == free


@pytest.mark.parametrize("flags", quick_and_long(3))
def test_transfers_on_four_cores_sum_alike_in_every_snapshot(start, flags):
    console = start(cores=5, memory="64M", seed=flags)
    guest, total = console.guest, 1_000_000
    console.run("region_create(4K); region_destroy()")
    at_first = free_bytes(guest)
    console.run(f"r = region_create(4M, {flags}); touch(r, 4M); store(r, {total})")
    free = free_bytes(guest)
    while guest.state.get("region.copies") < 500:
        tally = run_to_end(guest, "oltp-olap", 8)
        assert (tally["surprises"], tally["out_of_memory"]) == (0, 0)
    console.run("s = snapshot_create()")
    assert console.run("snapshot_sum(s)") & WORD_MASK == total
    console.run("snapshot_destroy(s)")
    assert free_bytes(guest) + guest.state.get("region.kept") * PAGE == free
    console.run("region_destroy()")
    assert free_bytes(guest) == at_first


@pytest.mark.long
@pytest.mark.parametrize("seed", range(8))
def test_a_snapshot_never_falls_between_the_halves_of_a_transfer(start, seed):
    console = start(cores=5, seed=seed)
    guest, rng = console.guest, random.Random(seed)
    console.run(f"r = region_create(16K, {seed % 4}); store(r, 500)")
    for _ in range(15):
        guest.start(0, "snapshot_create", [])
        for core in range(1, 5):
            accounts = [console.r + rng.randrange(4) * PAGE for _ in range(2)]
            guest.start(core, "region_transfer", [*accounts, rng.randrange(99)])
        view = guest.advance().finished[0].value
        assert_sound(guest)
        assert console.run(f"snapshot_sum({view})") == 500
        console.run(f"snapshot_destroy({view})")


@pytest.mark.long
def test_without_frames_a_transfer_fails_whole(start):
    console = start()
    console.run("r = region_create(16K); store(r, 50); store(r + 4K, 50); s = snapshot_create()")
    console.run("region_add(r, 0); hog = mmap(NULL, 1G, RW, ANONYMOUS)")
    assert console.attempt("touch(hog, 1G)").error == "ENOMEM"
    assert console.attempt("region_transfer(r, r + 4K, 7)").error == "ENOMEM"
    assert console.attempt("snapshot_create()").error == "ENOMEM"
    assert [console.run(f"load(r + {at})") for at in (0, PAGE)] == [50, 50]
