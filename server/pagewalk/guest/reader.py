"""Makes sense of the records of a run. Nothing that the guest wrote is trusted."""

from collections.abc import Callable, Iterator
from functools import cache

from pagewalk.guest.config import MachineConfig
from pagewalk.guest.link import RECORD_TYPES, Record, garbled
from pagewalk.guest.recording import Recording
from pagewalk.guest.results import Ending, Held, Outcome, Progress, Tally, Turn
from pagewalk.guest.script import Answer, Move, Start, append_move
from pagewalk.guest.translations import Translations
from pagewalk.guest.waits import cores_in, describe_wait, lock_name
from pagewalk.wire import schema
from pagewalk.wire.state import Change, State

_STEP = RECORD_TYPES["step"]
_CHANGE = RECORD_TYPES["change"]
_OBSERVED = RECORD_TYPES["observed"]
_KEYFRAME = RECORD_TYPES["keyframe"]
_TURN = RECORD_TYPES["turn"]

_FIELD_COUNT = len(schema.FIELD_BY_ID)
_PROBE_NAMES = tuple(probe.name for probe in schema.PROBE_BY_ID)
_PROBE_COUNT = len(_PROBE_NAMES)
_FUNCTIONS = tuple(schema.FUNCTIONS.values())
_WAIT_KINDS = schema.FIELDS["core.waits_for"].names
# The longest array of entities is LLFree's rows on the largest machine.
_LONGEST_RUN = 2**19
_LARGEST_BLOCK = 1024


def read_state(records: Iterator[Record], state: State) -> Record | None:
    """Reads the changes of a snapshot into `state`, and gives the first record that is none."""
    for record in records:
        kind, _, field, run, key, _, value, _ = record
        if kind != _CHANGE:
            return record
        if field >= _FIELD_COUNT or run > _LONGEST_RUN:
            raise garbled("a malformed snapshot")
        state.set(field, key, value, run)
    return None


