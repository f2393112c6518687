"""Calls, state, steps, branches, logs and workloads, on a real kernel."""

import inspect
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from serving import RW, ok

import pagewalk
from pagewalk import G, K, M, Machine
from pagewalk.wire.generated import MEASURES
from pagewalk.wire.schema import CONSTANTS, FUNCTIONS


def test_a_call_gives_an_integer_or_the_errnos_name(m):
    a = m.call(f"a = mmap(NULL, 16K, {RW})", core=1)
    assert (m.owner(a), m.names) == (1, {"a": a})
    m.store("a + 8", -1)
    assert m.load(a + 8, core=1) == 2**64 - 1
    for line, name, number in (("munmap(1, 4K)", "EINVAL", 22), ("load(0)", "SIGSEGV", None)):
        with pytest.raises(pagewalk.CallError, match=f"{name} from") as raised:
            m.call(line)
        assert (raised.value.name, raised.value.errno) == (name, number)
    with pytest.raises(pagewalk.InputError, match="Did you mean mmap"):
        m.call("mmapp(1)")
    with pytest.raises(pagewalk.InputError, match="no core 2"):
        m.load(a, core=2)
    with pytest.raises(TypeError, match="`length` must be a whole number"):
        m.map(1.5)


def test_the_client_has_every_call_constant_and_measure_of_the_wire():
    for name in FUNCTIONS.keys() - {"open"}:  # which is open_file
        spelled = [
            each.rstrip("_") for each in inspect.signature(getattr(Machine, name)).parameters
        ]
        assert spelled[1 : spelled.index("core")] == [p.name for p in FUNCTIONS[name].parameters]
    prefixes = ("PROT_", "MAP_", "MADV_", "PTE_", "MS_", "FAIL_", "VMCACHE_", "SNAPSHOT_")
    public = [name for name in CONSTANTS if name.startswith(prefixes)]
    assert {n: getattr(pagewalk, n) for n in public if n != "MAP_FAILED"} == {
        n: CONSTANTS[n] % 2**64 for n in public if n != "MAP_FAILED"
    }
    assert list(pagewalk.Measures.__annotations__) == list(MEASURES)


def test_the_kernel_api_builds_a_mapping_from_its_parts(m):
    start = m.reserve_range(8 * K)
    lock = m.vma_lock(start)
    m.write_lock(lock)
    m.insert(m.new_vma(start, 8 * K))
    assert [(each.writer, each.handle) for each in m.state().locks] == [(0, lock)]
    with pytest.raises(pagewalk.BlockedError, match="held by core 0") as blocked:
        m.store(start, 7, core=1)
    waiting = blocked.value.call
    assert (waiting.done, waiting.waits_for.cores) == (False, (0,))
    m.unlock(lock)
    assert (waiting.result(), m.load(start), m.check()) == (0, 7, [])


def test_a_batch_spans_requests_and_stops_at_a_failure(m):
    padding = " " * 3000
    assert m.batch(f"{n} + 1{padding}" for n in range(50)) == list(range(1, 51))
    typed = (
        f"\ufeff# mine\r\na = mmap(NULL, 4K, {RW});\r\n\r\n  // then\r\nstore(a, 3)\r\nload(a)\r\n"
    )
    assert m.batch(typed)[1:] == [0, 3]
    with pytest.raises(pagewalk.CallError):
        m.batch([(1, "load(0)"), "store(a, 4)"])
    calls = m.submit_all([(1, "load(0)"), "load(a)"])
    assert [(call.error, call.value) for call in calls] == [("SIGSEGV", None), (None, 3)]


def test_the_state_and_the_measures_agree(m):
    m.churn(300, sizes=pagewalk.log_uniform("4K", "64K"), lifetimes=60, touch=0.5)
    state, now = m.state(), m.measure()
    holes = [each.size for each in state.free_ranges if each.bucket < m.cores]
    assert (len(holes), sum(holes), max(holes)) == (now.holes, now.hole_bytes, now.largest_gap)
    assert (len(state.vmas), sum(vma.size for vma in state.vmas)) == (now.vmas, now.mapped_bytes)
    assert [each.owner for each in state.superblocks] == [0, 1] and now.superblocks == 2
    assert state.frames.free * 4 * K == now.free_bytes == m.stat_free_phys_mem()
    assert [node.start for node in state.tree(1)] == [v.start for v in state.vmas if v.bucket == 1]
    for page in state.pages[::40]:
        assert state.translate(page.start + 8) == m.virt_to_phys(page.start + 8) == page.frame + 8
        assert state.walk(page.start)[-1].value == m.pte(page.start)


