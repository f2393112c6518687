"""The one guest on which a search runs all its schedules."""

import threading

from pagewalk.errors import GO_BACK, MachineError
from pagewalk.explore.batcher import DivergedError
from pagewalk.explore.legs import Fork
from pagewalk.explore.trial import Trial
from pagewalk.guest.config import Accel
from pagewalk.guest.guest import Guest
from pagewalk.osv.boot import Osv, build_for
from pagewalk.scenario import Scenario

ATTEMPTS = 3


class Rig:
    """Resets the subsystem inside the guest between trials, and boots only after a loss."""

    def __init__(self, scenario: Scenario, accel: Accel, osv: Osv | None = None) -> None:
        self._osv = osv
        self.build = build_for(scenario.machine, osv)
        self.closed = False
        self._scenario = scenario
        self._accel: Accel = accel
        self._guest: Guest | None = None
        self._used: Guest | None = None
        self._lock = threading.Lock()

    def lowest_address(self) -> int:
        """The lowest that the kernel would choose by itself."""
        return self._booted().state.get("geometry.superblock_base")

    def run(self, fork: Fork) -> Trial | None:
        """None if the fork's beginning cannot be repeated."""
        for attempt in range(ATTEMPTS):
            guest = self._booted()
            trial = Trial(guest, self._scenario, fork)
            try:
                if self._used is guest:
                    guest.reset()
                self._used = guest
                trial.run(runs_ahead=attempt == 0)
            except DivergedError:
                continue
            except MachineError as error:
                self._drop_guest()
                if self.closed:
                    raise
                # QEMU also exits when someone kills it, which is no fault of the schedule.
                if error.kind == "exit" and attempt == 0:
                    continue
                trial.find("panic", error.message.removesuffix(GO_BACK).strip())
            return trial
        return None

    def close(self) -> None:
        """Safe from any thread: a trial under way fails at once."""
        self.closed = True
        self._drop_guest()

    def _booted(self) -> Guest:
        with self._lock:
            if self.closed:
                raise MachineError("The search was stopped.", kind="closed")
            self._guest = self._guest or Guest(
                self._scenario.machine, accel=self._accel, osv=self._osv, build=self.build
            )
            return self._guest

    def _drop_guest(self) -> None:
        with self._lock:
            guest, self._guest = self._guest, None
        if guest:
            guest.close()
