"""A booted kernel that follows plans."""

from typing import Protocol

from pagewalk.bench.malloc_trace import sqlite_trace
from pagewalk.bench.plan import Plan, Report
from pagewalk.builds.build import Build
from pagewalk.guest.boards import Timing
from pagewalk.guest.config import Accel, MachineConfig
from pagewalk.guest.guest import Guest
from pagewalk.osv.boot import Osv


class Subject(Protocol):
    def follow(self, plan: Plan) -> Report: ...

    def forget(self) -> None:
        """Gives back what earlier plans have made the kernel keep, if it can."""

    def check(self) -> list[str]:
        """The invariants that do not hold."""

    def close(self) -> None:
        """Any thread may call it."""


class OwnKernel:
    def __init__(
        self, config: MachineConfig, accel: Accel, timing: Timing, build: Build, osv: Osv | None
    ) -> None:
        self._guest = Guest(config, accel=accel, osv=osv, build=build, timing=timing)

    def follow(self, plan: Plan) -> Report:
        if plan.benchmark == "heaps" and (disk := self._guest.qemu.disk):
            disk.write(0, sqlite_trace().packed)
        return Report.unpack(self._guest.run_benchmark(plan.pack()))

    def forget(self) -> None:
        self._guest.reset()

    def check(self) -> list[str]:
        return self._guest.check()

    def close(self) -> None:
        self._guest.close()
