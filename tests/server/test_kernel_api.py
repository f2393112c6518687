"""The kernel API over HTTP: locks that outlast their calls, and mmap built by hand."""

from serving import RW, ok

PROT = "PROT_READ|PROT_WRITE"


def test_mmap_and_munmap_can_be_built_by_hand(machine):
    for line in (
        "a = reserve_range(4K)",
        f"v = new_vma(a, 4K, {PROT})",
        "l = vma_lock(a)",
        "write_lock(l)",
        "insert(v)",
        "unlock(l)",
        "f = frames_alloc(0)",
        "p = virt_to_phys(f)",
        "set_pte(a, p | PTE_PRESENT | PTE_WRITABLE)",
        "store(a + 8, 7)",
    ):
        machine.value(line)
    assert (machine.value("load(f + 8)", core=1), machine.value("load(a + 8)", core=1)) == (7, 7)
    free = machine.value("stat_free_phys_mem()")
    for line in (
        "write_lock(l)",
        "v = find_intersecting_vma(a)",
        "set_pte(a, 0)",
        "flush_tlb_all()",
        "frames_free(f, 0)",
        "erase(v)",
        "free_range(a, 4K)",
        "unlock(l)",
    ):
        machine.value(line)
    assert machine.value("stat_free_phys_mem()") >= free + 4096  # its page tables go too
    assert ok(machine.post("/calls", do="frames_free(f, 0)"))["error"] == "EINVAL"
    assert ok(machine.post("/calls", do="load(a + 8)", core=1))["error"] == "SIGSEGV"
    status = machine.status()
    assert (machine.violations(), status["hazards"], status["last_good_step"]) == ([], [], None)


def test_misuse_is_refused_with_its_reason_and_changes_nothing(machine):
    machine.value(f"a = mmap(NULL, 4K, {RW})")
    machine.value("l = vma_lock(a)")
    machine.value("write_lock(l)", core=1)
    before = machine.status()["steps"]
    for line, core, error, words in [
        ("find_intersecting_vma(a)", 0, "ENOLCK", "does not hold the VMA lock of bucket 0"),
        ("read_lock(l)", 1, "EDEADLK", "holds itself"),
        ("erase(a)", 1, "EINVAL", "is no VMA"),
    ]:
        reply = ok(machine.post("/calls", do=line, core=core))
        assert (reply["error"], machine.calls()[-1]["reason"]) == (error, reply["reason"])
        assert words in reply["reason"]
    assert machine.compare(machine, step=before)["difference_count"] == 0


def test_blocked_calls_go_on_after_the_unlock_unless_they_are_stepped(machine):
    machine.value(f"a = mmap(NULL, 4K, {RW})")
    machine.value("l = vma_lock(a)")
    machine.value("write_lock(l)")
    blocked = machine.post("/calls", do="n = load(a)", core=1)
    assert (blocked.status_code, blocked.json()["waits_for"]["cores"]) == (202, [0])
    assert machine.post("/calls", do="store(a, 7)", core=2).status_code == 202
    machine.hold("load(a)", core=3)
    status = machine.finish(core=3)
    assert (status["deadlock"], status["last_good_step"]) == (None, None)

    for each in (machine.branch(status["steps"]), machine):
        each.value("unlock(l)")
        status = each.status()
        assert [(held["core"], held["waits_for"]) for held in status["held"]] == [(3, None)]
        assert (status["names"]["n"], status["tally"]["lock_waits"]) == ("0x0", 2)
        each.finish()
        assert each.calls()[-2]["value"] == "0x7"


def test_an_idle_core_answers_a_shootdown_when_it_is_chosen(machine):
    machine.value(f"a = mmap(NULL, 4K, {RW})")
    machine.value("store(a, 7)", core=2)
    machine.hold("munmap(a, 4K)")
    assert machine.advance(probe="tlb_answer")["held"][0]["owed"] == [1, 2, 3]
    assert machine.advance(detail="step", core=3)["held"][0]["owed"] == [1, 2]
    assert (machine.steps()[-1]["core"], machine.steps()[-1]["call"]) == (3, 2)


def test_a_stale_load_and_its_hazard_are_flagged(server):
    machine = server.create(cores=2, bugs=["no-shootdown"])
    machine.value(f"a = mmap(NULL, 4K, {RW})")
    machine.value("store(a, 7)", core=1)
    machine.value("munmap(a, 4K)")
    machine.value("load(a)", core=1)
    *_, unmap, load = machine.calls()
    assert (unmap["stale"], load["stale"]) == (False, True)
    (hazard,) = machine.status()["hazards"]
    assert unmap["begin"] < hazard["step"] < unmap["end"]
