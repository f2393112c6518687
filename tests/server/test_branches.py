"""Branches, twins and comparisons, over HTTP."""

import pytest
from serving import RW, Remote, mmap_log, ok, refused

RACE = f"""
title: A load races an munmap
machine: {{cores: 2, memory: 32M}}
steps:
  - a = mmap(NULL, 8K, {RW})
  - n = 3 + 4
  - store(a, n)
  - together:
      - {{core: 0, do: "munmap(a + 4K, 4K)"}}
      - {{core: 1, do: "b = mmap(NULL, 4K, {RW})"}}
      - {{core: 1, do: "store(b, 8)"}}
  - {{do: load(a), expect: 7}}
  - {{do: load(b), expect: 9}}
"""


def test_both_branches_live_on_and_can_be_compared(machine):
    machine.value(f"a = mmap(NULL, 8K, {RW})")
    machine.value("n = 5")
    fork = machine.status()["steps"]
    machine.value("store(a, 1)")
    machine.value("munmap(a + 4K, 4K)")

    branch = machine.branch(fork)
    assert branch.opened["parent"] == {"id": machine.opened["id"], "step": fork}
    assert (branch.opened["activity"], branch.opened["calls"]) == ("idle", 1)
    assert branch.opened["names"] == machine.status()["names"]
    same = branch.compare(machine, with_step=fork)
    assert (same["common_steps"], same["difference_count"]) == (fork, 0)
    assert same["tallies"] == [branch.opened["tally"]] * 2

    branch.value("store(a, 2)")
    assert (machine.value("load(a)"), branch.value("load(a)")) == (1, 2)
    compared = machine.compare(branch)
    assert compared["tallies"] == [machine.status()["tally"], branch.status()["tally"]]
    assert [tally["shootdowns"] for tally in compared["tallies"]] == [0, 0]
    values = {
        row["text"]: [each and each["value"] for each in row["results"]]
        for row in compared["calls"]
        if not row["same"]
    }
    assert values == {
        "store(a, 1)": ["0x0", None],
        "munmap(a + 4K, 4K)": ["0x0", None],
        "load(a)": ["0x1", "0x2"],
        "store(a, 2)": [None, "0x0"],
    }
    differences = [(field, ours, theirs) for field, _, ours, theirs in compared["differences"]]
    assert {("node.size", "0x1000", "0x2000"), ("word.value", "0x1", "0x2")} <= set(differences)
    common, ours, theirs = compared["common_steps"], machine.steps(), branch.steps()
    assert (ours[:common] == theirs[:common], ours[common] == theirs[common]) == (True, False)


def test_a_race_can_be_decided_the_other_way(machine):
    machine.value(f"a = mmap(NULL, 4K, {RW})")
    start = machine.status()["steps"]
    machine.hold("munmap(a, 4K)")
    machine.hold("store(a, 7)", core=1)
    machine.finish(core=0)
    machine.finish(core=1)
    branch = machine.branch(start)
    assert [each["probe"] for each in branch.opened["held"]] == ["call_begin"] * 2
    branch.finish(core=1)
    branch.finish(core=0)
    assert [each.calls()[2]["error"] for each in (machine, branch)] == ["SIGSEGV", None]


def test_a_lone_call_that_had_not_begun_leaves_its_core_free(machine):
    machine.hold("owner(0)")
    assert machine.branch(0).opened["held"] == machine.status()["held"]
    machine.finish()
    assert machine.branch(0).opened["activity"] == "idle"


def test_a_scenario_goes_on_from_anywhere_in_a_branch_and_in_a_reopened_journal(server):
    machine = server.open("race.yaml", RACE)
    end = machine.finish()["steps"]
    verdicts = [(line["call"], line["passed"], line["problem"]) for line in machine.lines()]
    assert [passed for _, passed, _ in verdicts] == [True] * 7 + [False]
    calls = machine.calls()
    for step in (0, calls[1]["begin"], calls[3]["begin"] + 3, calls[3]["end"], end):
        for copy in (machine.branch(step), server.open("saved", machine.journal(step=step))):
            assert copy.steps() == machine.steps()[:step]
            status = copy.finish()
            assert (status["program"]["failed"], status["program"]["finished"]) == (1, True)
            assert [(e["call"], e["passed"], e["problem"]) for e in copy.lines()] == verdicts
            copy.delete()


@pytest.mark.long
def test_a_long_replay_is_a_job_that_outlives_the_original(server):
    machine = server.open("long.strace", mmap_log(2400))
    end = machine.wait()["steps"]
    state = machine.state(step=end - 7)
    branch = ok(machine.post("/branch", step=end - 7))
    ok(machine.delete())
    assert (branch["activity"], branch["job"]["total"]) == ("working", end - 7)
    branch = Remote(server, branch)
    assert (branch.wait()["notice"], branch.state(step=end - 7)) == (None, state)


