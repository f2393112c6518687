"""Judges a lab: the student's code runs in the guest, against each test on a fresh machine."""

from contextlib import suppress

from pagewalk.builds import catalogue
from pagewalk.builds.application import CompileError, Source
from pagewalk.course.bench import Boot, complaint, within
from pagewalk.course.formula import Scene
from pagewalk.course.model import Task, Test, Trial
from pagewalk.course.observation import observe
from pagewalk.course.result import GoalResult, Result
from pagewalk.course.verdicts import why_not
from pagewalk.errors import InputError, MachineError
from pagewalk.guest.needs import check_machine
from pagewalk.machine.machine import Machine
from pagewalk.scenario.runner import run_scenario


def app_of(task: Task, text: str) -> str:
    """The value of `machine.app` for a student's code, which takes the starter's name."""
    assert task.starter is not None
    return catalogue.add_application(Source.of(task.starter.name, text))


def judge_lab(task: Task, text: str, boot: Boot) -> Result:
    try:
        app = app_of(task, text)
        application = task.machine.model_copy(update={"app": app}).build().application
    except CompileError as error:
        refusal = Result.refusal(task, f"It does not compile. {error.message}")
        return refusal.with_compilers(error.output, error.diagnostics)
    except InputError as error:
        return Result.refusal(task, error.message)
    assert application is not None
    runs = [_run(test, task, app, boot) for test in task.tests]
    result = Result.of([goal for goal, _ in runs])
    if result.is_passed and task.explain and (scene := runs[0][1]):
        with suppress(InputError):
            result.explanation = task.explain(scene)
    return result.with_compilers(application.warnings, application.diagnostics)


def _run(test: Test, task: Task, app: str, boot: Boot) -> tuple[GoalResult, Scene | None]:
    if test.trial_with is None:
        return GoalResult.of(test.goal, None), None
    try:
        trial = test.trial_with(app)
        check_machine(trial.scenario.machine, trial.scenario.machine.build(), osv=None)
    except InputError as error:
        return GoalResult.of(
            test.goal, False, f"The test cannot call this code. {error.message}"
        ), None
    try:
        # The boot is inside, since the constructors of a C++ file run then.
        with boot(trial.scenario.machine) as machine, within(task.seconds, machine):
            reason, scene = _try(trial, task, machine)
    except MachineError as error:
        if error.kind == "missing":
            raise
        place = f" ({error.file}, line {error.line})" if error.file and error.line else ""
        reason, scene = f"{error.cause}{place}", None
    return GoalResult.of(test.goal, reason is None, reason or None), scene


def _try(trial: Trial, task: Task, machine: Machine) -> tuple[str | None, Scene | None]:
    before = observe(machine)
    for verdict in run_scenario(trial.scenario, machine):
        if verdict.violations:
            return (
                f"After `{verdict.line.do}` an invariant is broken: {verdict.violations[0]}.",
                None,
            )
        if problem := complaint(verdict):
            return f"{problem} {verdict.line.say or ''}".strip(), None
        if machine.keeper.wake().first_damage is not None:
            return f"`{verdict.line.do}` has written into the kernel's own memory.", None
    after = observe(machine, before)
    scene = Scene(after, {**task.params, **after.names})
    reasons = (why_not(condition, scene) for condition in trial.conditions)
    return next((reason for reason in reasons if reason is not None), None), scene
