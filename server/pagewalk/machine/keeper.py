"""The lifetime of one machine's guest: stopped when idle, brought back, or lost for good."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pagewalk.errors import MachineError
from pagewalk.guest.disk import DiskImage
from pagewalk.guest.guest import Guest


class Keeper:
    """`restore` brings a new guest to where the last one was. `on_loss` is told once."""

    def __init__(
        self,
        boot: Callable[[], Guest],
        restore: Callable[[Guest], None],
        on_loss: Callable[[MachineError], None],
    ) -> None:
        self.failure: MachineError | None = None
        self.guest: Guest | None = boot()
        self._last_disk: DiskImage | None = None
        self._is_restoring = False
        self._boot = boot
        self._restore = restore
        self._on_loss = on_loss

    @property
    def awake(self) -> Guest | None:
        """The guest, unless it is stopped or still being brought back."""
        guest = self.guest
        return None if self._is_restoring else guest

    @property
    def disk(self) -> DiskImage | None:
        """It outlives a guest that is stopped or lost."""
        guest = self.awake
        return guest.qemu.disk if guest else self._last_disk

    @contextmanager
    def live_guest(self) -> Iterator[Guest]:
        """The guest, brought back if it was stopped. Any failure while it is used is final."""
        guest = self.wake()
        with self._failing_for_good():
            yield guest

    def ensure_alive(self) -> None:
        """Raises the failure of a guest that is lost, without waking one that is stopped."""
        if self.guest or self.failure:
            with self.live_guest() as guest:
                guest.ensure_alive()

    def wake(self) -> Guest:
        if self.failure:
            raise self.failure.with_traceback(None)
        if guest := self.guest:
            return guest
        # A boot that fails loses nothing, so the next command may try again.
        self._is_restoring = True
        guest = self.guest = self._boot()
        with self._failing_for_good():
            self.ensure_alive()
            self._restore(guest)
        self._is_restoring = False
        return guest

    def stop(self) -> None:
        guest, self.guest = self.guest, None
        if guest:
            if not self._is_restoring:
                self._last_disk = guest.qemu.disk
            guest.close()

    def lose(self, error: MachineError) -> MachineError:
        """Safe from any thread: a command under way fails at once."""
        if self.failure is None:
            self._on_loss(error)
            self.failure = error
        self.stop()
        return self.failure

    @contextmanager
    def _failing_for_good(self) -> Iterator[None]:
        try:
            yield
        except MachineError as error:
            raise self.lose(error) from None
        except OSError as error:
            message = (
                f"The machine's steps could not be stored: {error.strerror}. "
                "Make room in the temporary folder, or set TMPDIR to another."
            )
            raise self.lose(MachineError(message, kind="storage")) from error
