"""Calls, stepping and the recorded past, over HTTP on the real kernel."""

import json
import random

import jsonschema
import pytest
from serving import PATIENCE, RW, ok, refused
from websockets.exceptions import ConnectionClosed

from pagewalk.wire.schema import FIELDS, STOPS


def set_by_the_kernel(state):
    """A state as a flat table, without the fields that are only observed."""
    return {
        (f"{entity}.{field}", int(key, 16)): int(value, 16)
        for entity, rows in state["entities"].items()
        for key, fields in rows.items()
        for field, value in fields.items()
        if not FIELDS[f"{entity}.{field}"].observed
    }


def test_a_mapping_is_shared_between_cores_and_ends_with_munmap(machine):
    address = machine.value(f"a = mmap(NULL, 16K, {RW})")
    machine.value("store(a + 4K, 7)", core=1)
    assert machine.value("load(a + 4K)", core=2) == 7
    assert machine.value("munmap(a, 16K);") == 0
    assert ok(machine.post("/calls", do="load(a + 4K)", core=2)) == {
        "value": None,
        "error": "SIGSEGV",
        "reason": None,
        "call": 4,
    }
    status = machine.status()
    assert (status["activity"], status["calls"]) == ("idle", 5)
    assert status["names"] == {"a": hex(address)}
    assert ok(machine.get("/check")) == {"violations": []}


def test_an_expression_is_no_call_and_a_failed_call_keeps_its_name(machine):
    assert ok(machine.post("/calls", do="n = 4K - 1")) == {
        "value": "0xfff",
        "error": None,
        "reason": None,
        "call": None,
    }
    assert ok(machine.post("/calls", do=f"n = mmap(NULL, 0, {RW})"))["error"] == "EINVAL"
    assert machine.value("n") == 4095
    assert machine.value("-1") == 2**64 - 1


def test_calls_say_where_their_steps_and_shootdowns_lie(machine):
    machine.value(f"a = mmap(NULL, 8K, {RW})")
    machine.value("store(a, 1)", core=1)
    machine.value("munmap(a, 8K)", core=2)
    steps, calls = machine.steps(), machine.calls()
    assert len(steps) == machine.status()["steps"] == calls[-1]["end"]
    assert [(call["core"], call["function"], call["name"]) for call in calls] == [
        (0, "mmap", "a"),
        (1, "store", None),
        (2, "munmap", None),
    ]
    for call in calls:
        own = steps[call["begin"] : call["end"]]
        assert (own[0]["probe"], own[-1]["probe"]) == ("call_begin", "call_end")
        assert {step["call"] for step in own} == {call["id"]}
    assert sorted(core for core, _ in calls[2]["interrupts"]) == [0, 1, 3]
    for core, position in calls[2]["interrupts"]:
        assert (steps[position]["probe"], steps[position]["core"]) == ("tlb_answer", core)


def test_every_step_names_the_line_of_source_that_holds_its_probe(server, machine):
    machine.value(f"a = mmap(NULL, 8K, {RW})")
    machine.value("store(a, 1)")
    machine.value("munmap(a, 4K)")
    for probe, file, line in {(s["probe"], s["file"], s["line"]) for s in machine.steps()}:
        source = server.http.get(f"/api/source/{file}")
        assert source.headers["content-type"].startswith("text/plain")
        marker = "wait_until(" if probe.startswith("wait_") else "probe("
        assert marker in source.text.splitlines()[line - 1], (probe, file, line)


@pytest.mark.parametrize("detail", STOPS)
def test_stepping_holds_the_kernel_before_each_probe_of_a_detail(machine, detail):
    machine.value(f"a = mmap(NULL, 8K, {RW})")
    assert machine.hold("store(a, 7)", core=1) == {"pending": 1, "waits_for": None}
    status = machine.status()
    begin, holds = status["steps"], []
    while status["activity"] == "held":
        holds.append((status["steps"], status["held"][0]["probe"]))
        status = machine.advance(detail=detail)
    passed = enumerate((step["probe"] for step in machine.steps(begin)), begin)
    assert holds == [(position, probe) for position, probe in passed if probe in STOPS[detail]]
    assert machine.value("load(a)") == 7


