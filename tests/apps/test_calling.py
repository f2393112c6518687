"""An application's functions, probes and hooks, on a real kernel."""

import pytest
from applications import LAZY, PROGRAMS, build, error_of, line_of, machine_with
from serving import RW, Remote, eventually, ok, pagewalk, refused

from pagewalk.guest.assets import EXAMPLES

API = PROGRAMS / "api.c"
MINUS_ONE = 2**64 - 1


@pytest.fixture
def machine(server):
    created = machine_with(server, API)
    yield created
    created.delete()


def test_arguments_and_results_are_converted_as_in_c(machine):
    assert machine.value("sum(-1, 65535, -3, 0xffffffff, 1T, 1)") == 65532 + 2**32 - 1 + 2**40
    assert machine.value("narrow(0x1ff)") == MINUS_ONE
    assert machine.value("wide(-1)") == 2**32 - 1
    assert machine.value("nothing()") == 0
    assert [machine.value("count()", core) for core in (0, 1)] == [101, 102]
    described = machine.status()["application"]["functions"]
    assert described["sum"]["about"] == "Adds up six numbers."
    assert described["unmap_by_hand"]["params"] == [
        {"name": "start", "type": "address"},
        {"name": "size", "type": "size"},
    ]
    assert "sum(a, b, c, d, e, f)" in refused(machine.post("/calls", do="sum(1)"), 400)
    assert "static" in refused(machine.post("/calls", do="helper(0, 0)"), 400)


def test_a_function_fails_only_with_errno(machine):
    assert error_of(machine, "fail_with(5)") == "EIO"
    assert error_of(machine, "null_with(12)") == "ENOMEM"
    assert error_of(machine, "fail_with(4000)") == "EINVAL"
    assert machine.value("fail_with(0)") == MINUS_ONE
    assert machine.value("null_with(0)") == 0


def test_the_whole_api_works_and_keeps_the_invariants(machine):
    machine.value("a = map_by_hand(8K)")
    assert [machine.value("load(a)"), machine.value("load(a + 8)")] == [7, 42]
    assert machine.value("unmap_by_hand(a, 8K)") == 0
    assert error_of(machine, "load(a)") == "SIGSEGV"
    assert machine.value("take_fixed(0x2000_8000_0000)", core=1) == 0
    assert machine.value("use_libc()") == 0
    assert machine.violations() == []
    recorded = machine.state(step=machine.status()["steps"])["entities"]
    assert recorded["node"] == machine.state()["entities"]["node"]


def test_what_it_writes_through_a_pointer_is_in_the_trace(machine):
    start = machine.value(f"a = mmap(NULL, 8K, {RW})")
    machine.value("write_words(a + 4K - 16, 4)", core=1)
    state = machine.state(step=machine.status()["steps"])["entities"]
    frames = [machine.value(f"virt_to_phys(a + {offset})") for offset in (0, 4096)]
    words = {int(key, 16): int(row["value"], 16) for key, row in state["word"].items()}
    assert words == {frames[0] + 4080: 1, frames[0] + 4088: 2, frames[1]: 3, frames[1] + 8: 4}
    assert state["tlb"] == {hex(start + offset): {"cores": "0x2"} for offset in (0, 4096)}


def test_a_wild_write_into_the_kernel_can_be_rewound(machine):
    machine.value(f"a = mmap(NULL, 8K, {RW})")
    node = next(iter(machine.state()["entities"]["node"]))
    machine.value(f"write_words({node}, 3)")
    assert machine.violations()
    assert machine.rewind().violations() == []


def test_a_handler_gets_the_faults_of_its_range_until_it_is_removed(machine):
    machine.value("a = mmap(NULL, 12K, PROT_NONE, MAP_PRIVATE|MAP_ANONYMOUS)")
    machine.value("watch(a, 8K, 1)")
    machine.value("store(a + 8, 5)", core=1)
    assert (machine.value("load(a + 8)"), machine.value("count()")) == (5, 102)
    assert error_of(machine, "load(a + 8K)") == "SIGSEGV"
    machine.value("watch(a, 8K, 0)")
    assert error_of(machine, "load(a + 4K)") == "SIGSEGV"
    assert error_of(machine, "watch(a, -1, 1)") == "EINVAL"


def test_every_posix_call_is_intercepted(machine):
    for line in (
        f"a = mmap(NULL, 8K, {RW})",
        "a = mremap(a, 8K, 16K, MREMAP_MAYMOVE)",
        "mincore(a, 16K, a)",
        "madvise(a, 4K, MADV_DONTNEED)",
        "mprotect(a, 4K, PROT_READ)",
        "munmap(a, 16K)",
        "p = malloc(10)",
        "free(p)",
    ):
        machine.value(line)
    assert [machine.value(f"times_intercepted({call})") for call in range(8)] == [1] * 8
    assert error_of(machine, "munmap(1, 1)") == "EINVAL"


@pytest.mark.long
def test_the_linux_cases_pass_through_hooks_that_wrap_the_originals(pytestconfig):
    cases = sorted((pytestconfig.rootpath / "tests/cases/linux").glob("*.yaml"))
    result = pagewalk("run", "--app", API, *cases)
    assert result.returncode == 0, result.stdout + result.stderr
    assert f"{len(cases)} of {len(cases)}" in result.stdout and len(cases) > 10


