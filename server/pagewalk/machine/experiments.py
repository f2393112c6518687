"""Measuring a machine that a server keeps, and running a churn on it."""

from pagewalk.errors import InputError
from pagewalk.guest.churn import MOST_ALIVE, ChurnPlan
from pagewalk.machine.jobs import Job, Pieces
from pagewalk.machine.machine import Machine
from pagewalk.machine.refusals import BusyError
from pagewalk.machine.session import Session

SLICE_SECONDS = 0.25
PATIENCE_SECONDS = 20


class Churning(Job):
    """Between its pieces the cores are parked. When it ends, all of it becomes one step."""

    def __init__(self, machine: Machine, count: int) -> None:
        super().__init__(f"Making {count:,} allocations")
        self._machine, self._count = machine, count
        self._done = 0
        self._cut_short_before = machine.measure()["churn_cut_short"]

    def progress(self) -> tuple[int, int]:
        return self._done, self._count

    def pieces(self) -> Pieces:
        while self._done < self._count:
            self._done = self._machine.run_churn(SLICE_SECONDS)
            yield

    def conclude(self) -> str | None:
        self._machine.end_churn()
        if self._done < self._count:
            return f"Cancelled after {self._done:,} allocations. The machine can go on from here."
        if cut_short := self._machine.measure()["churn_cut_short"] - self._cut_short_before:
            return (
                f"{cut_short:,} allocations were freed before their time, since a core of this "
                f"machine keeps at most {MOST_ALIVE // self._machine.config.cores:,} alive. "
                "Give shorter lifetimes."
            )
        return None


def churn(session: Session, plan: ChurnPlan) -> None:
    """Returns when it has ended, or else leaves it as the machine's job."""
    with session.command():
        if session.process:
            raise InputError("This machine's cores run a program. Start a new one for that.")
        job = Churning(session.machine, plan.count)
        session.machine.plan_churn(plan)
        session.slot.pinned = True
        session.start_job(job)
    job.ended.wait(PATIENCE_SECONDS)


def measure(session: Session) -> dict[str, int]:
    with session.using():
        session.refuse_if_free()
        session.machine.ensure_alive()
        if session.machine.running:
            raise BusyError(
                f"Core {min(session.machine.running)} is in a call, and measures are taken "
                "between calls. Run to the end first."
            )
        return session.machine.measure()
