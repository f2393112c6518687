"""Moving a machine: by steps, through a scenario or a log, and in workloads."""

import time
from typing import Literal

from pagewalk.client.distributions import Amount, Distribution, request_for
from pagewalk.client.files import Source, find_file
from pagewalk.client.measures import Measures
from pagewalk.client.reading import Reading
from pagewalk.client.reports import Exploration, Replay, Step
from pagewalk.client.table import Table
from pagewalk.errors import InputError
from pagewalk.wire.schema import Detail

LOOK_SECONDS = 0.05
_ENDING_WORKLOADS = ("fill", "clear", "app", "btree", "oltp-olap", "heap-trial")


class Running(Reading):
    def step(
        self, detail: Detail = "phase", *, until: str | None = None, core: int | None = None
    ) -> list[Step]:
        """Moves the calls under way up to the next probe of a detail, or the one named `until`.

        Gives the steps taken, and none if nothing could move. With `core`, only that core moves.
        """
        before = self.position
        how = {"probe": until} if until else {"detail": detail}
        after = self._remote.settle(self._remote.post("/advance", **how, core=core))["steps"]
        return self.steps(before, after)

    def finish(self, core: int | None = None) -> None:
        """Runs one core's call to its end, or all calls and the rest of the scenario."""
        self._remote.settle(self._remote.post("/advance", detail="end", core=core))

    def run(self) -> Table:
        """Runs the scenario to its end. Gives its lines, and whether each met its expectation."""
        if (self.status()["program"] or {}).get("kind") != "scenario":
            raise InputError("This machine has no scenario. Start one with Machine.open().")
        self.finish()
        lines = Table(line for _, line in self._remote.window("/program"))
        return lines.select("line", "core", "do", "expect", "passed", "problem")

    def replay(self, log: Source, *, touch: bool = False, every: int | None = None) -> Replay:
        """Replays an strace log: an example such as "java.strace", a path, or the text.

        `touch` adds a store to the writable pages. `every` takes the measures after every so many
        calls, and at the end.
        """
        remote = self._remote
        file = find_file(log, remote.server)
        with remote.cancelling():
            options = {"on": remote.id, "touch": touch, "every": every}
            status = remote.settle(remote.ask(lambda: file.open_on(remote.server, **options)))
        if status["notice"]:
            raise InputError(status["notice"])
        summary = status["program"]["summary"]
        counts = ("calls", "replayed", "skipped", "mismatched", "mapped_bytes", "threads")
        samples = Table(sample for _, sample in remote.window("/samples")) if every else Table()
        return Replay(**{name: summary[name] for name in counts}, samples=samples, summary=summary)

    def churn(
        self,
        count: int,
        *,
        sizes: Distribution | Amount,
        lifetimes: Distribution | Amount,
        touch: float = 0.0,
        call: Literal["mmap", "malloc"] = "mmap",
        cores: int | None = None,
        seed: int = 0,
        parallel: bool = False,
    ) -> Measures:
        """Allocates `count` times inside the guest, and frees each when its lifetime is over.

        A lifetime counts its core's later allocations. What is still alive stays, and the next
        churn goes on from there. Gives the measures afterwards, which repeat unless `parallel`.
        """
        with self._remote.cancelling():
            status = self._remote.post(
                "/churn",
                count=count,
                sizes=request_for(sizes),
                lifetimes=request_for(lifetimes),
                touch=float(touch),
                call=call,
                seed=seed,
                parallel=parallel,
                **({} if cores is None else {"cores": cores}),
            )
        self._remote.tell(self._remote.settle(status))
        return self.measure()

    def workload(self, name: str, *, count: int = 1000, seconds: float | None = None) -> Measures:
        """Lets all cores run freely, until they stop or for `seconds`. Gives what that changed.

        "mixed", "bulk-mmap" and "pipeline" run for a second unless told otherwise, and the others
        stop by themselves. The host decides how the cores interleave, so runs differ.
        """
        if seconds is None and name not in _ENDING_WORKLOADS:
            seconds = 1
        before = self.measure()
        with self._remote.cancelling("/pause"):
            status = self._remote.post("/workload", name=name, count=count)
            deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
            while status["live"] and status["live"]["running"] and time.monotonic() < deadline:
                time.sleep(max(0, min(LOOK_SECONDS, deadline - time.monotonic())))
                status = self.status()
            self._remote.settle(self._remote.post("/pause"))
        return self.measure() - before

    def explore(self, *, preemptions: int = 2, max_schedules: int | None = None) -> Exploration:
        """Tries the interleavings of its scenario, or of its calls that overlapped."""
        bounds = {} if max_schedules is None else {"max_schedules": max_schedules}
        with self._remote.cancelling("/explore", "DELETE"):
            search = self._remote.post("/explore", preemptions=preemptions, **bounds)["exploration"]
            while search["running"]:
                time.sleep(LOOK_SECONDS)
                search = self.status()["exploration"]
        failure = search["failure"]
        return Exploration(
            search["tried"],
            search["complete"],
            failure and failure["text"],
            (failure or search)["preemptions"],
        )
