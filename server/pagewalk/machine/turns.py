"""A lock that threads get in turn."""

import threading


class TurnLock:
    """A reentrant lock that a busy thread cannot take again while another waits for it.

    A job takes the guest for one call after another. With a plain lock it would win every time.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._queue = threading.Lock()
        self._owner: int | None = None
        self._depth = 0

    def __enter__(self) -> None:
        if self._owner != threading.get_ident():
            with self._queue:
                self._lock.acquire()
            self._owner = threading.get_ident()
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._owner = None
            self._lock.release()
