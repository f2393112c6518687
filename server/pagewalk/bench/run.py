"""Measures the cases of one wish.

The machines of a benchmark take turns, pass by pass, so that a slow minute of the host's meets them
all alike. Only one runs at a time.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from pagewalk.bench import host
from pagewalk.bench.cases import Case, Wishes, batches_of, cases_for
from pagewalk.bench.clock import Clock
from pagewalk.bench.code_size import code_size
from pagewalk.bench.linux import Linux
from pagewalk.bench.plan import Plan, Report
from pagewalk.bench.rows import Row
from pagewalk.bench.samples import Samples
from pagewalk.bench.subjects import OwnKernel, Subject
from pagewalk.errors import InputError, PagewalkError
from pagewalk.guest.assets import KERNEL_FOR_BENCHMARKS
from pagewalk.guest.boards import LINUX_OPTIONS, Timing
from pagewalk.guest.config import format_size

USUAL_REPEATS = 7
# Unless the user has chosen the repeats, a slow machine ends early.
FEWEST_REPEATS = 2
SECONDS_FOR_A_MACHINE = 10


class Run:
    """Iterating it does the work. It gives a case before each of the `total` passes."""

    def __init__(self, wishes: Wishes) -> None:
        self.wishes = wishes
        self.rows: list[Row] = []
        self._cases = cases_for(wishes)
        self._rounds = wishes.warmups + (wishes.repeats or USUAL_REPEATS)
        self.total = sum(self._rounds + self._counts_instructions(case) for case in self._cases)
        # A build of the user's own may be of either kind.
        own = None if wishes.machine.kernel else KERNEL_FOR_BENCHMARKS
        self._build = wishes.machine.build(wishes.osv.image if wishes.osv else own)
        self._qemu_version = host.qemu_version()
        self._subjects: set[Subject] = set()
        self._is_stopped = False

    def __iter__(self) -> Iterator[Case]:
        try:
            for batch in batches_of(self._cases):
                yield from self._measure([Samples(case) for case in batch])
        except PagewalkError:
            if not self._is_stopped:
                raise

    def stop(self) -> None:
        """Any thread may call it. The rows so far stay."""
        self._is_stopped = True
        for subject in self._subjects.copy():
            subject.close()

    def _measure(self, batch: list[Samples]) -> Iterator[Case]:
        if batch[0].case.benchmark == "boot":
            yield from self._take_turns(batch, [self._time_boot] * len(batch))
        else:
            yield from self._time_calls(batch)
        for samples in batch:
            if self._counts_instructions(case := samples.case):
                yield case
                with self._booted(case, "instructions") as subject:
                    samples.counted = {plan: _follow(subject, case, plan) for plan in case.plans}
        self.rows += [self._row(each.case, figures) for each in batch for figures in each.figures()]

    def _time_calls(self, batch: list[Samples]) -> Iterator[Case]:
        with ExitStack() as stack:
            subjects = [stack.enter_context(self._booted(each.case, "time")) for each in batch]
            clocks = list(map(Clock, subjects))
            yield from self._take_turns(batch, [partial(_time_plans, each) for each in subjects])
            for samples, subject, clock in zip(batch, subjects, clocks, strict=True):
                samples.tick_ns = clock.tick_ns()
                if samples.case.benchmark == "heaps":
                    self._size_up_heaps(subject, samples)
                if broken := subject.check():
                    cause = f"After {samples.case}, an invariant does not hold"
                    raise PagewalkError(f"{cause}: {broken[0]}.")

    def _size_up_heaps(self, subject: Subject, samples: Samples) -> None:
        for plan in samples.case.plans:
            samples.of_variants[plan.variant] = {
                "least_memory": _follow(subject, samples.case, plan._replace(size=0)).used_bytes,
                "code_size": code_size(self._build, str(plan.variant)),
            }

    def _take_turns(
        self, batch: list[Samples], passes: list[Callable[[Samples], None]]
    ) -> Iterator[Case]:
        for number in range(self._rounds):
            for samples, make_pass in zip(batch, passes, strict=True):
                yield samples.case
                if number < self.wishes.warmups:
                    make_pass(Samples(samples.case))
                elif not self._has_enough(samples):
                    started = time.monotonic()
                    make_pass(samples)
                    samples.repeats += 1
                    samples.seconds += time.monotonic() - started

    def _has_enough(self, samples: Samples) -> bool:
        is_slow = samples.seconds > SECONDS_FOR_A_MACHINE and samples.repeats >= FEWEST_REPEATS
        return is_slow and self.wishes.repeats is None

    def _time_boot(self, samples: Samples) -> None:
        started = time.perf_counter_ns()
        with self._booted(samples.case, None):
            samples.boot_ns.append(time.perf_counter_ns() - started)

    def _counts_instructions(self, case: Case) -> bool:
        is_about_calls = case.benchmark not in ("boot", "overhead", "vmcache")  # it polls a disk
        return self.wishes.counts_instructions and case.config.cores == 1 and is_about_calls

    @contextmanager
    def _booted(self, case: Case, timing: Timing) -> Iterator[Subject]:
        wishes = self.wishes
        if case.system == "linux" and wishes.linux:
            subject: Subject = Linux(case.config, wishes.accel, timing, wishes.linux)
        else:
            subject = OwnKernel(case.config, wishes.accel, timing, self._build, wishes.osv)
        self._subjects.add(subject)
        try:
            if self._is_stopped:
                raise PagewalkError("The run was stopped.")
            yield subject
        finally:
            subject.close()
            self._subjects.remove(subject)

    def _row(self, case: Case, figures: dict[str, Any]) -> Row:
        config, linux = case.config, self.wishes.linux if case.system == "linux" else None
        own_options = config.model_dump(mode="json") | {"tunings": list(config.tunings_in_effect)}
        return Row(
            benchmark=case.benchmark,
            system=case.system,
            cores=config.cores,
            memory=config.memory,
            warmups=self.wishes.warmups,
            note=case.note,
            kernel=f"Linux {linux.version}" if linux else self._build.name,
            build=linux.id if linux else self._build.id,
            options={"command_line": LINUX_OPTIONS} if linux else own_options,
            seed=config.seed,
            accelerator=self.wishes.accel,
            qemu_version=self._qemu_version,
            host_cpu=host.cpu_name(),
            host_cpus=host.cpu_count(),
            oversubscribed=config.cores > host.cpu_count(),
            **figures,
        )


def _time_plans(subject: Subject, samples: Samples) -> None:
    for plan in samples.case.plans:
        samples.timed.setdefault(plan, []).append(_follow(subject, samples.case, plan))


def _follow(subject: Subject, case: Case, plan: Plan) -> Report:
    if case.benchmark in ("overhead", "vmcache", "heaps"):
        subject.forget()
    report = subject.follow(plan)
    if report.failed_calls and case.benchmark == "heaps":
        raise InputError(
            f"The heap `{plan.variant}` has not served the trace in "
            f"{format_size(case.config.heap_size)}: a malloc failed, or a block was overwritten. "
            "If it only needs more, give a larger `heap_size` and twice that `memory`."
        )
    if report.failed_calls:
        raise InputError(
            f"In {case}, {report.failed_calls:,} calls failed, most likely because "
            f"{format_size(case.config.memory)} of memory is too little. Give more, or fewer pages."
        )
    return report
