"""Opening scenarios and strace logs, and the jobs that run them."""

import http.client
import json

import pytest
from serving import PATIENCE, RW, eventually, mmap_log, ok, pagewalk, refused

from pagewalk.scenario import list_examples
from pagewalk.wire.schema import BUGS

SCENARIO = f"""\
title: <b>Two cores</b>
machine: {{cores: 2}}
steps:
  - do: size = 8K
  - do: a = mmap(NULL, size, {RW})
  - together:
      - {{core: 0, do: "store(a, 1)"}}
      - {{core: 1, do: "store(a + 4K, 2)"}}
  - {{do: "load(a + 4K)", expect: 3}}
  - {{do: "a = mremap(a, 8K, 4K, 0)", expect: a}}
  - {{do: "size = size + 1", expect: size}}
"""


def test_a_scenario_waits_to_be_stepped_and_starts_a_group_together(server):
    machine = server.open("two.yaml", SCENARIO)
    opened = machine.opened
    assert (opened["steps"], opened["config"]["cores"]) == (0, 2)
    program = opened["program"]
    assert (program["title"], program["lines"], program["next"]) == ("<b>Two cores</b>", 7, 0)

    status = machine.advance(detail="call")
    assert (status["program"]["next"], set(status["names"])) == (2, {"size", "a"})
    status = machine.advance(detail="atomic")
    assert [held["core"] for held in status["held"]] == [0, 1]
    assert [line["passed"] for line in machine.lines()] == [True] * 2 + [None] * 5

    program = machine.finish()["program"]
    assert (program["next"], program["failed"], program["finished"]) == (7, 2, True)
    lines = machine.lines()
    assert [line["call"] for line in lines] == [None, 0, 1, 2, 3, 4, None]
    assert [line["passed"] for line in lines] == [True] * 4 + [False, True, False]
    assert (lines[4]["line"], lines[4]["problem"]) == (9, "expected 3, got 2")


def test_stepping_a_scenario_gives_the_trace_of_running_it(server):
    stepped, run = server.open("a.yaml", SCENARIO), server.open("b.yaml", SCENARIO)
    while not stepped.advance(detail="step")["program"]["finished"]:
        pass
    run.finish()
    assert stepped.steps() == run.steps()


def test_a_line_that_uses_the_name_of_a_failed_call_fails_alone(server):
    steps = [f"a = mmap(NULL, 0, {RW})", "load(a)", "owner(0)"]
    text = json.dumps({"title": "t", "steps": [{"do": line} for line in steps]})
    machine = server.open("t.json", text)
    machine.finish()
    first, second, third = machine.lines()
    assert "EINVAL" in first["problem"]
    assert "`a`" in second["problem"]
    assert third["passed"]


def example_case(example):
    """The tests of `pagewalk run` have the examples too, so one of each sort is quick here."""
    is_long = example.name not in ("first-mapping", "lost-swap", "own-heap", "btree", "ls")
    return pytest.param(example, id=example.name, marks=[pytest.mark.long] if is_long else [])


FAILING_ON_PURPOSE = ["deadlock", *BUGS]
DOING_DAMAGE = [name for name in FAILING_ON_PURPOSE if name != "no-reader-invalidation"]


@pytest.mark.parametrize("name", DOING_DAMAGE)
def test_an_example_that_fails_on_purpose_can_be_rewound_and_fails_again(server, name):
    machine = server.example(name)
    status = machine.finish()
    assert status["program"]["failed"] or "cannot go on" in status["notice"]
    assert status["held"] or machine.violations()
    branch = machine.rewind()
    assert (branch.opened["program"]["failed"], branch.violations()) == (0, [])
    assert branch.finish()["program"] == status["program"]
    assert branch.steps() == machine.steps()
    for each in (machine, branch):
        each.delete()


@pytest.mark.parametrize(
    "example",
    [example_case(each) for each in list_examples() if each.name not in FAILING_ON_PURPOSE],
)
def test_an_example_runs_as_it_does_on_the_command_line(server, example):
    assert example.name in [each["name"] for each in ok(server.http.get("/api/examples"))]
    machine = server.example(example.name)
    status = machine.finish() if example.kind == "scenario" else machine.wait()
    program = status["program"]
    assert (program["finished"], program["failed"], status["notice"]) == (True, 0, None)
    assert ok(machine.get("/check")) == {"violations": []}
    if example.kind == "log":
        printed = json.loads(pagewalk("replay", str(example.path), "--json").stdout)
        for key in ("calls", "replayed", "skipped", "mismatched", "mapped_bytes"):
            assert program["summary"][key] == printed[key]
    machine.delete()


