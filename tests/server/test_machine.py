"""Machine on the real kernel: its journal, its limit on steps, and the trace that it saves."""

import gc
import gzip
import json
import tracemalloc
from pathlib import Path

import pytest
from serving import RW

from pagewalk.errors import InputError, MachineError
from pagewalk.guest.config import MachineConfig
from pagewalk.machine.journal.store import BATCH
from pagewalk.machine.machine import Machine
from pagewalk.trace.file import TraceFile
from pagewalk.wire.schema import FIELD_BY_ID

SMALL = MachineConfig(cores=2, memory="32M")
VERSION_1 = Path(__file__).with_name("version-1.trace.gz")


def do(machine, line, core=0):
    (outcome,) = machine.run_lines([(core, line)])
    assert outcome.error is None
    return outcome.value


def assert_same_as_the_kernel(columns, machine):
    for field, column in zip(FIELD_BY_ID, machine.snapshot().columns, strict=True):
        assert field.observed or columns[field.name] == column, field.name


def test_lines_started_together_overlap_and_answer_in_order():
    with Machine(SMALL) as machine:
        lines = [(1, f"a = mmap(NULL, 4K, {RW})"), (0, "n = 5"), (0, f"b = mmap(NULL, 8K, {RW})")]
        outcomes = machine.run_lines(lines)
        assert [outcome.value for outcome in outcomes] == [machine.names[name] for name in "anb"]
        _, (first, second) = machine.recording.calls.window(0, 9)
        assert max(first.begin, second.begin) < min(first.end, second.end)

        with pytest.raises(InputError):
            machine.run_lines([(0, "load(a)"), (1, "load(unbound)")])
        assert (machine.call_count, machine.running) == (2, {})


def test_without_recording_memory_does_not_grow_with_the_calls():
    with Machine(SMALL, record=False) as machine:
        machine.run("owner", [0])
        tracemalloc.start()
        for _ in range(3000):
            machine.run("owner", [0], text="owner(0)")
        gc.collect()
        grown, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert grown < 3000 * 8


def test_a_journal_longer_than_a_batch_replays_again_and_again():
    with Machine(SMALL) as machine:
        address = do(machine, f"mmap(NULL, 4K, {RW})")
        for last in (BATCH + 10, 2 * BATCH + 20):
            for value in range(last - BATCH - 9, last + 1):
                machine.run("store", [address, value])
            machine.stop()
            assert machine.pid is None
            assert machine.run("load", [address], core=1).value == last


@pytest.mark.parametrize(
    ("line", "where"),
    [("stat_total_phys_mem()", "at call 0"), ("n = 1", "in the state that it reaches")],
)
def test_a_machine_that_comes_back_different_says_so(line, where):
    with Machine(SMALL) as machine:
        do(machine, line)
        machine.stop()
        machine.config = MachineConfig(cores=2, memory="64M")
        with pytest.raises(MachineError, match=where):
            machine.snapshot()
        assert (machine.failure.kind, machine.pid) == ("divergence", None)
        assert machine.recording.trace.state_at(0).get("geometry.ram_bytes") == SMALL.memory


def test_past_the_limit_the_oldest_steps_and_calls_go_and_the_machine_runs_on(tmp_path):
    with Machine(SMALL, step_limit=2000) as machine:
        do(machine, f"a = mmap(NULL, 4K, {RW})")
        do(machine, "store(a, 7)")
        trace, calls = machine.recording.trace, machine.recording.calls
        while trace.end < 6000:
            do(machine, f"mmap(NULL, 4K, {RW}|MAP_POPULATE)")
        assert 1500 < trace.end - trace.first <= 2000
        start, kept = calls.window(0, 10**6)
        assert (kept[0].id, kept[0].begin, kept[-1].end) == (start, trace.first, trace.end)

        machine.stop()
        assert do(machine, "load(a)") == 7
        machine.save_trace(tmp_path / "late")
        saved = TraceFile(tmp_path / "late")
        assert saved.first_step == trace.first
        assert_same_as_the_kernel(saved.state_at(saved.last_step), machine)


@pytest.mark.parametrize("name", ["out.jsonl", "out.gz"])
def test_a_saved_trace_holds_the_calls_and_every_state(tmp_path, name):
    with Machine(SMALL) as machine, Machine(SMALL) as earlier:
        for each in (machine, earlier):
            address = do(each, f"a = mmap(NULL, 8K, {RW}|MAP_POPULATE)")
        machine.run("munmap", [address, 4096], core=1, note="half of it")
        machine.save_trace(tmp_path / name)
        saved = TraceFile(tmp_path / name)
        first, second = saved.calls()
        assert_same_as_the_kernel(saved.state_at(first["end"]), earlier)
        assert_same_as_the_kernel(saved.state_at(second["end"]), machine)
    assert saved.header["machine"]["memory"] == "32M"
    assert (first["name"], first["value"]) == ("a", hex(address))
    assert (second["text"], second["note"]) == (f"munmap({address:#x}, 0x1000)", "half of it")
    assert len(list(saved.steps())) == second["end"]
    assert (second["started"], second["tally"]["shootdowns"]) == (first["end"], 1)


def test_a_trace_of_version_1_still_opens():
    saved = TraceFile(VERSION_1)
    assert [call["function"] for call in saved.calls()] == ["mmap", "store", "munmap"]
    assert {(call["reason"], call["stale"], call["tally"]) for call in saved.calls()} == {
        (None, False, None)
    }
    assert list(saved.steps())[-1]["probe"] == "call_end"
    assert 4096 in saved.state_at(saved.last_step)["node.size"].values()


def test_a_file_that_is_no_whole_trace_is_refused(tmp_path):
    packed = VERSION_1.read_bytes()
    plain = gzip.decompress(packed)
    future = json.dumps({"format": "pagewalk-trace", "version": 2}).encode()
    for data, words in [
        (b"", "not a pagewalk trace"),
        (b"\xff\x00" * 99, "not a pagewalk trace"),
        (future, "version 2"),
        (plain[:-20], "cut off"),
        (b"".join(plain.splitlines(keepends=True)[:-1]), "cut off"),
        (packed[:-200], "cut off"),
    ]:
        (tmp_path / "trace").write_bytes(data)
        with pytest.raises(InputError, match=words):
            list(TraceFile(tmp_path / "trace").steps())


def test_a_trace_that_cannot_be_written_is_named(tmp_path):
    with Machine(SMALL) as machine, pytest.raises(InputError, match="No such file"):
        machine.save_trace(tmp_path / "nowhere" / "out")
