"""Several lines a core and written schedules: when run, when stepped and when rewound."""

import json
from pathlib import Path

import pytest

from pagewalk.machine.machine import Machine
from pagewalk.machine.programs import ScenarioProgram
from pagewalk.machine.replay import replay
from pagewalk.scenario import load_scenario
from pagewalk.scenario.runner import run_scenario
from pagewalk.wire.schema import BUGS, PROBES, STOPS

SCENARIOS = Path(__file__).parents[2] / "scenarios"
RACES = sorted(SCENARIOS.glob("races/*.yaml"))
OWN_NAMES = b"""
machine: {cores: 2, memory: 32M}
steps:
  - n = 5
  - together:
      - repeat: 2
        steps:
          - {core: $i, do: "p = malloc(64)"}
          - {core: $i, do: "n += $i + 1"}
          - {core: $i, do: "store(p, n)"}
          - {core: $i, do: "load(p)", expect: 6 + $i}
      - {core: 0, do: "q = p", expect: r - 64}
      - {core: 1, do: "r = p"}
    schedule:
      - {core: 0}
      - {core: 1, until: chunk_take}
      - {core: 0}
      - {core: 1}
  - {core: 1, do: "load(q)", expect: 6}
"""


def probes_of(machine):
    trace = machine.recording.trace
    return [(step.core, step.probe) for step in trace.steps(0, trace.end)]


def finish(program):
    while not program.finished:
        program.run_next()
    assert [result.problem for result in program.results if not result.passed] == []


@pytest.mark.parametrize("seed", range(3))
def test_each_core_sees_its_own_names(seed):
    scenario = load_scenario(OWN_NAMES, "s.yaml", {"seed": seed})
    with Machine(scenario.machine, record=False) as machine:
        assert [v.problem for v in run_scenario(scenario, machine)] == [None] * 12


@pytest.mark.parametrize("detail", ["atomic", "phase", "call"])
def test_stepping_takes_the_same_steps_as_running(detail):
    scenario = load_scenario(OWN_NAMES, "s.yaml")
    with Machine(scenario.machine) as ran, Machine(scenario.machine) as stepped:
        list(run_scenario(scenario, ran))
        program = ScenarioProgram(scenario, stepped)
        while not program.finished:
            before = stepped.recording.trace.end
            program.advance(STOPS[detail])
            assert stepped.recording.trace.end > before
        assert probes_of(stepped) == probes_of(ran)
        assert program.failed == 0


@pytest.mark.parametrize("stride", [5, pytest.param(1, marks=pytest.mark.long)])
def test_a_replay_to_any_step_goes_on_with_the_schedule(stride):
    scenario = load_scenario(OWN_NAMES, "s.yaml")
    with Machine(scenario.machine) as original:
        finish(ScenarioProgram(scenario, original))
        steps = probes_of(original)
        scheduled = steps.index((1, PROBES["call_end"].id)) + 1
        for step in range(0, len(steps), stride):
            with Machine(scenario.machine) as branch:
                program = ScenarioProgram(scenario, branch)
                list(replay(branch, original.history.excerpt(), program, until=step))
                finish(program)
                assert probes_of(branch)[:scheduled] == steps[:scheduled], step


@pytest.mark.parametrize(("by_hand", "cycle"), [(1, [0, 1]), (2, [])])
def test_the_schedule_goes_on_after_calls_that_were_moved_by_hand(by_hand, cycle):
    """Its first move is core 0's first lock. Taking the second by hand as well avoids the cycle."""
    scenario = load_scenario((SCENARIOS / "mistakes/deadlock.yaml").read_bytes(), "s.yaml")
    with Machine(scenario.machine) as machine:
        program = ScenarioProgram(scenario, machine)
        for _ in range(3):
            program.run_next()
        for _ in range(by_hand):
            program.advance(STOPS["call"], 0)
        assert sorted(machine.running) == [0, 1]
        program.run_next()
        assert (machine.deadlock, program.finished) == (cycle, not cycle)


def test_a_move_that_cannot_be_made_is_a_note(pagewalk):
    done = pagewalk("run", SCENARIOS / "races/no-rollback.yaml", "--set", "design=global")
    assert done.returncode == 0
    assert "{core: 0, until: superblock_reserve, occurrence: 2} could not be made" in done.stdout


def test_each_race_fails_with_its_bug_and_passes_without(pagewalk):
    planted = json.loads(pagewalk("run", *RACES, "--json").stdout)["scenarios"]
    assert {Path(each["file"]).stem for each in planted if not each["passed"]} == set(BUGS)
    damage = {Path(each["file"]).stem: each["steps"][-1] for each in planted}
    assert (damage["no-shootdown"]["value"], damage["no-shootdown"]["stale"]) == (hex(42), True)
    assert damage["early-frame-free"]["value"] == hex(666)
    sound = pagewalk("run", *RACES, "--set", "bugs=[]")
    assert sound.returncode == 0, sound.stdout


def test_a_deadlock_is_reported_with_its_cycle(pagewalk):
    done = pagewalk("run", SCENARIOS / "mistakes/deadlock.yaml")
    assert done.returncode == 1
    assert (
        "Deadlock: core 0 -> core 1 -> core 0. "
        "Core 0 waits for the free-range lock of bucket 0, held by core 1. "
        "Core 1 waits for the VMA lock of bucket 0, held by core 0."
    ) in done.stdout


def test_a_refusal_comes_with_its_reason(pagewalk):
    done = pagewalk("run", "-", input="steps:\n- a = malloc(4K)\n- find_intersecting_vma(a)")
    assert "got ENOLCK. This core does not hold the VMA lock of bucket 0." in done.stdout


def test_only_the_baseline_waits_for_locks_when_cores_keep_to_themselves(pagewalk):
    def tally(design):
        file = SCENARIOS / "two-designs.yaml"
        done = pagewalk("run", file, "--json", "--set", f"design={design}")
        (report,) = json.loads(done.stdout)["scenarios"]
        assert report["tally"]["probes"] == sum(s["tally"]["probes"] for s in report["steps"])
        return report["tally"]

    ours, baseline = tally("superblocks"), tally("global")
    assert ours["lock_waits"] < baseline["lock_waits"]
    assert ours["shootdowns"] == baseline["shootdowns"] == 4
