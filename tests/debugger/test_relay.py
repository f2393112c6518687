"""Real gdb on the real guest: stopping, stepping, and every way of leaving."""

import os
import random
import re
import signal
from contextlib import nullcontext

import pytest
from debugging import in_background, line_with, seeds, source_at
from in_process import LARGE, SMALL, entry_of, last_call_ends, run_into_claim
from interleavings import interleave, steps_of
from serving import PATIENCE, RW, eventually, ok, refused

from pagewalk.guest.config import MachineConfig
from pagewalk.machine.machine import Machine
from pagewalk.machine.refusals import BusyError


def test_a_call_is_stepped_from_a_breakpoint_and_then_completes(routes, attach_gdb):
    machine = routes.create()
    gdb = attach_gdb(machine.session)
    # The wait for the guest now times out many times during the halt.
    machine.session.machine.keeper.guest.qemu.line.settimeout(0.01)
    reply = run_into_claim(machine, gdb)
    assert (reply.status_code, reply.json()["waits_for"]["kind"]) == (202, "gdb")
    assert reply.json()["pending"] == machine.calls()[-1]["id"]

    assert "count = 3" in gdb("info locals")
    gdb("set print static-members off")  # constants have no storage
    assert "optimized out" not in gdb("backtrace -full 7")
    assert "find_free(count" in gdb("next")
    assert re.search(r"Superblocks::find_free \(this=.*, count=3, .*\)", gdb("step"))
    assert re.search("Value returned is .*first = 0, end = 3", gdb("finish"))
    gdb.type("continue")
    assert last_call_ends(machine)["value"] == "0x200000000000"
    assert "SIGINT" in gdb.interrupt()
    assert machine.status()["replayable_until"] is None


def test_watchpoints_stop_at_the_line_that_writes(routes, attach_gdb):
    machine = routes.create(SMALL, "store(a, 7)")
    entities = machine.state()["entities"]
    entry = entry_of(machine, "a")
    gdb = attach_gdb(machine.session)

    def stops_at(line):
        gdb(f'monitor pagewalk call {{"do": "{line}"}}')
        assert "Old value" in gdb("continue")
        halt = machine.status()["gdb"]["halt"]
        assert halt["file"] in gdb("backtrace 1")
        gdb("delete")
        assert f"{line} on core 0 gives 0x0" in gdb("continue")
        return source_at(halt["file"], halt["line"])

    assert "Hardware watchpoint" in gdb(f"watch -l *(long *){entry + 8}")
    assert "compare_and_swap({}, Entry::for_page(" in stops_at("store(a + 4K, 1)")
    gdb(f"watch -l ((vms::Node *){entities['tree']['0x0']['root']})->prot")
    assert "prot = " in stops_at("mprotect(a, 16K, PROT_READ)")


def test_a_held_call_that_gdb_has_stepped_ends_at_continue(routes, attach_gdb):
    machine = routes.create()
    machine.hold(LARGE)
    machine.advance(probe="superblock_claim")
    gdb = attach_gdb(machine.session)
    assert "Value returned" in gdb("finish")
    gdb.type("continue")
    gdb.output(until="gives 0x200000000000")
    machine.value(SMALL)


def test_a_held_call_moves_only_as_far_as_gdb_steps_it(routes, attach_gdb):
    machine = routes.create()
    machine.hold(LARGE, core=1)
    held = machine.advance(probe="superblock_claim")
    gdb = attach_gdb(machine.session)
    assert machine.status()["gdb"]["halt"]["core"] == 1
    gdb.type("continue")
    gdb.output(until="Core 1 is held in a call")
    gdb.interrupt()
    assert machine.status()["steps"] == held["steps"]

    assert "find_free(count" in gdb("next")
    assert "try_claim(*run, owner)" in gdb("next")
    gdb("detach")
    eventually(lambda: not machine.session.turn.owner)
    assert [each["probe"] for each in machine.status()["held"]] == ["superblock_reserve"]
    assert machine.finish()["names"]["big"] == "0x200000000000"


@pytest.mark.parametrize("way", ["detach", "kill", "SIGKILL", "close"])
def test_however_gdb_leaves_the_call_goes_on_without_its_breakpoints(routes, attach_gdb, way):
    machine = routes.create()
    gdb = attach_gdb(machine.session)
    gdb("set breakpoint always-inserted on")
    run_into_claim(machine, gdb)
    {"SIGKILL": gdb.kill, "close": gdb.attachment.close}.get(way, lambda: gdb(way))()
    eventually(lambda: machine.status()["gdb"] is None)
    assert last_call_ends(machine)["error"] is None
    machine.value(LARGE, core=1)
    assert machine.violations() == []
    gdb.attachment.close()
    assert not gdb.socket.exists()


