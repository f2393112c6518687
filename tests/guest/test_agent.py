"""Booting, holding calls, the invariant check, and kernels that have been damaged."""

import os
import signal

import pytest
from kernel_view import (
    ANONYMOUS,
    AREA,
    FIXED,
    PAGE,
    POPULATE,
    RW,
    G,
    M,
    assert_sound,
    free_bytes,
    mmap,
    owners,
    probe_names,
)

from pagewalk.errors import MachineError
from pagewalk.guest import link
from pagewalk.guest.assets import ASSETS
from pagewalk.guest.config import format_size, parse_size
from pagewalk.wire.schema import PROBE_BY_ID, STOPS

KERNEL_BASE = 0xFFFF_FFFF_8000_0000
# Offsets in a node.
NODE_SIZE, NODE_LEFT, NODE_COLOUR = 8, 24, 40


def hold(guest, core, probe, function, *args):
    guest.start(core, function, args)
    assert guest.advance(frozenset({probe}), [core]).held[core].probe == probe


def source_line(file, line):
    return (ASSETS / "source" / file).read_text().splitlines()[line - 1]


@pytest.mark.parametrize(
    ("cores", "memory"), [(1, "32M"), (64, "32M"), (5, "33M"), (2, "3073M"), (64, "64G")]
)
def test_machines_of_every_size_boot_and_work(boot, cores, memory):
    guest = boot(cores=cores, memory=memory)
    assert guest.call("stat_total_phys_mem").value == parse_size(memory)
    a = mmap(guest, PAGE, core=cores - 1).value
    guest.call("store", a, 7, core=cores - 1)
    assert guest.call("load", a).value == 7
    assert_sound(guest)


def test_frames_above_the_hole_at_3g_work(boot):
    guest = boot(cores=2, memory="8G")
    a = mmap(guest, PAGE).value
    guest.call("store", a, 7, core=1)
    assert guest.call("virt_to_phys", a).value >= 4 * G
    assert guest.call("load", a).value == 7


@pytest.mark.parametrize(
    ("text", "size"),
    [("256M", 256 * M), ("1.5 GiB", 1536 * M), ("64mb", 64 * M), ("0x1B", 27), ("4_096", 4096)],
)
def test_sizes_are_read_as_people_write_them(text, size):
    assert parse_size(text) == parse_size(format_size(size)) == size


def test_each_step_names_the_line_of_its_probe(boot):
    guest = boot()
    a = mmap(guest, 3 * G).value
    guest.call("store", a, 1, core=1)
    guest.call("munmap", a, PAGE)
    for step in guest.steps:
        name, line = PROBE_BY_ID[step.probe].name, source_line(step.file, step.line)
        assert ("wait_until" if name.startswith("wait_") else "probe(") in line


def test_every_defined_probe_stands_in_the_source():
    source = "".join(path.read_text() for path in (ASSETS / "source").rglob("*.cc"))
    unused = [p.name for p in PROBE_BY_ID if f"Probe::{p.name}" not in source]
    assert unused == ["gdb_write", "gdb_resume"]  # the server adds these steps


def test_a_held_call_has_not_yet_done_its_next_step(boot):
    guest = boot()
    hold(guest, 2, "vma_insert", "mmap", 0, PAGE, RW, ANONYMOUS)
    snapshot = guest.snapshot()
    assert (owners(snapshot), snapshot.mapped_bytes()) == ({0: 2}, 0)
    before = len(guest.steps)
    guest.advance(STOPS["atomic"])
    assert probe_names(guest.steps[before:]) == ["vma_insert"]
    assert guest.snapshot().mapped_bytes() == PAGE


def test_a_fault_waits_for_a_held_munmap_and_answers_its_shootdown(boot):
    guest = boot()
    a = mmap(guest, 2 * PAGE).value
    guest.call("store", a, 1)
    hold(guest, 0, "shootdown_begin", "munmap", a, 2 * PAGE)
    wait = guest.run(1, "load", [a + PAGE]).held[1].waits_for
    assert wait.text == "the VMA lock of bucket 0, held by core 0"

    assert guest.advance(cores=[0]).finished[0].value == 0
    assert guest.advance().finished[1].error == "SIGSEGV"
    assert_sound(guest)