def test_it_chooses_the_place_and_a_wrong_one_is_refused(machine):
    first = machine.value(f"a = mmap(NULL, 4K, {RW})")
    machine.value("place_at(a - 1M)")
    assert machine.value(f"mmap(NULL, 8K, {RW})") == first - 2**20
    for wrong in ("a - 1M", "a - 2M + 1", "a + 1G", "-4K"):
        machine.value(f"place_at({wrong})")
        reply = ok(machine.post("/calls", do=f"mmap(NULL, 8K, {RW})"))
        assert reply["error"] == "EINVAL" and "app_place" in reply["reason"]
    assert machine.violations() == []


def test_its_workload_runs_on_all_cores(server, machine):
    ok(machine.post("/workload", name="app", count=500))
    eventually(lambda: not machine.status()["live"]["running"])
    ok(machine.post("/pause"))
    assert machine.value("rounds_worked()") == 501
    assert machine.violations() == []
    assert "app_workload" in refused(server.create().post("/workload", name="app"), 400)


def test_it_is_stepped_line_by_line_in_its_own_source(server):
    machine = machine_with(server, LAZY)
    table = machine.value("t = make_table(1G)")
    start = machine.status()["steps"]
    machine.hold("square(t, 1000)")
    assert machine.advance(probe="app_probe")["held"][0]["probe"] == "app_probe"
    branch = machine.branch(machine.status()["steps"])
    for each in (machine, branch):
        each.finish()
        assert int(each.calls()[-1]["value"], 16) == 1000 * 1000

    own = [step for step in machine.steps(start) if step["file"] == LAZY.name]
    assert [(step["probe"], step["line"]) for step in own[:5]] == [
        ("app_enter", line_of(LAZY, "long square(")),
        ("app_access", line_of(LAZY, "long square(")),
        ("app_fault", line_of(LAZY, "int fill_page(")),
        ("app_leave", line_of(LAZY, "frames_alloc(0)")),
        ("app_probe", line_of(LAZY, "probe(")),
    ]
    probe = machine.status()["application"]["probes"][str(own[4]["line"])]
    assert (probe["title"], own[4]["args"][:2]) == ("Fill the page", [hex(table + 4096), hex(512)])
    assert probe["caption"] == "{first} gets the squares from {second} on."
    assert machine.get(f"/source/{LAZY.name}").text == LAZY.read_text()
    assert len(LAZY.read_text().splitlines()) < 60


def test_its_journal_opens_on_a_server_that_has_never_seen_it(machine, start_server):
    machine.value("p = where()")
    machine.hold("increment()")
    machine.advance(probe="app_probe")
    machine.value("increment()", core=1)
    reopened = start_server().open("saved.journal", machine.journal())
    assert (reopened.wait()["failure"], reopened.status()["notice"]) == (None, None)
    reopened.finish()
    assert reopened.value("count()") == 102


@pytest.mark.long
def test_explore_finds_its_race_and_resets_its_variables(tmp_path):
    (tmp_path / "api.c").write_text(API.read_text())
    for call, verdict in (("increment()", 1), ("count()", 0)):
        (tmp_path / "race.yaml").write_text(
            f"machine: {{cores: 2, app: api.c}}\nsteps:\n  - {{do: 'count()', expect: 101}}\n"
            f"  - together: [{{do: '{call}'}}, {{core: 1, do: '{call}'}}]\n"
        )
        result = pagewalk("explore", tmp_path / "race.yaml", "--journal", tmp_path / "found")
        assert result.returncode == verdict, result.stdout + result.stderr
    assert pagewalk("run", tmp_path / "found").stdout.count("expected 103, got 102") == 1


def test_cxx_has_its_templates_and_constructors(server):
    built = ok(build(server, PROGRAMS / "containers.cc"))
    assert list(built["functions"]) == ["areas", "keep"]
    assert "`whole` cannot be called" in built["warnings"]
    machine = server.create(app=built["app"])
    assert machine.value("areas(5)") == 9 + 50
    assert machine.value("keep(1000)") == 500_500 + 1
    assert machine.violations() == []


def test_the_examples_do_what_they_say(server):
    examples = ok(server.http.get("/api/apps"))
    assert [each["name"] for each in examples] == [f.name for f in sorted(LAZY.parent.iterdir())]
    for each in examples:
        assert each["title"] and each["description"]
        assert ok(build(server, each["source"], each["name"]))["warnings"] == ""

    worst = server.create(app="worst-fit.c", superblock_size="2M")
    for line in ("a = malloc(1M)", "b = malloc(1000K)", "free(a)"):
        worst.value(line)
    assert worst.value("malloc(4K)") > worst.value("a")

    quarantine = server.create(app="quarantine.cc")
    for line in ("p = malloc(8K)", "free(p)", "q = malloc(8K)", "s = malloc(8)", "free(s)"):
        quarantine.value(line)
    assert error_of(quarantine, "load(p)") == "SIGSEGV"
    assert pagewalk("run", EXAMPLES / "own-faults.yaml").returncode == 0


def test_a_twin_takes_an_edited_application_and_a_branch_keeps_the_old(server):
    machine = machine_with(server, "int answer(void) { return 1; }")
    machine.value("answer()")
    edited = ok(build(server, "int answer(void) { return 2; }"))["app"]
    assert machine.twin(app=edited).calls()[0]["value"] == "0x2"
    assert machine.branch(0).value("answer()") == 1
    latest = Remote(
        server, ok(server.upload("s.yaml", "machine: {app: mine.c}\nsteps: [answer()]"))
    )
    assert latest.value("answer()") == 2


def test_the_servers_application_serves_a_scenario_that_names_none(start_server):
    machine = start_server("--app", str(API)).open(
        "s.yaml", "steps: [{do: 'count()', expect: 101}]"
    )
    assert machine.finish()["program"]["failed"] == 0 and machine.lines()[0]["passed"]
