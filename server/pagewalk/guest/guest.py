"""A booted kernel, and the commands that its agent takes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Self

from pagewalk.errors import MachineError
from pagewalk.guest.config import Accel, MachineConfig
from pagewalk.guest.link import RECORD_TYPES, Link, Record, garbled
from pagewalk.guest.qemu import Qemu
from pagewalk.guest.recording import Recording
from pagewalk.guest.results import Held, Outcome, Progress
from pagewalk.guest.waits import describe_wait
from pagewalk.wire import schema
from pagewalk.wire.state import Change, State, Step

Sink = Callable[[list[Step]], None]

_STEP = RECORD_TYPES["step"]
_CHANGE = RECORD_TYPES["change"]
_OBSERVED = RECORD_TYPES["observed"]
_CACHED = RECORD_TYPES["cached"]
_FLUSHED = RECORD_TYPES["flushed"]
_ZEROED = RECORD_TYPES["zeroed"]
_FINISHED = RECORD_TYPES["finished"]
_HELD = RECORD_TYPES["held"]
_VIOLATION = RECORD_TYPES["violation"]

_FIELD_COUNT = len(schema.FIELD_BY_ID)
_PROBE_COUNT = len(schema.PROBE_BY_ID)
_WAIT_KINDS = schema.FIELDS["core.waits_for"].names
# The longest array of entities is LLFree's rows on the largest machine.
_LONGEST_RUN = 2**19
_LINEAR_MAP_SIZE = 2**39
_UPPER_HALF = 2**47


@lru_cache(maxsize=256)
def _probe_bits(names: frozenset[str]) -> tuple[int, ...]:
    bits = sum(1 << schema.PROBES[name].id for name in names)
    return tuple(bits >> 64 * word & schema.WORD_MASK for word in range(4))


class Guest:
    """Every method blocks, and only `close` may be called while another is running.

    With a `sink` the guest records: the sink gets each step, whole and in order, and `state` is
    the boot snapshot with all their changes applied. Recording never alters what the cores do.
    """

    def __init__(
        self, config: MachineConfig, *, accel: Accel = "tcg", sink: Sink | None = None
    ) -> None:
        self.config = config
        self.sink = sink
        self._files: dict[int, str] = {}
        self._raw_writers: set[int] = set()
        self._qemu = Qemu(config, accel)
        try:
            self.pid = self._qemu.pid
            self._link = Link(self._qemu)
            self._link.await_boot()
            self.state = self.snapshot()
        except BaseException:
            self.close()
            raise
        self._linear_base = self.state.get("geometry.linear_base")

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
    def state(self) -> State:
        return self._recording.state

    @state.setter
    def state(self, state: State) -> None:
        self._recording = Recording(state)

    def start(self, core: int, function: str, args: Sequence[int]) -> None:
        """Gives an idle core a call, and holds it before `call_begin`."""
        self._run(self._call_words(core, function, args), movers=0)

    def advance(
        self, stop_before: frozenset[str] = frozenset(), cores: Iterable[int] | None = None
    ) -> Progress:
        """Moves the calls of `cores` by one step or more, until a probe in `stop_before`.

        It also returns when none of them can move. Every core answers their shootdowns meanwhile.
        """
        movers = schema.WORD_MASK if cores is None else sum(1 << core for core in set(cores))
        return self._run({"start_core": 0}, movers=movers, stop_before=stop_before)

    def run(self, core: int, function: str, args: Sequence[int]) -> Progress:
        """Starts a call and moves it alone, until it ends or blocks, in one round trip."""
        return self._run(self._call_words(core, function, args), movers=1 << core)

    def call(self, function: str, *args: int, core: int = 0) -> Outcome:
        """Runs a call to its end, on a machine where no other call can block it."""
        progress = self.run(core, function, args)
        if core not in progress.finished:
            cause = f"{function} waits for something that no core will do. Start a new machine."
            raise MachineError(cause, kind="hang")
        return progress.finished[core]

    def snapshot(self) -> State:
        state = State()
        for kind, _, field, run, key, _, value, _ in self._records("snapshot"):
            if kind != _CHANGE or field >= _FIELD_COUNT or run > _LONGEST_RUN:
                raise garbled("a malformed snapshot")
            state.set(field, key, value, run)
        return state

    def check(self) -> list[str]:
        """The invariants that do not hold. Meaningful only while no call is under way."""
        violations = []
        for kind, _, violation, _, first, second, _, _ in self._records("check"):
            if kind != _VIOLATION or violation >= len(schema.VIOLATION_BY_ID):
                raise garbled("a malformed check")
            violations.append(schema.VIOLATION_BY_ID[violation].format(first, second))
        return violations

    def _records(self, command: str) -> Iterator[Record]:
        for batch in self._link.exchange(command):
            yield from batch

    def _call_words(
        self, core: int, function: str, args: Sequence[int]
    ) -> dict[str, int | tuple[int, ...]]:
        definition = schema.FUNCTIONS[function]
        words = definition.all_args(args)
        if function == "store" and self._is_kernel_memory(words[0]):
            self._raw_writers.add(core)
        return {"start_core": core + 1, "function": definition.id, "args": words}

    def _is_kernel_memory(self, address: int) -> bool:
        return address >= _UPPER_HALF or -8 < address - self._linear_base < _LINEAR_MAP_SIZE

    def _run(
        self,
        start: dict[str, int | tuple[int, ...]],
        *,
        movers: int,
        stop_before: frozenset[str] = frozenset(),
    ) -> Progress:
        progress = Progress({}, {})
        sink = self.sink
        batches = self._link.exchange(
            "run",
            recording=sink is not None,
            seed=self.config.seed,
            movers=movers,
            stop_before=_probe_bits(stop_before),
            **start,
        )
        try:
            for batch in batches:
                if sink is not None and (steps := self._recording.take_closed_steps()):
                    sink(steps)
                self._read(batch, progress)
            if sink is not None and self._raw_writers and movers:
                self._catch_up_with_raw_writes()
        finally:
            # Also after a panic, whose last steps are the interesting ones.
            if sink is not None and (steps := self._recording.take_all_steps()):
                sink(steps)
        self._raw_writers -= progress.finished.keys()
        return progress

    def _catch_up_with_raw_writes(self) -> None:
        """A store into the kernel's own memory changes structures behind the tracked fields."""
        for change in list(self.state.changes_to(self.snapshot())):
            self._recording.change(change)

    def _read(self, records: Iterator[Record], progress: Progress) -> None:
        recording, cores = self._recording, self.config.cores
        for kind, core, ident, count, first, second, third, file in records:
            if kind == _CHANGE and ident < _FIELD_COUNT and 0 < count <= _LONGEST_RUN:
                recording.change(Change(ident, first, second, third, count))
            elif kind == _OBSERVED and ident < _FIELD_COUNT:
                recording.observe(ident, first, third)
            elif core >= cores:
                raise garbled("a record of a core that it does not have")
            elif kind == _STEP and ident < _PROBE_COUNT:
                recording.begin_step(ident, core, (first, second, third), (self._file(file), count))
            elif kind == _CACHED:
                recording.cached(core, first)
            elif kind == _FLUSHED:
                recording.flushed(core, first, second)
            elif kind == _ZEROED:
                recording.zeroed(first)
            elif kind == _FINISHED and (second == 0 or second in schema.ERROR_BY_CODE):
                progress.finished[core] = Outcome.from_words(first, second)
            elif kind == _HELD and ident < _PROBE_COUNT and first < len(_WAIT_KINDS):
                wait = describe_wait(_WAIT_KINDS[first], second, third) if first else None
                progress.held[core] = Held(schema.PROBE_BY_ID[ident].name, wait)
            else:
                raise garbled("a malformed record")

    def _file(self, pointer: int) -> str:
        if pointer not in self._files:
            self._files[pointer] = self._link.text_at(pointer)
        return self._files[pointer]