def test_a_call_on_another_core_leaves_a_held_shootdown_held(boot):
    guest = boot()
    a = mmap(guest, PAGE, flags=POPULATE).value
    guest.start(0, "munmap", [a, PAGE])
    guest.advance(frozenset({"tlb_answer"}))
    progress = guest.run(2, "owner", [a])
    assert progress.finished[2].value == 0
    assert progress.held[0].waits_for.cores == (1, 3)
    assert guest.advance().finished[0].value == 0
    assert_sound(guest)


def test_a_fixed_mapping_waits_out_a_reservation(boot):
    guest = boot()
    hold(guest, 0, "superblock_commit", "mmap", 0, 2 * G, RW, ANONYMOUS)
    assert guest.call("owner", AREA + G, core=2).value == 254
    wait = guest.run(1, "mmap", [AREA + G, PAGE, RW, ANONYMOUS | FIXED]).held[1].waits_for
    assert (wait.kind, wait.key) == ("superblock", 1)
    assert guest.advance().finished[1].value == AREA + G
    assert owners(assert_sound(guest)) == {0: 0, 1: 0}


def test_a_range_without_its_vma_does_not_trip_a_fixed_mapping(boot):
    guest = boot()
    hold(guest, 0, "vma_insert", "mmap", 0, PAGE, RW, ANONYMOUS)
    guest.run(1, "mmap", [AREA + G - PAGE, PAGE, 0, ANONYMOUS | FIXED])
    finished = guest.advance().finished
    assert finished[0].value == finished[1].value == AREA + G - PAGE
    assert assert_sound(guest).mapped_bytes() == PAGE


def test_frames_in_the_hands_of_a_held_core_are_waited_for_not_refused(boot):
    guest = boot(cores=2, memory="48M")
    a = mmap(guest, 64 * M).value
    b = mmap(guest, PAGE, core=1).value
    guest.call("store", a, 1)
    hold(guest, 1, "reservation_swap", "store", b, 1)
    assert guest.run(0, "touch", [a, 30 * M]).held[0].waits_for.kind == "frame_tree"
    assert [outcome.error for outcome in guest.advance().finished.values()] == [None, None]
    assert_sound(guest)


@pytest.fixture
def victim(boot):
    """Three populated VMAs in bucket 0; `root` is the middle one's node."""
    guest = boot()
    guest.pages = [mmap(guest, PAGE, flags=POPULATE).value for _ in range(3)]
    guest.root = guest.state.get("tree.root", 0)
    guest.linear = guest.state.get("geometry.linear_base")
    return guest