def test_a_twin_runs_the_same_scenario_or_log_on_the_other_design(server):
    for name, data in (("race.yaml", RACE), ("short.strace", mmap_log(6))):
        machine = server.open(name, data)
        machine.wait()
        machine.finish()
        twin = machine.twin(design="global")
        status = twin.status()
        assert (status["twin"], status["config"]["design"]) == (machine.opened["id"], "global")
        assert status["program"]["finished"]
        assert [each["passed"] for each in twin.lines()] == [e["passed"] for e in machine.lines()]
        compared = machine.compare(twin)
        assert compared["common_steps"] is None
        assert len(compared["calls"]) == status["calls"]
        assert all(all(row["results"]) for row in compared["calls"])


def test_a_twin_types_the_console_s_lines_again_and_overlaps_them(machine):
    machine.value("size = 8K")
    for core, name in enumerate("ab"):
        machine.hold(f"{name} = mmap(NULL, size, {RW}|MAP_POPULATE)", core=core)
    machine.finish()
    machine.value("store(b, 7)")
    machine.value("load(b)", core=2)
    twin = machine.twin(design="global")
    ours, theirs = machine.status(), twin.status()
    assert theirs["names"].keys() == ours["names"].keys()
    assert theirs["names"] != ours["names"]
    assert (twin.calls()[-1]["value"], theirs["notice"]) == ("0x7", None)
    assert ours["tally"]["lock_waits"] == 0 < theirs["tally"]["lock_waits"]
    assert machine.twin(bugs=[]).steps() == machine.steps()


def test_design_and_bugs_replace_those_of_a_scenario(server):
    text = "machine: {bugs: [no-shootdown], cores: 1, memory: 32M}\nsteps: [owner(0)]"
    for options, design, bugs in [
        ({}, "superblocks", ["no-shootdown"]),
        ({"bugs": "", "design": "global"}, "global", []),
        ({"bugs": "no-rollback,no-shootdown"}, "superblocks", ["no-rollback", "no-shootdown"]),
    ]:
        config = server.open("bug.yaml", text, **options).branch(0).opened["config"]
        assert (config["design"], config["bugs"]) == (design, bugs)
    assert "bug.yaml" not in refused(server.upload("bug.yaml", text, design="flat"), 400)


def test_the_last_change_of_an_entity_is_found(machine):
    machine.value(f"a = mmap(NULL, 3G, {RW})")  # its superblocks may change as one run
    machine.value("store(a, 7)")
    steps = machine.steps()
    for prefix in ("node", "superblock.owner", "pte"):
        positions = {}
        for position, step in enumerate(steps, 1):
            for field, key, _, _, run in step["changes"]:
                if f"{field}.".startswith(f"{prefix}."):
                    positions.setdefault(int(key, 16) + run - 1, []).append(position)
        key, expected = max(positions.items())
        found, before = [], len(steps)
        while step := ok(
            machine.get("/last_change", field_prefix=prefix, key=hex(key), before=before)
        )["step"]:
            found.insert(0, step)
            before = step - 1
        assert found == sorted(set(expected))


@pytest.mark.parametrize(
    ("method", "route", "keys", "status", "words"),
    [
        ("post", "/branch", {"step": 1}, 400, "not happened yet"),
        ("post", "/branch", {"step": -1}, 400, "`step`"),
        ("post", "/branch", {}, 400, "`step` is missing"),
        ("post", "/twin", {"design": "globl"}, 400, "global"),
        ("post", "/twin", {"desing": "global"}, 400, "Did you mean `design`"),
        ("post", "/workload", {"name": "fil"}, 400, "Did you mean `fill`"),
        ("get", "/compare", {"with": "nobody"}, 404, "no such machine"),
        ("get", "/journal", {"step": 1}, 400, "not happened yet"),
        ("get", "/last_change", {"field_prefix": "nod", "key": "0x0"}, 400, "Did you mean `node`"),
    ],
)
def test_a_bad_request_is_explained(server, machine, method, route, keys, status, words):
    before = len(ok(server.http.get("/api/machines")))
    assert words in refused(getattr(machine, method)(route, **keys), status)
    assert len(ok(server.http.get("/api/machines"))) == before


def test_a_twin_says_what_it_leaves_out(server):
    machine = server.example("first-mapping")
    assert machine.twin(design="global").status()["notice"] is None
    machine.value("malloc(8)")
    assert "without the calls from the console" in machine.twin(design="global").status()["notice"]
