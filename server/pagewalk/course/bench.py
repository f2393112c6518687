"""Fresh machines for judging, each with a time limit."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from pagewalk.errors import InputError, MachineError
from pagewalk.guest.config import MachineConfig
from pagewalk.machine.machine import Machine
from pagewalk.scenario import Scenario
from pagewalk.scenario.runner import Verdict, run_scenario

Boot = Callable[[MachineConfig], AbstractContextManager[Machine]]


class LessonError(InputError):
    """The lesson itself does not work with these numbers. No student is to blame."""


@contextmanager
def within(seconds: float, machine: Machine) -> Iterator[None]:
    """Ends the machine when the time is up, and raises MachineError."""
    is_late = threading.Event()

    def expire() -> None:
        is_late.set()
        machine.abort()

    timer = threading.Timer(seconds, expire)
    timer.daemon = True
    timer.start()
    try:
        yield
    except MachineError:
        if is_late.is_set():
            raise MachineError(f"It had not ended after {seconds:g} s.", kind="hang") from None
        raise
    finally:
        timer.cancel()


def complaint(verdict: Verdict) -> str | None:
    """What went wrong with a line, apart from the kernel's invariants."""
    if not verdict.problem:
        return verdict.deadlock
    reason = verdict.call and verdict.call.reason
    line = f"`{verdict.line.do}` on core {verdict.line.core}"
    return f"{line}: {verdict.problem}. {reason or ''}".strip()


def run_own_steps(scenario: Scenario, machine: Machine) -> None:
    """An author's steps must all do as they say. A broken invariant may be the lesson's point."""
    for verdict in run_scenario(scenario, machine, checks_invariants=False):
        if problem := complaint(verdict):
            raise LessonError(problem, line=verdict.line.line)
