"""The lessons that pagewalk ships, on the real kernel."""

import re
import tomllib
from pathlib import Path

import pytest

from pagewalk.course import load_lesson
from pagewalk.course.judging import judge
from pagewalk.course.rehearsal import flaws_of, perform
from pagewalk.machine.machine import Machine
from pagewalk.scenario.runner import run_scenario

SCENARIOS = Path(__file__).parents[2] / "scenarios"
LESSONS = sorted(SCENARIOS.glob("lessons/*.yaml"))
LAB = SCENARIOS / "lessons/cow-lab.yaml"


def lesson_of(path, student):
    return load_lesson(path.read_bytes(), path.name, student=student, folder=path.parent)


def test_the_course_lists_each_lesson_once():
    groups = tomllib.loads((SCENARIOS / "course.toml").read_text())["groups"]
    assert [SCENARIOS / file for files in groups.values() for file in files] == LESSONS


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_has_all_its_parts(path):
    lesson = lesson_of(path, "")
    assert lesson.summary
    assert lesson.scenario.description
    assert path == LAB or (lesson.predictions and lesson.takeaway)
    assert lesson.tasks
    for task in lesson.tasks:
        assert task.hints
        assert task.solution
        assert task.explain
        assert any(mistake.example for mistake in task.mistakes)
    for name in re.findall(r"\(lesson:([\w-]+)\)", path.read_text()):
        assert path.with_stem(name) in LESSONS


@pytest.mark.long
@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_opens_for_every_student_of_a_large_class(path):
    assert all(lesson_of(path, f"student-{number}").tasks for number in range(300))


@pytest.mark.parametrize(
    "students",
    [range(3), pytest.param(range(3, 20), marks=pytest.mark.long)],
    ids=["3 seeds", "17 more"],
)
@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_the_run_holds_each_solution_passes_and_each_mistake_fails(path, students):
    lessons = [lesson_of(path, f"student-{number}") for number in students]
    assert len({str(lesson.params) for lesson in lessons}) > 1
    for lesson in lessons:
        scenario = lesson.scenario
        with Machine(scenario.machine, record=False) as machine:
            verdicts = list(
                run_scenario(scenario, machine, checks_invariants=not scenario.machine.bugs)
            )
        assert len(verdicts) == sum(map(len, scenario.groups))
        assert [each for each in verdicts if each.problem or each.violations] == []
        assert [f"{flaw.line}: {flaw.message}" for flaw in flaws_of(lesson)] == [], lesson.params


@pytest.mark.parametrize(
    ("right", "wrong", "missed"),
    [
        ("flush_tlb_all();  // or a core", "//", "No other core can write"),
        ("    write_lock(lock);", "", "Two cores write"),
        *(
            pytest.param(*case, marks=pytest.mark.long)
            for case in [
                ("flush_tlb_all();  // or another", "//", "No other core keeps"),
                ("if (is_shared(copy + at)) set_pte(copy + at, 0);", "", "Dropping the copy"),
                ("    memcpy(frame,", "//", "A write to either range"),
            ]
        ),
    ],
)
def test_the_lab_notices_each_line_that_is_left_out(right, wrong, missed):
    (task,) = lesson_of(LAB, "").tasks
    model = perform(task, task.solution)
    assert model.source.count(right) == 1
    attempt = model.model_copy(update={"source": model.source.replace(right, wrong)})
    unmet = [goal.goal for goal in judge(task, attempt, Machine).goals if not goal.is_met]
    assert any(goal.startswith(missed) for goal in unmet), unmet
