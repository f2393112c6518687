"""Real `pagewalk serve` processes, and a small client for their machines."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
from websockets.sync.client import connect

PAGEWALK = str(Path(sys.executable).with_name("pagewalk"))
TOKEN = "only-for-these-tests"
PATIENCE = 60  # Seconds until a wait counts as a hang. No test depends on being quick.
RW = "PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS"


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def is_running(pid):
    listing = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return listing.stdout.strip()[:1] not in ("", "Z")


def pagewalk(*args, **variables):
    return subprocess.run(
        [PAGEWALK, *args],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def refused(response, status):
    """The message of a refusal, which must be one line."""
    assert response.status_code == status, response.text
    body = response.json()
    assert set(body) == {"message", "line", "column"}
    assert "\n" not in body["message"]
    return body["message"]


def mmap_log(calls):
    """An strace log that maps a page and unmaps it again, over and over."""
    pair = (
        "mmap(NULL, 4096, PROT_READ, MAP_PRIVATE|MAP_ANONYMOUS, -1, 0) = 0x7f0000000000\n"
        "munmap(0x7f0000000000, 4096) = 0\n"
    )
    return (pair * (calls // 2)).encode()


class Server:
    def __init__(self, folder, *options, **variables):
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        self._runtime = tempfile.TemporaryDirectory(dir="/tmp")  # short enough for sockets
        self.runtime = Path(self._runtime.name)
        self.state = folder / "state"
        self._errors = folder / "stderr"
        with self._errors.open("w") as errors:
            self.process = subprocess.Popen(
                [PAGEWALK, "serve", "--port", "0", *options],
                env=os.environ
                | {"TMPDIR": str(self.temporary), "PAGEWALK_TOKEN": TOKEN, "BROWSER": "true"}
                | {"PAGEWALK_RUNTIME_DIR": str(self.runtime), "XDG_STATE_HOME": str(self.state)}
                | {"PAGEWALK_DATA_DIR": str(folder / "data"), "JUPYTERHUB_USER": ""}
                | {"HOME": str(folder)}  # with no .gdbinit
                | variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )
        announced = re.search(r"(http://\S+:(\d+))/\?token=(\S+)", self.process.stdout.readline())
        assert announced, self.errors()
        self.url, self.port, self.token = announced[1], int(announced[2]), announced[3]
        self.authorization = {"Authorization": f"Bearer {self.token}"}
        self.http = self.client(headers=self.authorization)

    def client(self, **options):
        return httpx.Client(base_url=self.url, timeout=PATIENCE, trust_env=False, **options)

    def errors(self):
        return self._errors.read_text()

    def create(self, **config):
        return Remote(self, ok(self.http.post("/api/machines", json=config)))

    def upload(self, name, data, **options):
        return self.http.post("/api/open", params={"name": name, **options}, content=data)

    def open(self, name, data, **options):
        return Remote(self, ok(self.upload(name, data, **options)))

    def example(self, name, **options):
        return Remote(self, ok(self.http.post(f"/api/examples/{name}", params=options)))

    def socket(self, path, **options):
        options.setdefault("additional_headers", self.authorization)
        address = self.url.replace("http", "ws", 1) + path
        return connect(address, proxy=None, open_timeout=PATIENCE, **options)

    def close(self):
        self.http.close()
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE)
        self._runtime.cleanup()


class Remote:
    """One machine of a server. `opened` is the status that it began with."""

    def __init__(self, server, opened):
        self.server = server
        self.http = server.http
        self.opened = opened
        self.path = f"/api/machines/{opened['id']}"

    def get(self, route="", **params):
        return self.http.get(self.path + route, params=params)

    def post(self, route, **body):
        return self.http.post(self.path + route, json=body)

    def status(self):
        return ok(self.get())

    def value(self, line, core=0):
        reply = ok(self.post("/calls", do=line, core=core))
        assert reply["error"] is None, reply
        return int(reply["value"], 16)

    def hold(self, line, core=0):
        reply = self.post("/calls", do=line, core=core, hold=True)
        assert reply.status_code == 202, reply.text
        return reply.json()

    def advance(self, **how):
        return ok(self.post("/advance", **how))

    def wait(self):
        eventually(lambda: self.status()["job"] is None)
        return self.status()

    def finish(self, **how):
        self.advance(detail="end", **how)
        return self.wait()

    def state(self, **params):
        return ok(self.get("/state", **params))

    def steps(self, start=0):
        window = ok(self.get("/steps", start=start))["steps"]
        return window and window + self.steps(start + len(window))

    def calls(self):
        return ok(self.get("/calls"))["calls"]

    def lines(self):
        return ok(self.get("/program"))["lines"]

    def branch(self, step):
        created = Remote(self.server, ok(self.post("/branch", step=step)))
        created.wait()
        return created

    def rewind(self):
        return self.branch(self.status()["last_good_step"])

    def twin(self, **keys):
        created = Remote(self.server, ok(self.post("/twin", **keys)))
        created.wait()
        return created

    def compare(self, other, **steps):
        return ok(self.get("/compare", **{"with": other.opened["id"]}, **steps))

    def journal(self, **params):
        reply = self.get("/journal", **params)
        assert reply.status_code == 200, reply.text
        return reply.content

    def violations(self):
        return ok(self.get("/check"))["violations"]

    def delete(self):
        return self.http.delete(self.path)
