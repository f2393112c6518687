"""What a user sees after damaging the real kernel with a `store` into one of its trees."""

import json
import re

import pytest
from serving import RW, ok, pagewalk, refused

from pagewalk.guest.assets import ASSETS
from pagewalk.trace.file import TraceFile

NODE_LEFT = 24  # the offset of a node's link to its left child
MAPS = [f"{name} = mmap(NULL, 4K, {RW})" for name in "abc"]
UNMAP = "munmap(c, 4K)"  # the lowest VMA, so the search follows the root's left link
CAUSE = "after this line, the kernel faulted on the address 0xdead00"


@pytest.fixture(scope="module")
def damage(server):
    """The store that plants a wild pointer. Every machine puts its nodes in the same place."""
    machine = server.create()
    for line in MAPS:
        machine.value(line)
    root = machine.state()["entities"]["tree"]["0x0"]["root"]
    machine.delete()
    return f"store({root} + {NODE_LEFT}, 0xdead0000)"


def scenario(*steps):
    return "steps:\n" + "".join(f"- {json.dumps(step)}\n" for step in (*MAPS, *steps))


def test_a_panic_loses_one_machine_and_keeps_its_past(server, machine, damage):
    other = server.create()
    for line in (*MAPS, damage):
        machine.value(line)
    assert "0xdead0000" in ok(machine.get("/check"))["violations"][0]
    before = machine.status()["steps"]

    message = refused(machine.post("/calls", do=UNMAP), 409)
    status = machine.status()
    failure = status["failure"]
    assert (status["activity"], status["pid"], failure["kind"]) == ("failed", None, "panic")
    assert f"{failure['file']}:{failure['line']}: {CAUSE}" in message
    source = server.http.get(f"/api/source/{failure['file']}").text.splitlines()
    assert "Probe::tree_visit" in source[failure["line"] - 1]

    assert refused(machine.get("/state"), 409) == message
    assert machine.steps(before)[-1]["args"][0] == "0xdead0000"
    assert machine.state(step=status["steps"])["step"] == status["steps"]
    assert other.value("owner(0)") == 64


@pytest.mark.parametrize("stepped", [False, True], ids=["run to the end", "stepped"])
def test_the_line_of_a_scenario_that_panics_has_failed(server, damage, stepped):
    machine = server.open("wild.yaml", scenario(damage, UNMAP))
    while stepped and machine.post("/advance", detail="call").status_code == 200:
        assert not machine.status()["program"]["finished"]
    status = machine.status() if stepped else machine.finish()
    last = machine.lines()[-1]
    assert (status["program"]["failed"], last["passed"], last["call"]) == (1, False, 4)
    assert last["problem"] == status["failure"]["message"]


def test_run_stops_with_status_1_at_the_line_that_breaks_an_invariant(tmp_path, damage):
    file = tmp_path / "wild.yaml"
    file.write_text(scenario(damage, UNMAP))
    done = pagewalk("run", file)
    assert (done.returncode, done.stderr) == (1, "")
    assert re.search("line 5: .* invariant was broken: tree 0: node 0xdead0000", done.stdout)


def test_run_gives_status_3_and_both_lines_of_a_panic(tmp_path, damage):
    file, trace = tmp_path / "wild.yaml", tmp_path / "trace"
    # This far into a scenario, no check of the invariants comes between two steps.
    file.write_text(scenario({"repeat": 300, "do": "owner(a)"}, damage, UNMAP))
    done = pagewalk("run", file, "--json", "--trace", trace)
    assert (done.returncode, done.stderr.count("\n")) == (3, 1)
    place = re.search(rf"wild\.yaml, line 7: .* at (\S+):(\d+): {CAUSE}", done.stderr)
    source = (ASSETS / "source" / place[1]).read_text().splitlines()
    assert "Probe::tree_visit" in source[int(place[2]) - 1]
    assert json.loads(done.stdout)["scenarios"][0]["error"] in done.stderr
    assert list(TraceFile(trace).steps())[-1]["args"][0] == "0xdead0000"