def test_a_held_call_binds_its_name_only_when_it_ends(machine):
    machine.hold(f"a = mmap(NULL, 8K, {RW})")
    status = machine.advance(probe="vma_insert")
    assert status["held"] == [
        {"core": 0, "call": 0, "probe": "vma_insert", "waits_for": None, "owed": []}
    ]
    assert (status["names"], machine.calls()[0]["end"]) == ({}, None)
    assert ok(machine.post("/calls", do="owner(0)"))["error"] == "EBUSY"
    assert "Core 0 is in a call" in refused(machine.get("/check"), 409)
    assert machine.finish()["names"] == {"a": machine.calls()[0]["value"]}


def test_a_call_blocks_on_the_lock_of_a_held_core(machine):
    machine.value(f"a = mmap(NULL, 8K, {RW})")
    machine.hold("munmap(a, 4K)")
    machine.advance(probe="vma_erase")

    blocked = machine.post("/calls", do="store(a + 4K, 7)", core=1)
    assert blocked.status_code == 202
    wait = blocked.json()["waits_for"]
    assert (blocked.json()["pending"], wait["kind"], wait["cores"]) == (2, "lock", [0])
    assert ok(machine.post("/calls", do="load(a)", core=1))["error"] == "EBUSY"
    assert machine.value("owner(a)", core=2) == 0
    assert machine.status()["held"][0]["probe"] == "vma_erase"

    stuck = machine.finish(core=1)
    assert stuck["notice"] == f"Core 1 cannot go on: it waits for {wait['text']}."
    done = machine.finish()
    assert (done["activity"], done["notice"]) == ("idle", None)
    assert machine.value("load(a + 4K)", core=1) == 7


@pytest.mark.parametrize("seed", range(2))
def test_the_recorded_state_equals_the_snapshot_taken_then(machine, seed):
    chance = random.Random(seed)
    machine.value(f"a = mmap(NULL, 1M, {RW})")
    snapshots = []
    for _ in range(60):
        start, size = f"a + {chance.randrange(200)} * 4K", f"{chance.randrange(1, 50)} * 4K"
        line = chance.choice(
            [
                f"mmap({start}, {size}, {RW}|MAP_FIXED|MAP_POPULATE)",
                f"munmap({start}, {size})",
                f"mprotect({start}, {size}, PROT_READ)",
                f"touch({start}, {size})",
            ]
        )
        machine.post("/calls", do=line, core=chance.randrange(4), hold=True)
        for _ in range(chance.randrange(4)):
            machine.advance(detail=chance.choice(list(STOPS)))
        snapshots.append(machine.state())
    machine.finish()
    snapshots.append(machine.state())

    for snapshot in snapshots:
        recorded = machine.state(step=snapshot["step"])
        assert set_by_the_kernel(recorded) == set_by_the_kernel(snapshot)

    table = set_by_the_kernel(snapshots[-1])
    for step in reversed(machine.steps()):
        for field, key, old, _, run in reversed(step["changes"]):
            table |= {(field, int(key, 16) + each): int(old, 16) for each in range(run)}
    undone = {
        (field, key): value
        for (field, key), value in table.items()
        if value != FIELDS[field].default and not FIELDS[field].observed
    }
    assert undone == set_by_the_kernel(machine.state(step=0))


def test_windows_end_where_the_trace_does(machine):
    machine.value(f"mmap(NULL, 8K, {RW})")
    steps = machine.steps()
    assert ok(machine.get("/steps", start=2, count=3)) == {"start": 2, "steps": steps[2:5]}
    assert ok(machine.get("/steps", start=1, count=10**9))["steps"] == steps[1:]
    assert ok(machine.get("/steps", start=10**9))["steps"] == []
    assert ok(machine.get("/calls", start=1))["calls"] == []
    assert f"latest is {len(steps)}" in refused(machine.get("/state", step=len(steps) + 1), 400)


@pytest.mark.parametrize("route", ["", "/state", "/steps", "/calls"])
def test_replies_match_their_openapi_schemas(server, machine, route):
    machine.value(f"a = mmap(NULL, 8K, {RW}|MAP_POPULATE)")
    machine.value("munmap(a, 4K)")
    machine.hold("load(a)")
    api = ok(server.http.get("/openapi.json"))
    reply = api["paths"]["/api/machines/{id}" + route]["get"]["responses"]["200"]
    schema = reply["content"]["application/json"]["schema"]
    assert "$ref" in schema
    jsonschema.validate(ok(machine.get(route)), schema | {"components": api["components"]})


