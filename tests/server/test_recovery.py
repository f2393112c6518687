"""Every way to lose a machine, and the way back from each."""

import io
import os
import re
import signal
import subprocess

import pytest
from elftools.elf.elffile import ELFFile
from serving import RW, eventually, ok, refused

from pagewalk.errors import MachineError
from pagewalk.guest.assets import KERNEL
from pagewalk.guest.config import MachineConfig
from pagewalk.machine.machine import Machine

NODE_LEFT, NODE_RIGHT = 24, 32  # the offsets of a node's links to its children
WAKE = "_ZN7machine4wakeEj"  # machine::wake, through which a core hands over its turn
UD2 = 0x0B0F
GATE_SIZE, DOUBLE_FAULT, PAGE_FAULT = 16, 8, 14


@pytest.fixture
def mapped(server):
    """Three VMAs, of which `c` is the left child of `root`, and one free range, `gap`."""
    machine = server.create(cores=2, memory="32M")
    for name in "abc":
        machine.value(f"{name} = mmap(NULL, 4K, {RW})")
    machine.value("store(a, 7)")
    entities = machine.state()["entities"]
    machine.value(f"root = {entities['tree']['0x0']['root']}")
    machine.value(f"gap = {entities['tree']['0x1']['root']}")
    yield machine
    machine.delete()


def assert_rewinds_to(machine, step):
    assert machine.status()["last_good_step"] == step
    branch = machine.rewind()
    status = branch.opened
    assert (status["activity"], status["steps"], status["last_good_step"]) == ("idle", step, None)
    assert (branch.violations(), branch.value("load(a)")) == ([], 7)
    branch.value("munmap(c, 4K)")
    branch.delete()


@pytest.mark.parametrize(
    ("damage", "victim", "kind", "words"),
    [
        (f"store(root + {NODE_LEFT}, 0xdead0000)", "munmap(c, 4K)", "panic", "0xdead00"),
        (f"store(gap + {NODE_RIGHT}, gap)", f"mmap(NULL, 1G - 4K, {RW})", "hang", "for ever"),
        pytest.param(
            f"store(gap + {NODE_LEFT}, gap)",
            f"mmap(NULL, 4K, {RW})",
            "hang",
            "stopped passing probes",
            marks=pytest.mark.long,
        ),
    ],
    ids=["panic", "endless", "silent"],
)
def test_after_a_failure_the_last_good_step_is_before_the_damage(
    mapped, damage, victim, kind, words
):
    good = mapped.status()["steps"]
    for line in (damage, "owner(a)", victim):
        reply = mapped.post("/calls", do=line)
        assert mapped.status()["last_good_step"] == good
    message = refused(reply, 409)
    assert words in message
    assert "Continue from an earlier step" in message
    assert mapped.status()["failure"]["kind"] == kind
    assert_rewinds_to(mapped, good)


def test_after_a_triple_fault_the_last_good_step_is_before_the_first_damage(mapped):
    symbols = subprocess.run(
        ["gdb", "-batch", "-nx", "-ex", "maintenance print msymbols", KERNEL],
        capture_output=True,
        text=True,
    )
    table = re.search(r" [bd] (0x[0-9a-f]+) \S*interrupt_table", symbols.stdout)[1]
    good = mapped.status()["steps"]
    for vector in (DOUBLE_FAULT, PAGE_FAULT):
        mapped.value(f"store({table} + {GATE_SIZE * vector}, 0)")
    assert "triple fault" in refused(mapped.post("/calls", do="load(b)"), 409)
    assert mapped.status()["failure"]["kind"] == "exit"
    assert_rewinds_to(mapped, good)


def test_a_damaging_store_that_was_stepped_is_gone_from_the_branch(mapped):
    good = mapped.status()["steps"]
    mapped.hold("owner(a)", core=1)
    mapped.hold(f"store(root + {NODE_LEFT}, 0xdead0000)")
    assert mapped.finish()["failure"] is None
    assert_rewinds_to(mapped, good)


