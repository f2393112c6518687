"""The lessons that pagewalk ships, on the real kernel."""

import re
import tomllib
from pathlib import Path

import pytest

from pagewalk.course import load_lesson
from pagewalk.course.attempt import Attempt
from pagewalk.course.judging import judge
from pagewalk.course.rehearsal import flaws_of, perform
from pagewalk.machine.machine import Machine
from pagewalk.scenario import list_examples
from pagewalk.scenario.runner import run_scenario
from pagewalk.wire.schema import PROBES

SCENARIOS = Path(__file__).parents[2] / "scenarios"
LESSONS = sorted(SCENARIOS.glob("lessons/*.yaml"))
COW_LAB = SCENARIOS / "lessons/cow-lab.yaml"
MALLOC_LAB = SCENARIOS / "lessons/malloc-lab.yaml"
# `make test` has room for one student's numbers in these, and for three in the others.
ON_THE_SYSTEMS = [*LESSONS[17:21], MALLOC_LAB]


def lesson_of(path, student):
    return load_lesson(path.read_bytes(), path.name, student=student, folder=path.parent)


def unmet_goals(lab, student, right, wrong):
    """With their reasons, once one piece of the lab's solution is replaced."""
    (task,) = lesson_of(lab, student).tasks
    model = perform(task, task.solution)
    assert model.source.count(right) == 1
    attempt = model.model_copy(update={"source": model.source.replace(right, wrong)})
    result = judge(task, attempt, Machine)
    assert result.problem is None
    return {goal.goal: goal.reason for goal in result.goals if not goal.is_met}


def test_the_course_lists_each_lesson_once():
    groups = tomllib.loads((SCENARIOS / "course.toml").read_text())["groups"]
    assert [SCENARIOS / file for files in groups.values() for file in files] == LESSONS


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_has_all_its_parts(path):
    lesson = lesson_of(path, "")
    assert lesson.summary
    assert lesson.scenario.description
    assert path in (COW_LAB, MALLOC_LAB) or (lesson.predictions and lesson.takeaway)
    assert lesson.tasks
    assert lesson.params != lesson_of(path, "another").params
    for task in lesson.tasks:
        assert task.hints
        assert task.solution
        assert task.explain
        assert any(mistake.example for mistake in task.mistakes)
    for name in re.findall(r"\(lesson:([\w-]+)\)", path.read_text()):
        assert path.with_stem(name) in LESSONS
    for name in re.findall(r"\(example:([\w-]+)\)", path.read_text()):
        assert name in [example.name for example in list_examples()]
    assert set(re.findall(r"\(show:probe/(\w+)\)", path.read_text())) <= PROBES.keys()


@pytest.mark.long
@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_opens_for_every_student_of_a_large_class(path):
    assert all(lesson_of(path, f"student-{number}").tasks for number in range(300))


@pytest.mark.parametrize("seeds", ["first", pytest.param("more", marks=pytest.mark.long)])
@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_the_run_holds_each_solution_passes_and_each_mistake_fails(path, seeds):
    quick = 1 if path in ON_THE_SYSTEMS else 3
    for number in range(quick) if seeds == "first" else range(quick, 20):
        lesson = lesson_of(path, f"student-{number}")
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
    unmet = unmet_goals(COW_LAB, "", right, wrong)
    assert any(goal.startswith(missed) for goal in unmet), unmet


@pytest.mark.long
@pytest.mark.parametrize("student", ["one", "two", "three"])
@pytest.mark.parametrize(
    ("right", "wrong", "missed", "reason"),
    [
        ("(size + 15) / 16 * 16", "size", "Blocks are aligned", "not aligned"),
        ("*link = block->next;", "", "Blocks are aligned", "overlaps one that is in use"),
        ("size == 0 ? 16 :", "size == 0 ? 99999 :", "Blocks are aligned", "`none = malloc(0)`"),
        ("if (block->size < needed) continue;", "", "A request that does not", "expected ENOMEM"),
        ("(size + 15) / 16 * 16", "(size + 255) / 256 * 256", "Small blocks", "are spread over"),
        ("split(block, needed);", "", "Small blocks", "got ENOMEM"),
        ("*link = freed;", "return;", "used again", "48K that were freed"),
        ("if (below != NULL) merge_with_next(below);", "", "one before it", "`b0` and `b1` are"),
        ("merge_with_next(freed);", "", "one after it", "`b0` and `b1` are"),
        (
            "merge_with_next(freed);",
            "if (below == NULL || end_of(below) != freed) merge_with_next(freed);",
            "A block between",
            "Nothing is in use",
        ),
        (
            "if (spare < sizeof(struct header)) return;",
            "",
            "Blocks keep their",
            "Nothing is in use",
        ),
        (
            "if (spare < sizeof(struct header)) return;",
            "if (spare < 32) { block->size = size; return; }",
            "Blocks keep their",
            "Nothing is in use",
        ),
    ],
)
def test_the_malloc_lab_fails_each_wrong_line_for_its_reason(student, right, wrong, missed, reason):
    unmet = unmet_goals(MALLOC_LAB, student, right, wrong)
    assert any(missed in goal and reason in why for goal, why in unmet.items()), unmet


@pytest.mark.long
def test_a_lab_that_lacks_a_hook_earns_nothing_and_is_told_why():
    (task,) = lesson_of(MALLOC_LAB, "").tasks
    result = judge(task, Attempt(source=task.starter.text.replace("app_free", "my_free")), Machine)
    assert result.earned == 0
    assert all("`app_malloc` and `app_free`" in goal.reason for goal in result.goals)
