"""Workloads that run freely, their summaries, and the pause into the detailed view."""

import json
import os
import signal

import pytest
from serving import PATIENCE, RW, eventually, ok, refused


def calls_made(live):
    return sum(
        int(core.get("calls", "0"), 16) for core in live["entities"].get("tally", {}).values()
    )


def vma_count(entities):
    return sum(node.get("kind") == "0x1" for node in entities["node"].values())


@pytest.mark.parametrize("design", ["superblocks", "global"])
def test_summaries_flow_until_the_pause_and_the_machine_goes_on(server, design):
    machine = server.create(cores=2, memory="32M", design=design)
    machine.value(f"a = mmap(NULL, 4K, {RW})")
    machine.value("store(a, 7)")
    before = machine.status()["steps"]
    assert ok(machine.post("/workload", name="mixed"))["activity"] == "free"
    with server.socket(f"{machine.path}/events") as events:
        counts = set()
        while len(counts) < 3:
            counts.add(calls_made(json.loads(events.recv(PATIENCE))["live"]))
    for reply in (
        machine.post("/calls", do="load(a)"),
        machine.post("/advance", detail="end"),
        machine.post("/workload"),
        machine.get("/state"),
        machine.get("/check"),
    ):
        assert "Pause it" in refused(reply, 409)

    paused = ok(machine.post("/pause"))
    assert (paused["activity"], paused["live"], paused["steps"]) == ("idle", None, before + 1)
    assert machine.steps(before)[0]["probe"] == "free_run"
    fresh, recorded = machine.state()["entities"], machine.state(step=before + 1)["entities"]
    assert [fresh[each] for each in ("node", "tree")] == [
        recorded[each] for each in ("node", "tree")
    ]
    assert (machine.violations(), machine.value("load(a)")) == ([], 7)

    assert machine.status()["replayable_until"] == before
    assert "ran freely" in refused(machine.post("/branch", step=before + 1), 400)
    for copy in (machine.branch(before), server.open("saved", machine.journal())):
        assert (copy.opened["steps"], copy.value("load(a)")) == (before, 7)


def test_a_workload_needs_idle_cores_and_free_locks_and_a_refusal_costs_nothing(machine):
    machine.hold("l = pt_high_mutex()")
    assert "Core 0 is in a call" in refused(machine.post("/workload"), 400)
    machine.finish()
    machine.value("write_lock(l)")
    assert "lock" in refused(machine.post("/workload"), 400)
    status = ok(machine.post("/pause"))
    assert (status["activity"], status["replayable_until"]) == ("idle", None)


def test_an_unwatched_workload_is_paused_and_its_machine_is_never_stopped(start_server):
    server = start_server("--idle-seconds", "0", "--max-machines", "2", "--set", "memory=32M")
    free = server.create(cores=1)
    pid = ok(free.post("/workload", name="pipeline"))["pid"]
    eventually(lambda: free.status()["activity"] == "idle")
    others = [server.create(cores=1) for _ in range(2)]
    eventually(lambda: not any(each.status()["pid"] for each in others))
    assert (free.status()["pid"], free.violations()) == (pid, [])


def test_a_qemu_killed_in_a_workload_can_be_rewound_to_its_start(server):
    machine = server.create(cores=1, memory="32M")
    machine.value("owner(0)")
    started = ok(machine.post("/workload", name="pipeline"))
    os.kill(started["pid"], signal.SIGKILL)
    eventually(lambda: machine.status()["failure"])
    status = machine.status()
    assert (status["activity"], status["live"]) == ("failed", None)
    assert machine.rewind().opened["steps"] == started["steps"]


@pytest.mark.parametrize("count", [1000, pytest.param(25_000, marks=pytest.mark.long)])
def test_the_step_that_leads_to_a_large_state_comes_without_its_changes(machine, count):
    ok(machine.post("/workload", name="fill", count=count))
    eventually(lambda: not machine.status()["live"]["running"])
    ok(machine.post("/pause"))
    machine.value(f"mmap(NULL, 4K, {RW})")
    first, *later = machine.steps()
    assert first["changes"] is None
    assert all(step["changes"] is not None for step in later)
    entities = machine.state(step=1)["entities"]
    assert vma_count(entities) >= 4 * count
    assert vma_count(machine.state(step=1 + len(later))["entities"]) == vma_count(entities) + 1
    node = next(iter(entities["node"]))
    assert ok(machine.get("/last_change", field_prefix="node", key=node, before=1)) == {"step": 1}