def entry_address(guest, page):
    table = guest.call("pte", page, 2).value & 0xF_FFFF_FFFF_F000
    return guest.linear + table + 8 * (page // PAGE % 512)


def first_row_with_data(guest):
    """Finds LLFree's row of the first page's frame, by its value, in LLFree's metadata."""
    bits = guest.state.get("frame_row.bits", guest.call("virt_to_phys", guest.pages[0]).value >> 18)
    start, size = max(guest.state.column("boot_range.size").items())
    words = range(guest.linear + start, guest.linear + start + size, 8)
    return next(word for word in words if guest.call("load", word).value == bits)


DAMAGE = {
    "leads outside the slabs": lambda g: (g.root + NODE_LEFT, 0xDEAD_BEEF),
    "has a link that is wrong": lambda g: (g.root + NODE_LEFT, g.root),
    "is the root or has a red parent": lambda g: (g.root + NODE_COLOUR, 0x03_01_01),
    "overlaps its neighbour": lambda g: (g.root + NODE_SIZE, 2 * PAGE),
    "do not tile": lambda g: (g.state.get("tree.root", 1) + NODE_SIZE, M),
    "list of slabs is broken": lambda g: (g.root & -PAGE, g.root & -PAGE),
    "are accounted for": lambda g: (entry_address(g, g.pages[0]), 0),
    "but no VMA": lambda g: (entry_address(g, g.pages[2] - PAGE), 20 * M | 3),
    "VMA's permissions": lambda g: (
        entry_address(g, g.pages[0]),
        g.call("pte", g.pages[0]).value & ~2,
    ),
    "points outside RAM": lambda g: (entry_address(g, g.pages[0]), 2**40 | 3),
    "does not match its bits": lambda g: (first_row_with_data(g), 2**64 - 1),
    "has it as free": lambda g: (first_row_with_data(g), 0),
}


@pytest.mark.parametrize("finding", DAMAGE)
def test_the_check_finds_damage_and_the_trace_shows_it(victim, finding):
    assert victim.call("store", *DAMAGE[finding](victim)).value == 0
    assert any(finding in violation for violation in victim.check()), victim.check()
    assert list(victim.state.changes_to(victim.snapshot())) == []


def test_a_panic_names_its_line_and_keeps_the_steps_before_it(victim):
    victim.call("store", first_row_with_data(victim), 0)
    with pytest.raises(MachineError, match="freeing a frame that is not in use") as raised:
        victim.call("munmap", victim.pages[0], PAGE)
    assert raised.value.kind == "panic"
    assert "verify(" in source_line(raised.value.file, raised.value.line)
    assert probe_names(victim.steps)[-1] == "row_clear"


def test_a_wild_pointer_panics(victim):
    victim.call("store", victim.root + NODE_LEFT, 0xDEAD_0000)
    with pytest.raises(MachineError, match="faulted on the address 0xdead00") as raised:
        victim.call("munmap", victim.pages[2], PAGE)
    assert "Probe::tree_visit" in source_line(raised.value.file, raised.value.line)


def test_a_search_that_goes_round_a_cycle_panics(victim):
    victim.call("store", victim.root + NODE_LEFT, victim.root)
    with pytest.raises(MachineError, match="deeper than any"):
        victim.call("munmap", victim.pages[2], PAGE)


@pytest.mark.long
def test_a_call_that_goes_round_for_ever_is_a_hang(boot):
    guest = boot(memory="32M")
    a = mmap(guest, PAGE, flags=POPULATE).value
    guest.sink, guest.linear = None, guest.state.get("geometry.linear_base")
    # The fault finds an entry and retries, and the entry goes on forbidding the store.
    guest.call("store", entry_address(guest, a), guest.call("pte", a).value & ~2)
    with pytest.raises(MachineError, match="goes round for ever") as raised:
        guest.call("store", a, 1)
    assert raised.value.kind == "hang"


def test_a_triple_fault_is_reported(victim):
    code_segment = (0x00AF_9B00_0000_FFFF).to_bytes(8, "little")
    with pytest.raises(MachineError, match="triple fault"):
        victim.call("store", KERNEL_BASE + victim._qemu.ram.find(code_segment, M), 0)
        victim.call("load", AREA)


def test_a_killed_qemu_is_reported(victim):
    os.kill(victim.pid, signal.SIGKILL)
    with pytest.raises(MachineError, match="killed by signal 9"):
        free_bytes(victim)


def test_a_guest_that_stops_answering_is_a_hang(victim):
    victim._qemu.line.settimeout(0.1)
    os.kill(victim.pid, signal.SIGSTOP)
    os.waitid(os.P_PID, victim.pid, os.WSTOPPED)
    with pytest.raises(MachineError, match="hangs"):
        free_bytes(victim)


def test_a_scribbled_ring_is_refused(victim):
    victim.sink = None
    with pytest.raises(MachineError, match="impossible number of records"):
        victim.call("store", KERNEL_BASE + link.MAILBOX_OFFSETS["head"], 2**40)