class Reader:
    """Steps go to `recording`, and all else to `progress`."""

    def __init__(
        self, state: State, config: MachineConfig, place_of: Callable[[int, int], tuple[str, int]]
    ) -> None:
        self.recording = Recording(state)
        self.translations = Translations()
        self.progress = Progress()
        self.is_recording = False
        self.steps = 0
        self.latest_core = 0
        self.first_damage: int | None = None
        self.open_mover: int | None = None  # a core with steps that no move accounts for yet
        self.on_arrival: Callable[[Start], None] | None = None
        self._first_arguments: tuple[int, ...] = ()
        self._config = config
        self._place_of = cache(place_of)
        self._keyframe: State | None = None
        self._tally = Tally()
        self._reasons: dict[int, str] = {}
        self._stale: set[int] = set()
        self._readers: dict[int, Callable[[Record], None]] = {
            kind: reader
            for name, kind in RECORD_TYPES.items()
            if (reader := getattr(self, f"_read_{name}", None))
        }

    def read(self, records: Iterator[Record]) -> None:
        recording, cores = self.recording, self._config.cores
        if self._keyframe is not None:
            self._continue_keyframe(records, self._keyframe)
        for record in records:
            kind, core, ident, count, first, second, third, file = record
            if kind == _CHANGE and ident < _FIELD_COUNT and 0 < count <= _LONGEST_RUN:
                recording.change(Change(ident, first, second, third, count))
            elif kind == _OBSERVED and ident < _FIELD_COUNT:
                recording.observe(ident, first, third)
            elif core >= cores:
                raise garbled("a record of a core that it does not have")
            elif kind == _STEP and ident < _PROBE_COUNT:
                recording.begin_step(
                    ident, core, (first, second, third), self._place_of(file, count)
                )
                self.steps += 1
                self.latest_core = core
                self.open_mover = None if _PROBE_NAMES[ident] == "tlb_answer" else core
            elif kind == _TURN and ident < _PROBE_COUNT:
                self.progress.turns.append(Turn(core, _PROBE_NAMES[ident], count, first))
            elif kind == _KEYFRAME and ident:
                self._continue_keyframe(records, State())
            elif reader := self._readers.get(kind):
                reader(record)
            else:
                raise garbled("a malformed record")

    def add_step(
        self, probe: str, core: int, at: tuple[str, int], *, leading_to: State | None = None
    ) -> bool:
        """A step that no core made. One that would lead to the present state is left out."""
        if leading_to and leading_to.columns == self.recording.state.columns:
            return False
        self.recording.begin_step(schema.PROBES[probe].id, core, (0, 0, 0), at)
        self.steps += 1
        if leading_to:
            self.recording.catch_up(leading_to.copy(), with_observed=True)
        return True

    def _continue_keyframe(self, records: Iterator[Record], state: State) -> None:
        """A keyframe can be longer than the ring."""
        end = read_state(records, state)
        self._keyframe = state if end is None else None
        if end is None:
            return
        kind, _, _, is_after_workload, *_ = end
        if kind != _KEYFRAME:
            raise garbled("a keyframe without an end")
        differs = self.recording.catch_up(state, with_observed=bool(is_after_workload))
        if differs and not is_after_workload:
            self._note_damage()

    def _read_cached(self, record: Record) -> None:
        _, core, _, _, page, frame, _, _ = record
        cores = self.translations.cached(core, page, frame)
        if self.is_recording:
            self.recording.cached(page, cores)

    def _read_flushed(self, record: Record) -> None:
        _, core, _, _, start, size, _, _ = record
        pages = self.translations.flushed(core, start, size)
        if self.is_recording:
            self.recording.flushed(core, pages)

    def _read_freed(self, record: Record) -> None:
        _, _, by_application, _, first, count, _, _ = record
        step = self.steps if self.is_recording else None
        self.translations.freed(first, count, by_application=bool(by_application), step=step)

    def _read_zeroed(self, record: Record) -> None:
        _, _, _, _, first, count, _, _ = record
        self.recording.zeroed(first, min(count, _LARGEST_BLOCK))

    def _read_stale(self, record: Record) -> None:
        self._stale.add(record[1])

    def _read_raw_write(self, record: Record) -> None:
        if self.recording.state.is_kernels(record[4]):
            self._note_damage()

    def _read_moved(self, record: Record) -> None:
        _, core, probe, occurrence, *_ = record
        move = Move(core, _probe_name(probe), occurrence) if occurrence else Move(core)
        append_move(self.progress.moves, move)
        self.open_mover = None

    def _read_answered(self, record: Record) -> None:
        self.progress.moves.append(Answer(record[1], record[2]))

    def _read_refused(self, record: Record) -> None:
        _, core, refusal, _, value, *_ = record
        if refusal >= len(schema.REFUSAL_BY_ID):
            raise garbled("an unknown refusal")
        lock = lock_name(value, self._config.design)
        signed = value - (value >> 63 << 64)
        self._reasons[core] = schema.REFUSAL_BY_ID[refusal].format(value, lock=lock, signed=signed)

    def _read_arguments(self, record: Record) -> None:
        self._first_arguments = record[4:]

    def _read_arrived(self, record: Record) -> None:
        _, core, function, _, *rest = record
        if self.on_arrival is None or function >= len(_FUNCTIONS):
            raise garbled("a call that no program has made")
        called = _FUNCTIONS[function]
        args = (*self._first_arguments, *rest)[: len(called.parameters)]
        self.on_arrival(Start(core, called.name, args))

    def _read_tally(self, record: Record) -> None:
        self._tally = Tally(*record[4:])

    def _read_finished(self, record: Record) -> None:
        _, core, _, _, value, error, digest, _ = record
        if error and error not in schema.ERROR_BY_CODE:
            raise garbled("an unknown error")
        outcome = self.progress.finished[core] = Outcome.from_words(value, error)
        reason = self._reasons.pop(core, None)
        self.progress.endings.append(
            Ending(
                core, outcome, reason if error else None, digest, self._tally, core in self._stale
            )
        )
        self._stale.discard(core)

    def _read_held(self, record: Record) -> None:
        _, core, probe, occurrence, kind, key, awaited, owed = record
        if kind >= len(_WAIT_KINDS):
            raise garbled("an unknown kind of wait")
        wait = describe_wait(_WAIT_KINDS[kind], key, awaited, self._config.design) if kind else None
        self.progress.held[core] = Held(_probe_name(probe), wait, cores_in(owed), occurrence)

    def _note_damage(self) -> None:
        if self.first_damage is None:
            self.first_damage = self.steps - 1


def _probe_name(probe: int) -> str:
    if probe >= _PROBE_COUNT:
        raise garbled("an unknown probe")
    return _PROBE_NAMES[probe]
