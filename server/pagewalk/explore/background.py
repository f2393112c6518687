"""A search that runs in a thread of its own, while the machine that it came from stays usable."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

from pagewalk.errors import PagewalkError
from pagewalk.explore.search import Search
from pagewalk.explore.status import SearchStatus

ANNOUNCE_SECONDS = 0.1

logger = logging.getLogger(__name__)


class Exploration:
    """`held` is released when the search ends, and `announce` is called as it gets on."""

    def __init__(self, search: Search, announce: Callable[[], None], held: ExitStack) -> None:
        self.search = search
        self.running = True
        self._error: str | None = None
        self._announce = announce
        self._thread = threading.Thread(target=self._work, args=(held,), daemon=True)
        self._thread.start()

    def status(self) -> SearchStatus:
        running = self.running  # first, so that the rest is final if this says so
        status = self.search.status()
        status.running, status.notice = running, self._error or status.notice
        return status

    def stop(self) -> None:
        """Returns once its QEMU has gone."""
        self.search.stop()
        self._thread.join()

    def _work(self, held: ExitStack) -> None:
        next_announcement = 0.0
        try:
            with held:
                for _ in self.search:
                    if time.monotonic() >= next_announcement:
                        next_announcement = time.monotonic() + ANNOUNCE_SECONDS
                        self._announce()
        except PagewalkError as error:
            self._error = str(error)
        except Exception as error:
            logger.exception("A search failed")
            self._error = (
                f"pagewalk itself failed ({error!r}). The server's output has the details."
            )
        finally:
            self.running = False
            self._announce()
