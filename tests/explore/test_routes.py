from exploring import PAGE
from serving import Remote, eventually, ok, refused


def explored(machine, **bounds):
    ok(machine.post("/explore", **bounds))
    eventually(lambda: not machine.status()["exploration"]["running"])
    return machine.status()["exploration"]


def test_a_failure_opens_as_a_machine_that_can_be_rewound(server):
    machine = server.example("superblock-store")
    assert "Explore it first" in refused(machine.post("/explore/open"), 409)
    failure = explored(machine)["failure"]
    assert (failure["kind"], failure["preemptions"]) == ("invariant", 1)
    assert failure["schedule"][0]["until"] == "superblock_store"
    assert machine.status()["steps"] == 0

    opened = Remote(server, ok(machine.post("/explore/open")))
    assert opened.opened["parent"] == {"id": machine.opened["id"], "step": 0}
    assert ok(opened.get("/check"))["violations"][0] in failure["text"]
    rewound = Remote(server, ok(opened.post("/branch", step=3)))
    rewound.finish()
    assert rewound.state() == opened.state()


def test_the_machines_own_bugs_are_explored_and_not_the_files(server):
    exploration = explored(server.example("superblock-store", bugs=""), preemptions=1)
    assert (exploration["complete"], exploration["failure"]) == (True, None)


def test_calls_that_are_held_in_the_console_are_one_together(server):
    machine = server.create(cores=2, bugs=["superblock-store"])
    assert "nothing to explore" in refused(machine.post("/explore"), 400)
    machine.value("size = 4K")
    assert ok(machine.post("/calls", do="load(0)"))["error"] == "SIGSEGV"
    machine.hold("a = malloc(size)")
    machine.hold(f"b = {PAGE}", core=1)
    exploration = explored(machine)
    assert {leg["call"] for leg in exploration["failure"]["schedule"]} == {
        "a = malloc(size)",
        f"b = {PAGE}",
    }
    assert exploration["notes"] == []
    names = ok(machine.post("/explore/open"))["names"]
    assert names["a"] == names["b"]


def test_a_race_by_hand_is_searched_after_its_end_and_in_place_of_a_scenario(server):
    machine = server.example("first-mapping", bugs="no-rollback")
    assert not explored(machine)["overlaps"]
    machine.hold("big = malloc(2G)")
    machine.value("size = 4K")
    machine.hold("small = malloc(size)", core=1)
    for core in (1, 0):
        ok(machine.post("/advance", detail="call", core=core))
    exploration = explored(machine)
    assert exploration["overlaps"]
    assert "holds 254" in exploration["failure"]["text"]


def test_a_call_that_needs_another_cores_result_is_not_raced_with_it(server):
    machine = server.create(cores=3)
    machine.hold("owner(0)")
    machine.value(f"a = {PAGE}", core=1)
    machine.value("load(a)", core=2)
    exploration = explored(machine, preemptions=1)
    assert (exploration["complete"], exploration["notes"]) == (True, [])


def test_a_search_can_be_stopped(server):
    machine = server.example("two-designs")
    ok(machine.post("/explore"))
    assert "is running" in refused(machine.post("/explore"), 409)
    eventually(lambda: machine.status()["exploration"]["tried"])
    stopped = ok(server.http.delete(machine.path + "/explore"))["exploration"]
    assert (stopped["running"], stopped["complete"]) == (False, False)
    assert "stopped" in stopped["notice"]
    ok(machine.post("/explore"))
    ok(machine.delete())
