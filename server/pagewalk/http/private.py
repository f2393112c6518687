"""The server that the Python client starts for itself. It ends when its input closes."""

import os
import signal
import sys
import threading
import time

from pagewalk.errors import PagewalkError

MACHINES_AT_LEAST = 8
GRACE_SECONDS = 5


def main() -> None:
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    from pagewalk.cli.serve import Serving, run_server
    from pagewalk.machine.pool import PoolSettings

    settings = PoolSettings(max_machines=max(MACHINES_AT_LEAST, os.cpu_count() or 1), gdb=True)
    try:
        run_server(settings, Serving(port=0, no_browser=True))
    except PagewalkError as error:
        sys.exit(str(error))
    os._exit(0)  # The parent is waiting, and the interpreter's own clean-up is slow.


def _end_with_the_parent() -> None:
    """However the parent ends, the system closes its end of the pipe."""
    while os.read(0, 1):
        pass
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    main()