def test_the_socket_follows_the_machine_until_it_is_deleted(server, machine):
    with server.socket(f"{machine.path}/events") as events:
        first = json.loads(events.recv(PATIENCE))
        assert first == machine.status()
        machine.hold("owner(0)")
        second = json.loads(events.recv(PATIENCE))
        assert second["activity"] == "held"
        assert second["revision"] > first["revision"]
        machine.delete()
        with pytest.raises(ConnectionClosed, match="4404"):
            events.recv(PATIENCE)
    with (
        server.socket(f"{machine.path}/events") as events,
        pytest.raises(ConnectionClosed, match="4404"),
    ):
        events.recv(PATIENCE)
    assert "no such machine" in refused(machine.get(), 404)


@pytest.mark.parametrize(
    ("route", "body", "status", "words"),
    [
        ("/calls", '{"do": "mmpa(0)"}', 400, "Did you mean mmap"),
        ("/calls", '{"do": "load(0)", "core": 4}', 400, "from 0 to 3"),
        ("/calls", '{"do": "load(0)", "core": -1}', 400, "no core -1"),
        ("/calls", '{"do": "load(0)", "core": "one"}', 400, "`core` cannot be `one`"),
        ("/calls", '{"do": "load(0)", "cores": 1}', 400, "Did you mean `core`?"),
        ("/calls", '{"do": "load(\\ud800)"}', 400, "ud800"),
        ("/calls", "{}", 400, "`do` is missing"),
        ("/calls", "[]", 400, "JSON object"),
        ("/calls", "", 400, "JSON object"),
        ("/calls", "{do: 1}", 400, "not valid JSON"),
        ("/calls", b"\xff\xfe\xfd", 400, "not valid JSON"),
        ("/calls", "[" * 50_000, 400, "not valid JSON"),
        ("/calls", json.dumps({"do": "1+" * 3000 + "1"}), 400, "4 KiB"),
        ("/calls", json.dumps({"do": "(" * 65 + "1" + ")" * 65}), 400, "64"),
        ("/calls", json.dumps({"do": "1" * 100_000}), 413, "4 KiB"),
        ("/advance", "{}", 400, "either `detail` or `probe`"),
        ("/advance", '{"detail": "fase"}', 400, "'phase'"),
        ("/advance", '{"probe": "vma_insrt"}', 400, "Did you mean `vma_insert`?"),
        ("/advance", '{"detail": "end", "core": 9}', 400, "no core 9"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_its_cause_and_changes_nothing(machine, route, body, status, words):
    assert words in refused(machine.http.post(machine.path + route, content=body), status)
    assert (machine.status()["calls"], machine.status()["activity"]) == (0, "idle")


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"cores": 0}, "1 to 64"),
        ({"cores": 65}, "1 to 64"),
        ({"memory": "31M"}, "32M to 64G"),
        ({"memory": "65G"}, "32M to 64G"),
        ({"memory": "plenty"}, "32M to 64G"),
        ({"core": 2}, "`cores`"),
        ({"design": "other"}, "superblocks"),
    ],
)
def test_a_machine_past_a_limit_is_refused_by_name(server, config, words):
    assert words in refused(server.http.post("/api/machines", json=config), 400)


@pytest.mark.parametrize(("cores", "memory", "size"), [(1, "32M", 2**25), (64, "64G", 2**36)])
def test_machines_at_the_limits_work(server, cores, memory, size):
    machine = server.create(cores=cores, memory=memory)
    machine.value(f"a = mmap(NULL, 4K, {RW}|MAP_POPULATE)", core=cores - 1)
    machine.value("munmap(a, 4K)")
    assert machine.value("stat_total_phys_mem()") == size
    assert len(machine.calls()[1]["interrupts"]) == cores - 1
    machine.delete()


def test_a_body_is_json_whatever_curl_calls_it(machine):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    reply = machine.http.post(f"{machine.path}/calls", content='{"do": "6 * 7"}', headers=form)
    assert ok(reply)["value"] == hex(42)
