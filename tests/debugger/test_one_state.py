"""While gdb holds a machine, the routes show what gdb sees."""

from in_process import CLAIM, LARGE, SMALL, last_call_ends, run_into_claim
from interleavings import kernels_own
from serving import eventually, ok, refused


def assert_trace_leads_to_the_kernel(machine):
    """Forwards and backwards."""
    kept, trace = machine.session.machine, machine.session.machine.recording.trace
    assert kernels_own(trace.state_at(trace.end)) == kernels_own(kept.snapshot())
    state = trace.state_at(trace.end)
    for step in reversed(list(trace.steps(0, trace.end))):
        state.undo(step.changes)
    assert state.columns == trace.state_at(0).columns


def test_a_halt_says_where_it_is_and_refuses_commands(routes, attach_gdb):
    machine = routes.create()
    assert "does not hold" in refused(machine.get("/halt"), 409)
    gdb = attach_gdb(machine.session)
    run_into_claim(machine, gdb)
    status = machine.status()
    halt = status["gdb"]["halt"]
    assert (status["activity"], status["gdb"]["client"]) == ("halted", "terminal")
    assert (halt["core"], f"{halt['file']}:{halt['line']}") == (1, CLAIM)
    assert "Superblocks::claim_any" in halt["function"]
    assert machine.steps()[0]["probe"] == "call_begin"
    for reply in (
        machine.post("/calls", do="owner(0)"),
        machine.post("/advance", detail="step"),
        machine.post("/workload"),
        machine.get("/check"),
    ):
        assert f"gdb holds the machine at {CLAIM}" in refused(reply, 409)


def test_the_state_is_that_of_this_instruction(routes, attach_gdb):
    machine = routes.create()
    gdb = attach_gdb(machine.session)
    run_into_claim(machine, gdb)
    gdb("watch -l owners_.__elems_[1].bits_")
    assert "Old value" in gdb("continue")
    assert machine.state()["entities"]["superblock"] == {
        "0x0": {"owner": "0xfe"},
        "0x1": {"owner": "0xfe"},
    }
    halt = ok(machine.get("/halt"))
    assert halt["changes"] == [["superblock.owner", "0x1", "0xff", "0xfe", 1]]
    assert halt["step"] == machine.status()["steps"]
    assert machine.steps()[-1]["probe"] == "superblock_reserve"


def test_a_halted_call_can_be_rewound(routes, attach_gdb):
    machine = routes.create(SMALL)
    gdb = attach_gdb(machine.session)
    run_into_claim(machine, gdb)
    steps = machine.status()["steps"]
    branch = machine.branch(steps)
    assert branch.steps() == machine.steps()
    assert machine.compare(branch)["common_steps"] == steps
    assert branch.finish()["names"]["big"] == machine.twin().status()["names"]["big"]

    assert machine.status()["activity"] == "halted"
    gdb.type("continue")
    assert last_call_ends(machine)["value"] == branch.status()["names"]["big"]


def test_a_write_shows_at_once_and_becomes_a_step(routes, attach_gdb):
    machine = routes.create(SMALL, "store(a, 7)")
    before, frame = machine.status(), machine.value("virt_to_phys(a)")
    node, steps = machine.state()["entities"]["tree"]["0x0"]["root"], machine.status()["steps"]
    gdb = attach_gdb(machine.session)
    first = machine.status()["gdb"]["halt"]["id"]
    gdb(f"set var ((vms::Node *){node})->size.value_ = 8192")
    gdb(f"set var *(long *){before['names']['a']} = 9")
    changes = [
        ["node.size", node, "0x4000", "0x2000", 1],
        ["word.value", hex(frame), "0x7", "0x9", 1],
    ]
    halt = ok(machine.get("/halt"))
    assert halt["id"] > first
    assert [change for change in halt["changes"] if change[0] != "pte.marks"] == changes

    gdb("detach")
    (step,) = machine.steps(steps)
    assert (step["probe"], step["changes"]) == ("gdb_write", halt["changes"])
    assert machine.value("load(a)") == 9
    assert "do not tile" in machine.violations()[0]
    assert_trace_leads_to_the_kernel(machine)

    status = machine.status()
    assert (status["replayable_until"], status["replay_ended_by"]) == (steps, "gdb")
    assert "since gdb wrote" in refused(machine.post("/branch", step=steps + 1), 400)
    assert machine.rewind().violations() == []
    machine.session.stop()  # as for idleness, after which nothing could bring it back
    assert machine.status()["pid"] == status["pid"]


def test_a_write_in_the_middle_of_a_call_changes_its_course(routes, attach_gdb):
    machine = routes.create()
    gdb = attach_gdb(machine.session)
    run_into_claim(machine, gdb)
    steps = machine.status()["steps"]
    gdb("set var owners_.__elems_[1].bits_ = 0")
    gdb.type("continue")
    assert last_call_ends(machine)["value"] == "0x200080000000"
    written, resumed = machine.steps(steps + 1)[:2]
    assert written["changes"] == [["superblock.owner", "0x1", "0xff", "0x0", 1]]
    assert (resumed["probe"], resumed["core"], resumed["call"]) == ("gdb_resume", 1, 0)
    assert_trace_leads_to_the_kernel(machine)
    assert machine.branch(steps).finish()["names"]["big"] == "0x200000000000"


def test_a_write_at_a_watchpoint_follows_the_kernels_own(routes, attach_gdb):
    """The kernel has made its write by then, and has not yet reported it."""
    machine = routes.create()
    gdb = attach_gdb(machine.session)
    run_into_claim(machine, gdb)
    gdb("set $owner = &owners_.__elems_[0].bits_")
    gdb("watch *$owner if *$owner == 1")
    gdb("continue")
    gdb("set var *$owner = 0")
    gdb("detach")
    last_call_ends(machine)
    assert [
        (step["probe"], *change[2:4])
        for step in machine.steps()
        for change in step["changes"]
        if change[:2] == ["superblock.owner", "0x0"]
    ] == [
        ("superblock_reserve", "0xff", "0xfe"),
        ("superblock_commit", "0xfe", "0x1"),
        ("gdb_write", "0x1", "0x0"),
    ]
    assert_trace_leads_to_the_kernel(machine)


def test_a_step_of_the_page_that_meets_a_breakpoint_answers_with_the_halt(routes, attach_gdb):
    machine = routes.create()
    machine.hold(LARGE)
    gdb = attach_gdb(machine.session)
    gdb(f"break {CLAIM}")
    gdb.type("continue")
    eventually(lambda: machine.status()["activity"] == "held")
    assert machine.advance(probe="superblock_scan")["activity"] == "halted"
    gdb.output()
    assert "find_free(count" in gdb("next")
    assert "try_claim(*run, owner)" in gdb("next")  # past the probe at which the page's step ends