def test_a_log_takes_cores_and_touch(server):
    log = f"mmap(NULL, 8192, {RW}, -1, 0) = 0x7f0000000000\n"
    machine = server.open("one.strace", log, cores=3, touch=True)
    status = machine.wait()
    assert (status["config"]["cores"], status["program"]["summary"]["mapped_bytes"]) == (3, 8192)
    assert machine.value(f"virt_to_phys({machine.calls()[0]['value']} + 4K)") != 0


def test_a_long_job_can_be_read_cancelled_resumed_and_deleted(server):
    log = mmap_log(1_000_000)
    machine = server.open("long.strace", log)
    with server.socket(f"{machine.path}/events") as events:
        job = eventually(lambda: (j := json.loads(events.recv(PATIENCE))["job"])["done"] and j)
    assert (job["label"], job["total"]) == ("Replaying long.strace", len(log))
    assert ok(machine.get("/steps", count=1))["steps"][0]["probe"] == "call_begin"
    assert machine.state()["step"] > 0
    assert "Replaying long.strace" in refused(machine.post("/calls", do="owner(0)"), 409)

    paused = ok(machine.post("/cancel"))
    assert (paused["activity"], paused["program"]["finished"]) == ("idle", False)
    assert paused["notice"].startswith("Cancelled")
    assert paused["program"]["summary"]["replayed"] == paused["calls"]
    assert machine.value("owner(0)") == 64

    assert machine.advance(detail="end")["activity"] == "working"
    eventually(lambda: machine.status()["program"]["summary"]["replayed"] > paused["calls"])
    ok(machine.delete())


@pytest.mark.parametrize(
    ("name", "data", "words", "line"),
    [
        ("empty.yaml", b"", "is empty", None),
        ("ls", b"\x7fELF\x02\x01\x01" + bytes(range(256)) * 40, "not an strace log", None),
        ("notes.txt", b"Dear diary,\n" * 10, "strace", None),
        ("typo.yaml", b"title: t\nstep:\n  - do: owner(0)\n", "`steps`", 2),
        (
            "call.yaml",
            b"title: t\nsteps:\n  - do: owner(0)\n  - do: lod(0)\n",
            "Did you mean load",
            4,
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_its_cause_and_leaves_no_machine(server, name, data, words, line):
    before = [each["id"] for each in ok(server.http.get("/api/machines"))]
    reply = server.upload(name, data)
    message = refused(reply, 400)
    assert name in message
    assert words in message
    assert reply.json()["line"] == line
    assert [each["id"] for each in ok(server.http.get("/api/machines"))] == before


def test_a_form_is_not_mistaken_for_its_file(server):
    reply = server.http.post("/api/open", files={"file": ("two.yaml", SCENARIO)})
    assert "--data-binary" in refused(reply, 400)


def test_a_scenario_of_unannounced_size_is_refused_at_its_limit(server):
    pieces = [SCENARIO.encode(), *[b"#" * 2**20] * 16]
    assert "16 MiB" in refused(server.upload("big.yaml", iter(pieces)), 413)


def test_a_log_past_its_limit_is_refused_before_it_is_sent(server):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)
    headers = server.authorization | {"Content-Length": str(2**30 + 1)}
    connection.request("POST", "/api/open?name=huge.strace", headers=headers)
    reply = connection.getresponse()
    assert reply.status == 413
    assert "1 GiB" in json.load(reply)["message"]
    connection.close()


@pytest.mark.long
def test_past_five_million_steps_the_oldest_go_and_the_machine_runs_on(server):
    machine = server.create()
    machine.value(f"a = mmap(NULL, 512K, {RW})")
    while machine.status()["first_step"] == 0:
        machine.value("touch(a, 512K)")
        machine.value("madvise(a, 512K, MADV_DONTNEED)")
    status = machine.status()
    assert 4_800_000 < status["steps"] - status["first_step"] <= 5_000_000 < status["steps"]
    assert ok(machine.get("/steps", start=0, count=1))["start"] == status["first_step"]
    assert ok(machine.get("/calls", start=0, count=1))["start"] == status["first_call"] > 0
    assert "5,000,000" in refused(machine.get("/state", step=0), 400)
    assert machine.state(step=status["first_step"])["step"] == status["first_step"]
    assert machine.value("load(a)") == 0
