"""Judges an attempt by replaying it on a fresh kernel. The page and `grade` both come here."""

from collections.abc import Mapping
from contextlib import suppress

from pagewalk.course.attempt import Attempt
from pagewalk.course.bench import Boot, run_own_steps, within
from pagewalk.course.formula import Scene
from pagewalk.course.labs import judge_lab
from pagewalk.course.model import Check, Mistake, Task
from pagewalk.course.observation import Observation, observe
from pagewalk.course.result import GoalResult, Result
from pagewalk.course.rules import check_calls
from pagewalk.course.verdicts import why_not
from pagewalk.errors import InputError, MachineError
from pagewalk.machine.journal.rules import Rules
from pagewalk.machine.machine import Machine
from pagewalk.machine.replay import replay
from pagewalk.scenario.counters import signed


def judge(task: Task, attempt: Attempt, boot: Boot) -> Result:
    """Raises only for what is no student's fault: a machine that cannot boot, or a bad setup."""
    if task.starter:
        return judge_lab(task, attempt.source or "", boot)
    with boot(task.machine) as machine:
        run_own_steps(task.setup, machine)
        before = observe(machine)
        try:
            with within(task.seconds, machine):
                if task.allow is not None:
                    _replay(task, attempt, machine, before)
                after = observe(machine, before)
        except MachineError as error:
            return Result.refusal(task, _cause(error))
        except InputError as error:
            return Result.refusal(task, error.message)
    return _weigh(task, scene_of(task, after, attempt.answers))


def scene_of(task: Task, after: Observation, answers: Mapping[str, int]) -> Scene:
    """The student gives only the names that the task leaves to them, so none of the setup's."""
    own = {name: after.names[name] for name in task.names if name in after.names}
    own |= {name: _as_typed(answers[name]) for name in task.asks if name in answers}
    return Scene(after, {**task.params, **(after.before or after).names, **own})


def _as_typed(answer: int) -> int:
    """-1 is below 0, though an entry with its highest bit set is not."""
    return signed(answer) if signed(answer) > -(2**48) else answer


def _replay(task: Task, attempt: Attempt, machine: Machine, before: Observation) -> None:
    rules = Rules(task.machine.cores, knows_every_name=False)
    try:
        for deed in attempt.journal:
            rules.admit(deed)
    except InputError as error:
        raise InputError(f"The record of the calls has been edited. {error.message}") from None
    check_calls(task, attempt.journal, before.state, machine.build.functions)
    for _ in replay(machine, attempt.entries_after(machine.call_count)):
        if machine.keeper.wake().first_damage is not None:
            raise InputError(
                "A call has written into the kernel's own memory. No task allows that."
            )
    for core, call in machine.running.items():
        raise InputError(f"The `{call.function}` on core {core} has not ended. Let it finish.")


def _cause(error: MachineError) -> str:
    if error.kind == "divergence":
        return f"This was made with other numbers, or has been edited. {error.cause}"
    return error.cause


def _weigh(task: Task, scene: Scene) -> Result:
    result = Result.of([_goal_result(check, task, scene) for check in task.checks])
    remark = task.explain
    if not result.is_passed:
        made = (index for index, each in enumerate(task.mistakes) if _is_made(each, scene))
        result.mistake = next(made, None)
        remark = None if result.mistake is None else task.mistakes[result.mistake].say
    with suppress(InputError):  # it may quote a name that was never bound
        result.explanation = remark(scene) if remark else None
    return result


def _goal_result(check: Check, task: Task, scene: Scene) -> GoalResult:
    if check.condition is None:
        return GoalResult.of(check.goal, None)
    reason = why_not(check.condition, scene, unanswered=task.asks.keys() - scene.names.keys())
    return GoalResult.of(check.goal, reason is None, reason or None)


def _is_made(mistake: Mistake, scene: Scene) -> bool:
    try:
        return bool(mistake.when and mistake.when(scene))
    except InputError:
        return False
