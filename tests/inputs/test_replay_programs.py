"""Real programs' logs. Linux's own account of their mappings is the oracle."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from pagewalk.guest.config import MachineConfig
from pagewalk.language import parse_line
from pagewalk.machine.machine import Machine
from pagewalk.strace import Replay
from pagewalk.trace.file import TraceFile

PROGRAMS = Path(__file__).parents[2] / "scenarios/programs"


@pytest.mark.parametrize(
    ("name", "threads", "calls", "mapped_bytes"),
    [
        ("ls", 1, 39, 3379200),
        ("python", 1, 245, 5718016),
        ("duckdb", 12, 1102, 1459064832),
        ("java", 20, 1746, 3189915648),
    ],
)
@pytest.mark.parametrize("design", ["superblocks", "global"])
def test_recorded_program(pagewalk, design, name, threads, calls, mapped_bytes):
    done = pagewalk("replay", PROGRAMS / f"{name}.strace", "--json", "--set", f"design={design}")
    assert done.returncode == 0, done.stdout + done.stderr
    summary = json.loads(done.stdout)
    assert (summary["mapped_bytes"], summary["mismatched"]) == (mapped_bytes, 0)
    assert summary["calls"] == calls == summary["replayed"] + summary["skipped"]
    assert summary["threads"] == threads


def test_touching_fills_a_small_machine_and_changes_no_count(pagewalk):
    log = PROGRAMS / "java.strace"
    done = pagewalk("replay", log, "--json", "--touch", "--cores", 3, "--set", "memory=32M")
    summary = json.loads(done.stdout)
    assert (summary["mapped_bytes"], summary["mismatched"], done.returncode) == (3189915648, 0, 0)
    assert summary["touched_bytes"] > 8 << 20
    assert any("too small" in note for note in summary["notes"])


def test_a_trace_spells_each_call_as_the_console_reads_it(pagewalk, tmp_path):
    trace = tmp_path / "out.gz"
    assert pagewalk("replay", PROGRAMS / "python.strace", "--trace", trace).returncode == 0
    calls = list(TraceFile(trace).calls())
    assert any("file mapping" in (call["note"] or "") for call in calls)
    for call in calls:
        assert [hex(arg) for arg in parse_line(call["text"], {}).args] == call["args"]


def test_a_mismatch_is_reported_with_its_line(pagewalk):
    log = f"mmap(NULL, {100 << 40}, PROT_NONE, MAP_PRIVATE|MAP_ANONYMOUS, -1, 0) = 0x10000000\n"
    done = pagewalk("replay", "-", input="\n" + log)
    assert done.returncode == 1
    assert "line 2: succeeded on Linux, but mmap(NULL, 102400G" in done.stdout


@pytest.fixture(scope="module")
def busy_program(tmp_path_factory):
    if not shutil.which("strace"):
        pytest.skip("recording needs strace")
    program = tmp_path_factory.mktemp("program") / "busy"
    source = Path(__file__).with_name("busy_program.c")
    subprocess.run(["cc", "-pthread", "-o", program, source], check=True)
    return program


@pytest.mark.parametrize("to_terminal", [False, True], ids=["-o", "stderr"])
@pytest.mark.parametrize(
    ("mode", "flags"),
    [
        ("threads", "-q -e trace=memory"),
        ("threads", "-r -i -n -C"),
        ("children", "-tt -T -y"),
        ("children", "-ttt -X raw"),
        ("children", "-t -r -yy -X verbose"),
        ("exec", "-e trace=memory,process"),
        ("orphan", ""),
    ],
)
@pytest.mark.long
def test_a_fresh_recording_ends_as_it_did_on_linux(
    busy_program, tmp_path, mode, flags, to_terminal
):
    log = tmp_path / "log"
    command = ["strace", "-f", *flags.split(), *([] if to_terminal else ["-o", log])]
    with (log if to_terminal else tmp_path / "output").open("wb") as output:
        done = subprocess.run(
            [*command, busy_program, mode], stdout=subprocess.PIPE, stderr=output, check=True
        )
    with Machine(MachineConfig(), record=False) as machine, log.open("rb") as stream:
        replay = Replay(stream, "log", machine, cores=4, touch=False)
        list(replay)
        summary = replay.summary()
        assert (summary["mapped_bytes"], summary["mismatched"]) == (int(done.stdout), 0), summary
        assert machine.check() == []
