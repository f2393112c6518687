import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from pagewalk.machine.machine import Machine
from pagewalk.scenario import load_scenario
from pagewalk.scenario.runner import run_scenario
from pagewalk.trace.file import TraceFile
from pagewalk.wire.schema import TUNINGS

ROOT = Path(__file__).parents[2]
CASES = sorted(ROOT.glob("tests/cases/*/*.yaml"))
LARGEST = ROOT / "scenarios/many-mappings.yaml"
EXAMPLES = sorted(set(ROOT.glob("scenarios/*.yaml")) - {LARGEST})
FIRST = ROOT / "scenarios/first-mapping.yaml"
LOG = ROOT / "scenarios/programs/ls.strace"
MAP = "a = mmap(NULL, 4K, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS)"


@pytest.mark.parametrize(
    "files",
    [CASES, EXAMPLES, pytest.param([FIRST, LARGEST], marks=pytest.mark.long)],
    ids=["recorded cases", "examples", "the largest"],
)
def test_all_pass(pagewalk, files):
    done = pagewalk("run", *files)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"{len(files)} of {len(files)} scenarios passed" in done.stdout


@pytest.mark.parametrize(
    "keys",
    [
        "fit=best superblock_size=2M",
        "design=tuned",
        *(pytest.param(f"tunings={tuning}", marks=pytest.mark.long) for tuning in TUNINGS),
        *(
            pytest.param(f"fit={fit} {other}", marks=pytest.mark.long)
            for fit in ("first", "best", "next")
            for other in ("superblock_size=2M", "superblock_size=256G", "design=global", "seed=0")
        ),
    ],
)
@pytest.mark.long
def test_the_linux_cases_pass_wherever_mappings_are_placed(pagewalk, keys):
    files = [case for case in CASES if case.parent.name == "linux"]
    done = pagewalk("run", *(f"--set={key}" for key in keys.split()), *files)
    assert f"{len(files)} of {len(files)} scenarios passed" in done.stdout, done.stdout


def test_a_changed_expectation_fails_with_its_line_and_both_values(pagewalk, tmp_path):
    changed = tmp_path / "changed.yaml"
    text = (ROOT / "tests/cases/linux/remap.yaml").read_text()
    changed.write_text(text.replace("expect: 7", "expect: 8"))
    done = pagewalk("run", changed, FIRST)
    assert done.returncode == 1
    assert f"{changed}, line 13: load(b) on core 0: expected 8, got 7" in done.stdout
    assert "1 of 2 scenarios passed" in done.stdout


def test_json_gives_every_step_and_every_file(pagewalk, tmp_path):
    text = f"steps:\n- {MAP}\n- load(a + 4K)\n- {{do: load(a), expect: 0}}"
    done = pagewalk("run", "-", tmp_path / "absent.yaml", "--json", input=text)
    assert done.returncode == 2
    ran, absent = json.loads(done.stdout)["scenarios"]
    assert [(step["value"], step["error"]) for step in ran["steps"]] == [
        ("0x20003ffff000", None),
        (None, "SIGSEGV"),
        ("0x0", None),
    ]
    assert [(f["line"], f["problem"]) for f in ran["failures"]] == [(3, "expected ok, got SIGSEGV")]
    assert "No such file" in absent["error"]


def problems(text):
    scenario = load_scenario(text.encode(), "s.yaml")
    with Machine(scenario.machine, record=False) as machine:
        return [verdict.problem for verdict in run_scenario(scenario, machine)]


def test_expect_means_the_value_that_a_name_had_before_its_line():
    text = f"steps:\n- {MAP}\n- b{MAP}\n- do: ba = mremap(ba, 4K, 8K, MREMAP_MAYMOVE)\n  expect: ba"
    assert problems(text)[-1].startswith("expected ba = 0x20003fffe000, got 0x")


def test_a_name_that_a_failed_call_never_bound_ends_the_run():
    first, second = problems("steps:\n- a = mmap(0, 0, 0, 0)\n- load(a)\n- load(0)")
    assert first.startswith("expected ok, got E")
    assert "`a` has no value, since the call that binds it failed" in second


def test_the_line_of_a_together_that_cannot_run_is_the_one_blamed(pagewalk):
    text = "steps:\n- a = mmap(0, 0, 0, 0)\n- together:\n  - owner(0)\n  - {core: 1, do: load(a)}"
    assert "line 5: load(a) on core 1: could not run" in pagewalk("run", "-", input=text).stdout


def test_a_line_that_blocks_is_a_failure_of_that_line():
    scenario = load_scenario(b"steps:\n- {core: 1, do: load(0x20003ffff000)}\n- owner(0)", "s.yaml")
    with Machine(scenario.machine, record=False) as machine:
        machine.submit(MAP)
        machine.submit("munmap(a, 4K)", hold=True)
        machine.advance(frozenset({"vma_erase"}))
        (verdict,) = run_scenario(scenario, machine)
    assert verdict.problem == "never ends: it waits for the VMA lock of bucket 0, held by core 0"


