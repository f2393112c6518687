"""The machine keys, the measures and the churn, as a client of the server meets them."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from serving import RW, eventually, ok, refused

from pagewalk.wire.generated import MEASURES

CHURN = {
    "count": 4e2,
    "sizes": {"kind": "pareto", "low": "4K", "high": "1M"},
    "lifetimes": {"kind": "uniform", "low": 1, "high": 30},
    "touch": 0.1,
}


def header_of(journal):
    return json.loads(journal.splitlines()[0])["machine"]


def test_the_keys_reach_the_kernel_its_journal_and_its_twin(server):
    machine = server.create(fit="Best", superblock_size="4 MiB")
    address = machine.value(f"a = mmap(NULL, 4K, {RW})")
    machine.value("store(a, 1)")
    geometry = machine.state()["entities"]["geometry"]["0x0"]
    assert (geometry["fit"], geometry["superblock_size"]) == ("0x1", "0x400000")
    assert header_of(machine.journal()).items() >= {("fit", "best"), ("superblock_size", "4M")}

    measures = ok(machine.get("/measure"))
    assert (list(measures), measures["calls"], measures["faults"]) == (list(MEASURES), 2, 1)
    reopened = server.open("saved.journal", machine.journal())
    branch = machine.branch(machine.status()["steps"])
    assert ok(reopened.get("/measure")) == ok(branch.get("/measure")) == measures

    twin = machine.twin(fit="first", superblock_size="1G")
    assert twin.value("a") == address + 2**30 - 2**22
    assert header_of(twin.journal()).keys().isdisjoint({"fit", "superblock_size"})
    for each in (machine, reopened, branch, twin):
        each.delete()


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({"fit": "worst"}, "first"),
        *(({"superblock_size": size}, "power of two") for size in ("1M", "3M", "512G", 0, "big")),
    ],
)
def test_a_bad_key_is_explained(server, keys, advice):
    assert advice in refused(server.http.post("/api/machines", json=keys), 400)


def test_a_stopped_machine_wakes_with_the_same_measures(start_server):
    server = start_server("--max-machines", "1")
    machine = server.create(fit="next")
    machine.value(f"mmap(NULL, 64K, {RW}|MAP_POPULATE)")
    measures = ok(machine.get("/measure"))
    server.create()
    assert machine.status()["pid"] is None
    assert ok(machine.get("/measure")) == measures


def test_both_wait_for_a_machine_at_rest(machine):
    machine.hold(f"mmap(NULL, 4K, {RW})")
    assert "Core 0 is in a call" in refused(machine.get("/measure"), 409)
    assert "Core 0 is in a call" in refused(machine.post("/churn", **CHURN), 400)
    assert machine.finish()["replayable_until"] is None
    ok(machine.post("/workload", name="bulk-mmap"))
    assert "Pause it first" in refused(machine.get("/measure"), 409)
    assert "Pause it first" in refused(machine.post("/churn", **CHURN), 409)


def test_a_churn_is_one_step_after_which_the_machine_takes_calls(machine):
    status = ok(machine.post("/churn", **CHURN))
    assert (status["activity"], status["steps"], status["notice"]) == ("idle", 1, None)
    measures = ok(machine.get("/measure"))
    assert measures["vmas"] == measures["churn_alive"] > 0
    assert [int(step["args"][0], 16) for step in machine.steps()] == [measures["calls"]]
    assert machine.state(step=1)["entities"]["node"] == machine.state()["entities"]["node"]
    machine.value(f"mmap(NULL, 4K, {RW})")
    assert machine.violations() == []


def test_a_long_churn_is_a_job_that_can_be_cancelled(machine):
    with ThreadPoolExecutor() as threads:
        reply = threads.submit(machine.post, "/churn", **CHURN | {"count": 10**9})
        eventually(lambda: (machine.status()["job"] or {}).get("done"))
        assert "busy" in refused(machine.post("/calls", do="owner(0)"), 409)
        status = ok(machine.post("/cancel"))
        ok(reply.result())
    assert (status["activity"], status["steps"]) == ("idle", 1)
    assert status["notice"].startswith("Cancelled after")
    assert ok(machine.post("/churn", **CHURN))["notice"] is None
    assert machine.violations() == []


def test_a_bad_churn_changes_nothing(machine):
    for keys, cause in [
        ({"cores": 5}, "this machine has 4"),
        ({"touch": 50}, "from 0 to 1"),
        ({"call": "brk"}, "`call`"),
        ({"lifetime": 5}, "Unknown key `lifetime`"),
        ({"lifetimes": {"kind": "exponential", "mean": 0}}, "In `lifetimes`"),
    ]:
        assert cause in refused(machine.post("/churn", **CHURN | keys), 400)
    status = machine.status()
    assert (status["steps"], status["replayable_until"]) == (0, None)
