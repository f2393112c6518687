"""A booted kernel, and the commands that its agent takes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Self

from pagewalk.builds.build import Build
from pagewalk.errors import InputError, MachineError
from pagewalk.guest.boards import Timing
from pagewalk.guest.churn import ChurnPlan
from pagewalk.guest.config import Accel, MachineConfig
from pagewalk.guest.link import RECORD_TYPES, Link, Record, Word, garbled
from pagewalk.guest.needs import check_machine, check_workload
from pagewalk.guest.qemu import Qemu
from pagewalk.guest.reader import Reader, read_state
from pagewalk.guest.recording import Recording
from pagewalk.guest.results import Outcome, Progress, Summary
from pagewalk.guest.script import CAPACITY, Instruction, Move, Start, encode
from pagewalk.guest.translations import Hazard
from pagewalk.guest.waits import lock_name
from pagewalk.osv.boot import Osv, build_for
from pagewalk.wire import schema
from pagewalk.wire.state import State, Step

Sink = Callable[[list[Step]], None]
Place = tuple[str, int]  # a file and a line

MOST_PAGES_PER_CORE = 2**20

_PROBE_WORDS = -(-len(schema.PROBES) // 64)
_RUNS = ("run", "run_program_calls")


@lru_cache(maxsize=256)
def _probe_bits(names: frozenset[str]) -> tuple[int, ...]:
    bits = sum(1 << schema.PROBES[name].id for name in names)
    return tuple(bits >> 64 * word & schema.WORD_MASK for word in range(_PROBE_WORDS))


def _core_bits(cores: Iterable[int]) -> int:
    return sum(1 << core for core in set(cores))


class Guest:
    """Every method blocks, and only `close` may be called while another is running.

    With a `sink` the guest records: the sink gets each step, whole and in order, and `state` is
    the boot snapshot with all their changes applied. Recording never alters what the cores do.
    """

    def __init__(
        self,
        config: MachineConfig,
        *,
        accel: Accel = "tcg",
        sink: Sink | None = None,
        has_stub: bool = False,
        osv: Osv | None = None,
        build: Build | None = None,
        timing: Timing = None,
    ) -> None:
        self.config = config
        self.build = build or build_for(config, osv)
        check_machine(config, self.build, osv)
        self.sink = sink
        self.is_free_running = False
        self._is_in_run = False
        self._written_at: tuple[int, Place] | None = None  # by gdb, during this run
        self._qemu = Qemu(
            config, accel, self.build.image, has_stub=has_stub, osv=osv, timing=timing
        )
        try:
            self.pid = self._qemu.pid
            self._link = Link(self._qemu, self.build.application)
            self._link.await_boot()
            self._reader = Reader(self.snapshot(), config, self._link.place_of)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._qemu.close()

    def ensure_alive(self) -> None:
        """Notices, without asking the guest, that QEMU is gone."""
        if self._qemu.has_exited():
            raise MachineError(self._qemu.cause_of_exit(), kind="exit")

    @property
    def qemu(self) -> Qemu:
        return self._qemu

    @property
    def link(self) -> Link:
        return self._link

    @property
    def state(self) -> State:
        return self._reader.recording.state

    @state.setter
    def state(self, state: State) -> None:
        self._reader.recording = Recording(state)

    @property
    def steps_seen(self) -> int:
        """How many steps the sink has had. Set it, with `state`, after a replay without one."""
        return self._reader.steps

    @steps_seen.setter
    def steps_seen(self, steps: int) -> None:
        self._reader.steps = steps

    @property
    def progress(self) -> Progress:
        """Of the latest command, as far as it got if it failed."""
        return self._reader.progress

    @property
    def progress_under_way(self) -> Progress | None:
        """Of a run that has not ended. Its last move has no end either."""
        if not self._is_in_run:
            return None
        mover = self._reader.open_mover
        unfinished = [] if mover is None else [Move(mover)]
        return replace(self.progress, moves=[*self.progress.moves, *unfinished])

    @property
    def latest_core(self) -> int:
        """The one that made the latest recorded step."""
        return self._reader.latest_core

    @property
    def hazards(self) -> list[Hazard]:
        return self._reader.translations.hazards

    @property
    def first_damage(self) -> int | None:
        """The position before the first recorded store into the kernel's own structures."""
        return self._reader.first_damage

    def start(self, core: int, function: str, args: Sequence[int]) -> None:
        """Gives an idle core a call, and holds it before `call_begin`."""
        self._run_started(Start(core, function, tuple(args)), movers=0)

    def advance(
        self,
        stop_before: frozenset[str] = frozenset(),
        cores: Iterable[int] | None = None,
        *,
        until_end_of: Iterable[int] = (),
    ) -> Progress:
        """Moves the calls of `cores` by one step or more, until a probe in `stop_before`.

        It also returns when none of them can move, or a call ends on a core in `until_end_of`.
        Every core answers their shootdowns meanwhile, and they answer those of any core.
        """
        movers = schema.WORD_MASK if cores is None else _core_bits(cores)
        self._reader.progress = Progress()
        return self._run((), movers, stop_before, until_end_of=_core_bits(until_end_of))

    def follow(
        self,
        script: Sequence[Instruction],
        *,
        stop_before: frozenset[str] = frozenset(),
        step_limit: int | None = None,
        log_turns: bool = False,
    ) -> Progress:
        """Does as told, until a probe in `stop_before` or until the position is `step_limit`."""
        progress = self._reader.progress = Progress()
        limit = schema.WORD_MASK if step_limit is None else step_limit
        for first in range(0, max(len(script), 1), CAPACITY):
            part = script[first : first + CAPACITY]
            self._run(part, 0, stop_before, step_limit=limit, logs_turns=log_turns)
            if progress.followed < first + len(part):
                break
        return progress

    def run(self, core: int, function: str, args: Sequence[int]) -> Progress:
        """Starts a call and moves it alone, until it ends or blocks, in one round trip."""
        return self._run_started(Start(core, function, tuple(args)), movers=1 << core)

    def call(self, function: str, *args: int, core: int = 0) -> Outcome:
        """Runs a call to its end, on a machine where no other call can block it."""
        progress = self.run(core, function, args)
        if core not in progress.finished:
            cause = f"{function} waits for something that no core will do."
            raise MachineError(cause, kind="hang")
        return progress.finished[core]

    def reset(self) -> None:
        """Makes the subsystem as it was at boot, without a boot. Calls under way are dropped."""
        assert self.sink is None
        if self._qemu.disk:
            self._qemu.disk.clear()
        for _ in self._records("reset"):
            raise garbled("records for a reset")
        self._reader = Reader(self.state, self.config, self._link.place_of)

    def snapshot(self) -> State:
        return self._state_from("snapshot")

    def check(self) -> list[str]:
        """The invariants that do not hold. Meaningful only while no call is under way."""
        violations = []
        for kind, _, violation, _, first, second, _, _ in self._records("check"):
            if kind != RECORD_TYPES["violation"] or violation >= len(schema.VIOLATION_BY_ID):
                raise garbled("a malformed check")
            violations.append(schema.VIOLATION_BY_ID[violation].format(first, second))
        return violations + [hazard.text for hazard in self.hazards if not hazard.by_application]

    def measure(self) -> dict[str, int]:
        """Meaningful only while no call is under way."""
        records = list(self._records("measure"))
        if not records:
            raise InputError("A tree of the kernel's is too damaged to measure. Check the machine.")
        if [kind for kind, *_ in records] != [RECORD_TYPES["measure"]] * len(schema.MEASURES):
            raise garbled("malformed measures")
        return {name: record[4] for name, record in zip(schema.MEASURES, records, strict=True)}

    def start_workload(self, name: str, count: int) -> None:
        """Sets all cores running at once. Only `summary` may follow, until `pause_workload`."""
        if name not in schema.WORKLOADS:
            choices = ", ".join(schema.WORKLOADS)
            raise InputError(f"There is no workload {name[:40]!r}. Choose from {choices}.")
        if not 1 <= count <= MOST_PAGES_PER_CORE:
            raise InputError(f"A workload's count is 1 to {MOST_PAGES_PER_CORE:,}, not {count:,}.")
        self._require_rest("A workload")
        check_workload(name, self.build, lambda: self.state if self.sink else self.snapshot())
        workload = list(schema.WORKLOADS).index(name)
        self._exchange(
            "start_workload", workload=workload, workload_count=count, seed=self.config.seed
        )
        self.is_free_running = True

    def plan_churn(self, plan: ChurnPlan) -> None:
        """`run_churn` follows the plan. No call may be made until `end_churn`."""
        words = plan.words(self.config.cores)
        self._require_rest("A churn")
        self._exchange("plan_churn", **words)

    def run_churn(self, seconds: float) -> int:
        """Runs for about that long at most, and parks the cores. Gives the allocations made."""
        self._link.give_up_after(seconds)
        self._exchange("run_churn")
        return self._link.read("churn_done")

    def end_churn(self) -> None:
        """All that it has done becomes one step."""
        self._record_free_run()

    def run_benchmark(self, plan: bytes) -> bytes:
        """Gives the report. pagewalk/bench/plan.py has the layout of both."""
        self._exchange("run_benchmark", bench_plan=plan)
        return self._link.read_all("bench_report")

    def start_program(self) -> None:
        """Lets a Linux program run as a workload does."""
        self._require_rest("The program")
        self._exchange("start_program")
        self.is_free_running = True

    def run_program_calls(
        self, on_arrival: Callable[[Start], None], *, seconds: float, hold: bool
    ) -> Progress:
        """Lets a Linux program run for a while, and records its calls one after the other.

        `progress` is that of the previous call during `on_arrival`, and of the last one at the
        end. With `hold`, the first call is only started.
        """

        def arrive(start: Start) -> None:
            self._pass_on(self._reader.recording.take_all_steps())
            on_arrival(start)
            self._reader.progress = Progress()

        self._require_rest("The program")
        self._reader.on_arrival = arrive
        self._link.give_up_after(seconds)
        self._run((), 0 if hold else schema.WORD_MASK, frozenset(), command="run_program_calls")
        return self.progress

    def _require_rest(self, who: str) -> None:
        if self.is_free_running:
            raise InputError(f"{who} is running already. Pause it first.")
        if held := self.follow(()).held:
            cause = f"Core {min(held)} is in a call."
            raise InputError(f"{cause} Run to the end before {who.lower()}.")
        if locks := self._state_from("summary").column("lock.state"):
            lock = lock_name(min(locks), self.config.design)
            raise InputError(f"{who} would wait for {lock}. Unlock it first.")

    def summary(self) -> Summary:
        state = self._state_from("summary")
        return Summary(state, bool(state.column("core.state")), self._link.read("free_bytes"))

    def pause_workload(self) -> None:
        """Parks the cores between calls. All that they have done becomes one step."""
        if self.is_free_running:
            self._record_free_run()
            self.is_free_running = False

    def _record_free_run(self) -> None:
        self._reader.progress = Progress()
        self._exchange("pause_workload")
        self._reader.translations.flushed_everywhere()

    def read_ahead(self) -> None:
        """While gdb halts the guest: passes on the steps that a run has completed so far."""
        if self._link.command in _RUNS:
            self._reader.read(self._link.records_so_far())
            self._pass_on(self._reader.recording.take_closed_steps())
        elif self._link.command is None:
            self._link.records_so_far()  # of a function that gdb has called

    def anticipate(self, halted: Callable[[], State]) -> None:
        """Before gdb writes, so that the kernel's latest write is not taken for one of gdb's."""
        if self._link.command in _RUNS and self._reader.recording.has_open_step:
            self._reader.recording.anticipate(halted())

    def record_write(self, state: State, core: int, place: Place) -> None:
        """While gdb halts the guest: a step leads to the state that it has made."""
        if self._link.command in _RUNS:
            self._written_at = core, place
            if self._reader.add_step("gdb_write", core, place, leading_to=state):
                self._reader.add_step("gdb_resume", self.latest_core, place)
                self._pass_on(self._reader.recording.take_closed_steps())
        elif not self.is_free_running:  # whose pause records all that has changed
            self._reader.add_step("gdb_write", core, place, leading_to=state)
            self._pass_on(self._reader.recording.take_all_steps())

    def _pass_on(self, steps: list[Step]) -> None:
        if self.sink is not None and steps:
            self.sink(steps)

    def _state_from(self, command: str) -> State:
        state = State()
        if read_state(self._records(command), state) is not None:
            raise garbled(f"a malformed {command}")
        return state

    def _records(self, command: str) -> Iterator[Record]:
        if command != "summary":
            self._refuse_while_free_running()
        for batch in self._link.exchange(command):
            yield from batch

    def _refuse_while_free_running(self) -> None:
        if self.is_free_running:
            raise InputError("The cores are running a workload. Pause it first.")

    def _run_started(self, start: Start, *, movers: int) -> Progress:
        self._reader.progress = Progress()
        progress = self._run((start,), movers, frozenset())
        if progress.diverged:
            raise garbled(f"word that core {start.core} cannot take a call")
        return progress

    def _run(
        self,
        script: Sequence[Instruction],
        movers: int,
        stop_before: frozenset[str],
        *,
        until_end_of: int = 0,
        step_limit: int = schema.WORD_MASK,
        logs_turns: bool = False,
        command: str = "run",
    ) -> Progress:
        self._refuse_while_free_running()
        progress = self.progress
        progress.held = {}
        self._reader.open_mover = None
        self._is_in_run = True
        try:
            self._exchange(
                command,
                script=encode(script, self.build.functions),
                script_length=len(script),
                seed=self.config.seed,
                movers=movers,
                until_end_of=until_end_of,
                stop_before=_probe_bits(stop_before),
                step_limit=step_limit,
                logs_turns=logs_turns,
            )
            if written_at := self._written_at:
                # The kernel may have been in the middle of a change that it never reports.
                self._written_at = None
                self.record_write(self.snapshot().with_observed_of(self.state), *written_at)
        except MachineError:
            if self._reader.open_mover is not None:
                progress.moves.append(Move(self._reader.open_mover))
            raise
        finally:
            self._is_in_run = False
        progress.followed += min(self._link.read("followed"), len(script))
        progress.diverged = bool(self._link.read("diverged"))
        return progress

    def _exchange(self, command: str, **words: Word) -> None:
        reader = self._reader
        reader.is_recording = self.sink is not None
        try:
            for batch in self._link.exchange(command, recording=reader.is_recording, **words):
                self._pass_on(reader.recording.take_closed_steps())
                reader.read(batch)
        finally:
            # Also after a panic, whose last steps are the interesting ones.
            self._pass_on(reader.recording.take_all_steps())
