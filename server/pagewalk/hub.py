"""pagewalk behind jupyter-server-proxy, as on a JupyterHub. See docs/class.md.

Every Jupyter server imports this module as it starts, so it imports little.
"""

import os
import re
import secrets
import shlex
import signal
import sys
import threading
import time
from typing import Any

OPTIONS_VARIABLE = "PAGEWALK_HUB_OPTIONS"
START_SECONDS = 120  # A whole class may log in at once.
PARENT_POLL_SECONDS = 2
# What an open tab asks for by itself, each time that its socket drops.
_STATUS_PATH = re.compile(r"/api/machines/\w+$")


def server_process() -> dict[str, Any]:
    """The entry point. Jupyter checks who asks, and then adds a token that no browser sees."""
    token = secrets.token_hex(24)
    return {
        "command": [
            *(sys.executable, "-P", "-m", __name__),
            *("--socket", "{unix_socket}", "--page-url", "{base_url}pagewalk/"),
        ],
        "unix_socket": True,
        "environment": {"PAGEWALK_TOKEN": token},
        "request_headers_override": {"Authorization": f"Bearer {token}"},
        "timeout": START_SECONDS,
        "update_last_activity": is_activity,
        "launcher_entry": {"title": "pagewalk", "category": "Other"},
    }


def is_activity(handler: Any) -> bool:
    """Whether a request shows that someone is at work. An open socket only shows an open tab."""
    request = handler.request
    is_socket = "sec-websocket-key" in request.headers
    return not (is_socket or (request.method == "GET" and _STATUS_PATH.search(request.path)))


def main() -> None:
    from pagewalk.cli.main import main as run_command

    threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
    try:
        options = shlex.split(os.environ.get(OPTIONS_VARIABLE, ""))
    except ValueError as error:
        sys.exit(f"{OPTIONS_VARIABLE} cannot be read: {error}. Quote it as for a shell.")
    # The hub has given this student an account or a pod, in which a shell is theirs to have.
    gdb = [] if "--no-gdb" in options else ["--browser-gdb"]
    sys.argv[1:1] = ["serve", *gdb, *options]
    run_command()


def _end_with(parent: int) -> None:
    """Jupyter passes SIGTERM on, but stops nothing when it is shut down by its API or killed."""
    while os.getppid() == parent:
        time.sleep(PARENT_POLL_SECONDS)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    main()
