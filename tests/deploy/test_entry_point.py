"""The process that jupyter-server-proxy starts, asked as that proxy asks it."""

import json
import os
import signal
import socket
import stat
import subprocess
import tempfile
from importlib.metadata import entry_points
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from serving import PATIENCE, RW, eventually, is_running, ok, pagewalk, refused
from websockets.exceptions import InvalidStatus
from websockets.sync.client import unix_connect

from pagewalk.errors import InputError
from pagewalk.http.server import listen_privately
from pagewalk.hub import is_activity

SITE = "hub.example.edu"


@pytest.fixture
def proxied():
    """A shell stands in for Jupyter as the parent."""
    (entry,) = entry_points(group="jupyter_serverproxy_servers", name="pagewalk")
    process = entry.load()()
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        path = Path(folder, "socket")
        Path(folder, "secrets.py").write_text("raise SystemExit('a student file was imported')")
        command = [w.format(unix_socket=path, base_url="/user/a/") for w in process["command"]]
        variables = {"PAGEWALK_HUB_OPTIONS": "--set 'cores=2'", "PAGEWALK_RUNTIME_DIR": folder}
        parent = subprocess.Popen(
            ["/bin/sh", "-c", '"$@"; exit', "-", *command],
            cwd=folder,
            env=os.environ | variables | process["environment"] | {"HOME": folder},
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        assert parent.stdout.readline() == f"pagewalk listens on {path}.\n"
        headers = process["request_headers_override"]
        transport = httpx.HTTPTransport(uds=str(path))
        with httpx.Client(
            transport=transport, base_url=f"http://{SITE}", headers=headers, timeout=PATIENCE
        ) as http:
            yield SimpleNamespace(http=http, path=path, headers=headers, parent=parent)
        parent.send_signal(signal.SIGKILL)
        parent.communicate(timeout=PATIENCE)


@pytest.mark.long
def test_it_serves_its_proxy_alone_and_ends_with_it(proxied):
    http, own = proxied.http, {"Origin": f"https://{SITE}"}
    assert stat.S_IMODE(proxied.path.stat().st_mode) == 0o600
    assert "<script" in http.get("/").text and ok(http.get("/api/gdb"))["available"]
    status = ok(http.post("/api/machines", json={}, headers=own))
    machine = f"/api/machines/{status['id']}"
    assert status["config"]["cores"] == 2
    assert ok(http.post(f"{machine}/calls", json={"do": f"mmap(NULL, 4K, {RW})"}))["value"]

    def open_socket(route, origin):
        address = f"ws://{SITE}{machine}/{route}"
        return unix_connect(
            str(proxied.path), address, origin=origin, additional_headers=proxied.headers
        )

    with open_socket("events", own["Origin"]) as events:
        assert json.loads(events.recv(PATIENCE))["calls"] == 1
    refused(http.get(machine, headers={"Authorization": "Bearer guess"}), 401)
    for origin in (f"https://other.{SITE}", f"https://{SITE}:444", "null"):
        assert "may not use" in refused(http.delete(machine, headers={"Origin": origin}), 403)
        with pytest.raises(InvalidStatus):
            open_socket("gdb", origin)
    second = pagewalk("serve", "--socket", proxied.path)
    assert second.returncode == 2 and "it exists" in second.stderr

    proxied.parent.kill()
    eventually(lambda: not proxied.path.exists() and not is_running(status["pid"]))


def test_a_socket_that_a_crash_has_left_is_replaced_and_a_file_is_not():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        path = Path(folder, "socket")
        with socket.socket(socket.AF_UNIX) as crashed:
            crashed.bind(str(path))
        with listen_privately(path), socket.socket(socket.AF_UNIX) as caller:
            assert caller.connect_ex(str(path)) == 0
        path.write_text("mine")
        with pytest.raises(InputError, match="it exists"), listen_privately(path):
            pass
        assert path.read_text() == "mine"


@pytest.mark.parametrize(
    ("method", "route", "counts"),
    [
        ("GET", "", True),
        ("POST", "api/machines/a1/advance", True),
        ("GET", "api/machines/a1/steps", True),
        ("DELETE", "api/machines/a1", True),
        ("GET", "api/machines/a1", False),
        ("SOCKET", "api/machines/a1/events", False),
        ("SOCKET", "api/machines/a1/gdb", False),
    ],
)
def test_what_an_open_tab_does_by_itself_is_no_activity(method, route, counts):
    headers = httpx.Headers({"Sec-WebSocket-Key": "x"} if method == "SOCKET" else {})
    path = f"/user/a/pagewalk/{route}"
    request = SimpleNamespace(method=method.replace("SOCKET", "GET"), path=path, headers=headers)
    assert is_activity(SimpleNamespace(request=request)) is counts
