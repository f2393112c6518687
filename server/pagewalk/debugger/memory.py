"""What lies in the RAM of a halted machine, and how gdb's writes get into its trace."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from pagewalk.debugger.layouts import kernel_layout
from pagewalk.guest.guest import Guest, Place
from pagewalk.machine.session import Session
from pagewalk.walker import Kernel, UnreadableError, snapshot, translate
from pagewalk.wire.schema import FIELDS
from pagewalk.wire.state import State

_WORD_SIZE = 8
_WORD = FIELDS["word.value"].id
_MARKS = FIELDS["pte.marks"].id


class HaltedMemory:
    """A command may be under way meanwhile, and be waiting for the guest."""

    def __init__(self, session: Session, guest: Guest) -> None:
        self._session, self._guest = session, guest
        self._written: list[range] = []  # virtual addresses, since the machine last ran

    def catch_up(self) -> None:
        """Brings the trace as near to this instruction as whole steps can."""
        with self._visiting():
            self._guest.read_ahead()

    def expect_write(self) -> None:
        if not self._written:
            with self._visiting():
                self._guest.read_ahead()
                self._guest.anticipate(lambda: snapshot(self._kernel))

    def note_write(self, addresses: range) -> None:
        """A write to a register has no addresses."""
        if not self._written:
            self._session.slot.pinned = True
            with self._visiting():
                self._session.machine.end_replayable_part("gdb")
        self._written.append(addresses)

    def record_writes(self, core: int, place: Place) -> None:
        """Before the machine runs again."""
        if self._written:
            state, self._written = self.state(), []
            with self._visiting():
                self._guest.record_write(state, core, place)

    def state(self) -> State:
        walked = snapshot(self._kernel)
        with self._session.turn.visit():
            state = walked.with_observed_of(self._guest.state)
        state.columns[_MARKS] = walked.columns[_MARKS]
        for address in self._written_words():
            word = self._guest.qemu.read_physical(address, _WORD_SIZE)
            if word and not state.is_kernels(address) and address not in state.column("pte.value"):
                state.set(_WORD, address, int.from_bytes(word, "little"))
        return state

    @cached_property
    def _kernel(self) -> Kernel:
        guest = self._guest
        return Kernel(kernel_layout(guest.build), self._read, guest.qemu.kernel_start)

    def _written_words(self) -> Iterator[int]:
        for written in self._written.copy():
            for virtual in range(written.start & -_WORD_SIZE, written.stop, _WORD_SIZE):
                if (physical := translate(self._kernel, virtual)) is not None:
                    yield physical

    def _read(self, address: int, size: int) -> bytes:
        data = self._guest.qemu.read_physical(address, size)
        if data is None:
            raise UnreadableError(address)
        return data

    @contextmanager
    def _visiting(self) -> Iterator[None]:
        with self._session.turn.visit(), self._session.machine.keeper.live_guest():
            yield