def test_damage_through_a_hand_made_entry_counts_too(mapped):
    mapped.value("p = virt_to_phys(root)")
    mapped.value("set_pte(b, p & PTE_FRAME | PTE_PRESENT | PTE_WRITABLE)")
    good = mapped.status()["steps"]
    mapped.value(f"store(b + (p & 4095) + {NODE_LEFT}, 0xdead0000)")
    assert_rewinds_to(mapped, good)


def test_a_store_that_kills_only_after_its_call_has_ended_is_still_the_culprit():
    with Machine(MachineConfig(cores=2, memory="32M")) as machine:
        with io.BytesIO(machine.build.image) as image:
            [wake] = ELFFile(image).get_section_by_name(".symtab").get_symbol_by_name(WAKE)
        machine.submit("owner(0)")
        good = machine.recording.trace.end
        with pytest.raises(MachineError):
            machine.submit(f"store({wake['st_value']}, {UD2})")
        assert machine.history.last_good.step == good


def test_the_journal_of_a_panic_leads_to_it_again(server, mapped):
    mapped.value(f"store(root + {NODE_LEFT}, 0xdead0000)")
    refused(mapped.post("/calls", do="munmap(c, 4K)"), 409)
    status, reopened = mapped.status(), server.open("panic.journal", mapped.journal())
    for key in ("failure", "steps", "last_good_step"):
        assert reopened.opened[key] == status[key]
    just_before = mapped.branch(status["steps"] - 1)
    assert just_before.opened["activity"] == "held"


@pytest.mark.parametrize("in_a_call", [False, True])
def test_a_killed_qemu_costs_no_call_that_had_ended(mapped, in_a_call):
    good = mapped.status()["steps"]
    if in_a_call:
        mapped.hold("munmap(a, 4K)")
        mapped.advance(probe="vma_erase")
    os.kill(mapped.opened["pid"], signal.SIGKILL)
    assert "signal 9" in eventually(lambda: mapped.status()["failure"])["message"]
    assert_rewinds_to(mapped, good)
    assert mapped.branch(mapped.status()["steps"]).opened["held"] == mapped.status()["held"]


def test_a_deadlock_is_reported_with_its_cycle_and_can_be_rewound(machine):
    for core in range(3):
        machine.value(f"m{core} = mmap(NULL, 4K, {RW})", core=core)
        machine.value(f"l{core} = vma_lock(m{core})")
        machine.value(f"write_lock(l{core})", core=core)
    for core, line in [(3, "load(m0)"), (0, "write_lock(l2)"), (2, "read_lock(l1)")]:
        assert machine.post("/calls", do=line, core=core).status_code == 202
    before = machine.status()
    assert (before["deadlock"], before["last_good_step"]) == (None, None)
    assert machine.post("/calls", do="munmap(m0, 4K)", core=1).status_code == 202

    status = machine.status()
    cycle = [each["core"] for each in status["deadlock"]]
    waits = [each["waits_for"]["cores"] for each in status["deadlock"]]
    assert (sorted(cycle), waits) == ([0, 1, 2], [[core] for core in cycle[1:] + cycle[:1]])
    assert (status["activity"], status["last_good_step"]) == ("held", before["steps"])
    assert "cannot go on" in machine.finish()["notice"]

    branch = machine.rewind()
    assert (branch.opened["deadlock"], branch.opened["held"]) == (None, before["held"])
    for lock, core in [("l1", 1), ("l2", 2), ("l0", 0)]:
        branch.value(f"unlock({lock})", core=core)
    assert (branch.status()["activity"], branch.violations()) == ("idle", [])


def test_a_check_that_fails_finds_the_race_that_broke_the_kernel_long_before(server):
    machine = server.create(cores=2, memory="32M", bugs=["superblock-store"])
    machine.value("owner(0)")
    good = machine.status()["steps"]
    for core in range(2):
        machine.hold(f"mmap(NULL, 4K, {RW})", core=core)
    while machine.status()["held"]:
        for core in range(2):
            machine.advance(detail="atomic", core=core)
    for _ in range(5):
        machine.value("owner(0)")
    assert machine.status()["last_good_step"] is None
    assert machine.violations()
    assert machine.status()["last_good_step"] == good
    assert ok(machine.rewind().get("/check")) == {"violations": []}
