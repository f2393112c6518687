"""A run in a thread of its own, for the page. A server has one at a time."""

import logging
import threading
from contextlib import ExitStack

from pagewalk.bench.run import Run
from pagewalk.errors import PagewalkError

logger = logging.getLogger(__name__)


class BackgroundRun:
    """`held` is released when it ends."""

    def __init__(self, run: Run, held: ExitStack) -> None:
        self.run = run
        self.running = True
        self.done = 0
        self.case = ""
        self.error: str | None = None
        self._thread = threading.Thread(target=self._work, args=(held,), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Returns once its QEMU has gone."""
        self.run.stop()
        self._thread.join()

    def _work(self, held: ExitStack) -> None:
        try:
            with held:
                for done, case in enumerate(self.run):
                    self.done, self.case = done, str(case)
            self.done += 1
        except PagewalkError as error:
            self.error = str(error)
        except Exception as error:
            logger.exception("A benchmark failed")
            self.error = f"pagewalk itself failed ({error!r}). The server's output has the details."
        finally:
            self.running = False