def test_the_counters_count(m):
    before = m.measure()
    a = m.map(8 * K)
    m.touch(a, 8 * K)
    m.load(a, core=1)
    used = m.measure() - before
    m.munmap(a, 8 * K)
    change = m.measure() - before
    assert (used.page_table_bytes, used.free_bytes) == (12 * K, -20 * K)
    assert (change.faults, change.shootdowns, change.calls) == (2, 1, 4)


def test_a_call_is_stepped_branched_and_reopened(m, tmp_path):
    call = m.start(f"a = mmap(NULL, 4K, {RW})", core=1)
    steps = m.step(until="vma_insert")
    assert [step.position for step in steps] == list(range(m.position))
    assert [(held.core, held.probe) for held in m.held] == [(1, "vma_insert")]
    middle = m.position
    a = call.result()
    assert m.state().vma_at(a).prot == "rw-" and m.state(0).vmas == []
    assert m.steps(middle, middle + 1)[0].probe == "vma_insert" and m.step() == []
    with m.branch(middle) as branch:
        assert branch.names == {}
        branch.finish()
        assert branch.state().entities == m.state().entities
    m.journal(tmp_path / "saved.journal")
    with Machine.open(tmp_path / "saved.journal") as again, m.twin(superblock_size=2 * M) as twin:
        assert again.calls() == m.calls()
        assert twin.names["a"] == a - G + 2 * M
    with pytest.raises(pagewalk.InputError, match="A twin takes no `cores`"):
        m.twin(cores=4)


def test_scenarios_and_logs_open_by_name_path_or_text(connected, tmp_path):
    text = "steps:\n  - {do: malloc(8), expect: EINVAL}\n  - do: malloc(8)\n"
    (tmp_path / "mine.yaml").write_text(text, encoding="utf-16")
    for source in (text, tmp_path / "mine.yaml"):
        with Machine.open(source, fit="best") as m:
            assert (m.run()["passed"], m.config["fit"]) == ([False, True], "best")
    with Machine.open("ls.strace", cores=1) as m:
        assert (m.measure().mapped_bytes, m.cores) == (3379200, 1)
        report = m.replay("mmap(NULL, 8192, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS, -1, 0) = 0x7000")
        assert (report.replayed, report.mapped_bytes) == (1, 3379200 + 8192)
    with pytest.raises(pagewalk.InputError, match="Only an strace log takes `cores`"):
        Machine.open("heap", cores=8)
    with pytest.raises(pagewalk.InputError, match="Did you mean 'heap'"):
        Machine.open("heep")


def test_a_search_finds_a_planted_race(connected):
    with Machine(cores=2, memory="32M", bugs=["superblock-store"]) as m:
        assert all(call.done for call in m.together(*[f"mmap(NULL, 4K, {RW})"] * 2))
        assert m.explore(preemptions=1).failure


def test_a_workload_gives_what_it_changed(m):
    m.map(4 * K)
    m.workload("fill", count=10)
    assert m.workload("fill", count=50).mapped_bytes == 2 * 40 * 4 * K
    m.workload("mixed", seconds=0.05)
    m.workload("clear")
    assert (m.measure().mapped_bytes, m.check()) == (4 * K, [])


def test_threads_sweep_side_by_side_with_equal_results(connected):
    def age(seed):
        with Machine(cores=1) as m:
            return dict(m.churn(50, sizes=pagewalk.uniform("4K", "1M"), lifetimes=9, seed=seed))

    with ThreadPoolExecutor(3) as threads:
        first, again, other = threads.map(age, [1, 1, 2])
    assert first == again != other


@pytest.mark.parametrize(
    "error",
    [
        pagewalk.MachineError("Lost.", kind="panic", line=3),
        pagewalk.CallError("EINVAL", "free(1)", 2),
        pagewalk.InputError("Wrong.", column=4),
        pagewalk.ServerError("Busy.", 409),
    ],
)
def test_an_error_crosses_from_a_worker_process(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), vars(copy)) == (type(error), str(error), vars(error))


def test_a_wrong_token_or_address_is_named(server):
    with pytest.raises(pagewalk.ServerError, match="token is missing or wrong"):
        pagewalk.connect(server.url, "guess")
    with pytest.raises(pagewalk.InputError, match="no server's address"):
        pagewalk.connect("file:///etc")


def test_the_editor_is_told_of_the_clients_names(server):
    told = ok(server.http.get("/api/client/completions"))
    methods = {each["label"]: each for each in told if each["owner"] == "Machine"}
    assert methods.keys() == {name for name in dir(Machine) if name[0] != "_"}
    assert methods["call"]["signature"] == "(line, core=0) -> int"
    assert methods["state"]["returns"] == "State"


def test_the_manuals_examples_run(connected, pytestconfig, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (pytestconfig.rootpath / "docs/scripting.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", manual, re.S)
    for example in examples:
        exec(example, {"pagewalk": pagewalk})
    assert len(examples) >= 3 and (tmp_path / "fits.csv").read_text().startswith("fit,seed,")