def test_a_trace_is_saved_even_if_an_expectation_fails(pagewalk, tmp_path):
    text = f"steps:\n- {MAP}\n- {{do: load(a), expect: 1}}"
    assert pagewalk("run", "-", "--trace", tmp_path / "out", input=text).returncode == 1
    assert [call["text"] for call in TraceFile(tmp_path / "out").calls()] == [MAP, "load(a)"]


@pytest.mark.long
def test_a_trace_replaces_a_trace_but_no_scenario_or_log(pagewalk, tmp_path):
    out = tmp_path / "out.json"
    for _ in range(2):
        assert pagewalk("run", FIRST, "--trace", out).returncode == 0
    for command in ("run", "replay"):
        assert "a trace that pagewalk saved" in pagewalk(command, out).stderr
    for work in (FIRST.read_bytes(), LOG.read_bytes()):
        out.write_bytes(work)
        done = pagewalk("run", "--trace", out, FIRST)
        assert (done.returncode, out.read_bytes()) == (2, work)
        assert "would overwrite" in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("args", [("run", FIRST), ("replay", LOG)], ids=["run", "replay"])
def test_a_trace_that_cannot_be_saved_does_not_cost_the_result(pagewalk, args):
    done = pagewalk(*args, "--json", "--trace", "/dev/full")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "Cannot write the trace" in done.stderr
    assert done.stdout == pagewalk(*args, "--json").stdout


def test_set_replaces_the_files_machine(pagewalk):
    text = "machine: {cores: 1}\nsteps: [{core: 5, do: stat_total_phys_mem(), expect: 64M}]"
    assert (
        pagewalk("run", "-", "--set", "cores=6", "--set", "memory=64M", input=text).returncode == 0
    )


def test_a_title_is_text_and_not_markup(pagewalk):
    done = pagewalk("run", "-", input='title: "[bold]x[/red] \\e[2J"\nsteps: []')
    assert "[bold]x[/red] \\x1b[2J" in done.stdout


def test_progress_shows_on_a_terminal_and_leaves_json_alone():
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "pagewalk.cli.main", "run", "--json", FIRST.name]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    done = subprocess.run(
        command,
        stdout=subprocess.PIPE,
        stderr=theirs,
        cwd=FIRST.parent,
        env=environment,
        check=True,
    )
    os.close(theirs)
    with os.fdopen(ours, "rb") as terminal:
        assert FIRST.name.encode() in terminal.read1()
    assert json.loads(done.stdout)["passed"]


@pytest.mark.parametrize(
    ("args", "part"),
    [
        (["rnu"], "Did you mean `run`?"),
        (["bench", FIRST], "There is no benchmark"),
        (["explore", FIRST, "--preemptions", "-1"], "--preemptions"),
        (["explore", FIRST, "--journal", FIRST], "--journal"),
        (["explore", LOG], "pagewalk replay"),
        (["explore", FIRST, "--set", "bugs=[no-rolback]"], "Did you mean `no-rollback`?"),
        (["run"], "Missing argument"),
        (["run", FIRST, "--jsno"], "--json"),
        (["run", FIRST.parent], "is a folder"),
        (["run", sys.executable], "not a scenario"),
        (["run", FIRST, "--set", "core=2"], "Did you mean `cores`?"),
        (["run", FIRST, "--set", "memory=1T"], "32M to 64G"),
        (["run", FIRST, "--osv-kernel", "loader.elf"], "loader.elf cannot be read"),
        (["run", FIRST, "--trace", FIRST], "overwrite"),
        (["run", FIRST, "--trace", "/no/such/folder/out"], "does not exist"),
        (["replay", sys.executable], "not an strace log"),
        (["replay", FIRST], "pagewalk run"),
        (["replay", FIRST, "--cores", "65"], "1 to 64"),
        (["run", FIRST, "--trace", "-"], "standard output"),
        (["run", FIRST, "--accel", "hvf"], "'--accel': 'hvf' is not one of"),
        (["replay", LOG, "b"], "(b). See"),
        (["--set", "cores=2", "run", FIRST], "Write `pagewalk run` first"),
        (["--port", "http"], "--port"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.long
def test_bad_input_gets_one_line_even_without_qemu(pagewalk, args, part):
    done = pagewalk(*args, env=os.environ | {"PAGEWALK_QEMU": "/no/such/qemu"})
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done.stderr
    assert part in done.stderr


def test_a_missing_qemu_is_the_machines_failure(pagewalk):
    done = pagewalk("run", FIRST, FIRST, env=os.environ | {"PAGEWALK_QEMU": "/no/such/qemu"})
    assert (done.returncode, done.stderr.count("\n")) == (3, 1)
    assert "QEMU" in done.stderr


def test_version_and_help(pagewalk):
    assert pagewalk("--version").stdout.startswith("pagewalk 0.")
    assert "replay" in pagewalk("--help").stdout
    assert "--touch" in pagewalk("help", "replay").stdout