def test_a_gdb_that_crashes_leaves_no_core_file_and_a_usable_machine(routes, attach_gdb, tmp_path):
    machine = routes.create()
    gdb = attach_gdb(machine.session)
    run_into_claim(machine, gdb)
    gdb(f"cd {tmp_path}")
    gdb.type("maintenance internal-error on purpose")
    assert gdb.process.wait(PATIENCE) == 1  # and not SIGABRT, by which it would dump core
    assert list(tmp_path.iterdir()) == []
    assert last_call_ends(machine)["error"] is None


def test_a_machine_has_one_gdb_at_a_time(routes, attach_gdb, monkeypatch):
    monkeypatch.setattr("pagewalk.debugger.attachment.LEAVING_SECONDS", 0)
    machine = routes.create(SMALL)
    first = attach_gdb(machine.session)
    with pytest.raises(BusyError, match="Another gdb, in a terminal, is attached"):
        attach_gdb(machine.session)
    assert "= 2" in first("print 1 + (int)($rsp != 0)")

    first("detach")
    machine.session.stop()  # as for idleness
    second = attach_gdb(machine.session)
    assert re.search("closed|reset|Broken pipe", first(f"target remote {first.socket}"))
    second("detach")
    first(f"target remote {first.socket}")
    assert machine.status()["activity"] == "halted"


@pytest.mark.parametrize("loss", ["deleted", "killed by signal 9"])
def test_gdb_hears_that_its_machine_has_gone(routes, attach_gdb, loss):
    machine = routes.create()
    gdb = attach_gdb(machine.session)
    gdb.type("continue")
    gdb.output(until="The machine is idle")
    if loss == "deleted":
        ok(machine.delete())
    else:
        os.kill(machine.status()["pid"], signal.SIGKILL)
    assert loss in gdb.output()
    assert gdb.attachment.ended.wait(PATIENCE)
    assert loss in gdb.attachment.farewell


def test_a_machine_can_be_deleted_while_gdb_holds_a_call(routes, attach_gdb):
    machine = routes.create()
    gdb = attach_gdb(machine.session)
    run_into_claim(machine, gdb)
    ok(machine.delete())
    assert gdb.attachment.ended.wait(PATIENCE)


def test_cores_that_run_freely_can_be_halted_and_stepped(routes, attach_gdb):
    machine = routes.create(cores=4)
    ok(machine.post("/workload", name="mixed", count=200))
    gdb = attach_gdb(machine.session)
    assert "gdb holds the machine" in refused(machine.post("/pause"), 409)
    gdb("break vms::munmap")
    for _ in range(5):
        assert "vms::munmap" in gdb("continue")
        gdb("next")
    assert machine.state()["entities"]["node"]
    gdb("detach")
    ok(machine.post("/pause"))
    assert machine.violations() == []


@pytest.mark.parametrize("seed", seeds(1, 12))
def test_halting_anywhere_changes_nothing(pool, attach_gdb, seed):
    """Even in the agent, between its test of the ring and its lengthening of a run."""
    config, chance = MachineConfig(cores=3, seed=seed), random.Random(seed)
    session = pool.create(config)
    gdb = attach_gdb(session)
    for place in (line_with("agent/ring.cc", "latest.count++"), "vms::RbTree::insert"):
        gdb(f"break {place}")

    def work(machine, turn):
        with turn:
            machine.submit(f"mmap(NULL, 4M, {RW}|MAP_POPULATE)")
            interleave(machine, seed, 25)

    done = in_background(work, session.machine, session.turn)
    for _ in range(8):
        assert "hit Breakpoint" in gdb("continue")
        gdb(f"stepi {chance.choice([0, 1, 5, 40])}")
        assert "in start_cpu" in gdb("backtrace -no-filters -frame-arguments none")
    gdb("detach")
    done.result(PATIENCE)
    with Machine(config) as undisturbed:
        work(undisturbed, nullcontext())
        assert in_single_changes(session.machine) == in_single_changes(undisturbed)
        assert list(session.machine.excerpt()) == list(undisturbed.excerpt())


def in_single_changes(machine):
    """A halt may cut a run of changes in two."""
    return [
        (
            *step[:-1],
            sorted(
                (f, key + n, old, new) for f, key, old, new, run in step.changes for n in range(run)
            ),
        )
        for step in steps_of(machine)
    ]
