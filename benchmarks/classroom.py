"""What a class costs: 30 students step at once, each on a server of their own, and then rest.

Linux only. With --jupyter, each server stands behind a Jupyter server, as on a hub.
"""

import argparse
import os
import secrets
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from websockets.sync.client import connect

import pagewalk

EXAMPLES = ("first-mapping", "two-cores-at-once", "cross-core-unmap")
IDLE_SECONDS = 30
START_SECONDS = 900
APPLICATION = Path(__file__).parent.parent / "scenarios/apps/lazy-squares.c"
TICKS = os.sysconf("SC_CLK_TCK")

Result = TypeVar("Result")


def family_of(pid: int) -> Iterator[Path]:
    yield Path(f"/proc/{pid}")
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # A thread has ended.
            for child in listing.read_text().split():
                yield from family_of(int(child))


class Student:
    """Asks for what the page asks for."""

    def __init__(self, cleanup: ExitStack, jupyter: str | None, machines: int) -> None:
        self._cleanup, self._token = cleanup, secrets.token_hex(16)
        home = cleanup.enter_context(tempfile.TemporaryDirectory())
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        limit = f"--max-machines={machines}"
        command = [sys.executable, "-m", "pagewalk.cli.main", "--no-browser", limit]
        self._process = subprocess.Popen(
            [*([jupyter, "--allow-root"] if jupyter else command), f"--port={port}"],
            cwd=home,
            env=os.environ
            | dict.fromkeys(("HOME", "TMPDIR", "PAGEWALK_DATA_DIR"), home)
            | {"PAGEWALK_HUB_OPTIONS": limit, "JUPYTERHUB_USER": "student-1"}
            | dict.fromkeys(("PAGEWALK_TOKEN", "JUPYTER_TOKEN"), self._token),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        cleanup.callback(self._process.wait)
        cleanup.callback(self._process.terminate)
        prefix = "pagewalk/" if jupyter else ""
        self.server = pagewalk.Server(f"http://127.0.0.1:{port}/{prefix}", self._token)
        self.server._needs_lease = False  # The page's machines have none.
        self.path = ""

    def wait_until_up(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            with suppress(pagewalk.ServerError):
                self.server.examples()
                return
            time.sleep(0.5)
        raise SystemExit("A server did not start.")

    def open(self, example: str) -> str:
        self.path = f"api/machines/{self.server.request('POST', f'api/examples/{example}')['id']}"
        return self.path

    def watch(self, example: str) -> None:
        self.listen(f"{self.open(example)}/events")

    def listen(self, path: str) -> Any:
        address = self.server.url.replace("http", "ws", 1) + path
        headers = {"Authorization": f"Bearer {self._token}"}
        opened = connect(
            address, additional_headers=headers, proxy=None, max_queue=None, open_timeout=None
        )
        return self._cleanup.enter_context(opened)

    def step_through(self, path: str) -> list[float]:
        """The seconds that each press of the key takes. Raises if anything goes wrong."""
        ask, waits = self.server.request, []
        status = ask("GET", path)
        while not status["program"]["finished"]:
            began, position = time.perf_counter(), status["steps"]
            status = ask("POST", f"{path}/advance", {"detail": "phase"})
            ask("GET", f"{path}/steps", start=position)
            ask("GET", f"{path}/calls")
            waits.append(time.perf_counter() - began)
        if status["failure"] or status["program"]["failed"]:
            raise SystemExit(f"A scenario failed: {status}")
        if violations := ask("GET", f"{path}/check")["violations"]:
            raise SystemExit(violations[0])
        return waits

    def solve_a_task(self) -> None:
        ask = self.server.request
        lesson = f"api/lessons/{ask('GET', 'api/course')['lessons'][0]['name']}"
        task = f"{lesson}/tasks/{ask('GET', lesson)['tasks'][0]['id']}"
        machine, solution = ask("POST", f"{task}/start", {})["id"], ask("GET", f"{task}/solution")
        for line in solution["lines"]:
            ask("POST", f"api/machines/{machine}/calls", {"do": line["do"]})
        attempt = {"machine": machine, "answers": solution["answers"]}
        if not ask("POST", f"{task}/check", attempt)["is_passed"]:
            raise SystemExit("A task's solution did not pass.")
        ask("DELETE", f"api/machines/{machine}")

    def cpu_seconds(self) -> float:
        """With that of the children, also those that have ended."""
        stats = [(each / "stat").read_text() for each in family_of(self._process.pid)]
        return sum(int(n) for text in stats for n in text.rpartition(")")[2].split()[11:15]) / TICKS

    def megabytes(self) -> float:
        """The proportional set size, in which shared libraries count once for the whole class."""
        texts = [(each / "smaps_rollup").read_text() for each in family_of(self._process.pid)]
        return sum(int(text.split("Pss:")[1].split()[0]) for text in texts) * 1024 / 1e6


def at_once(work: Callable[[Any], Result], items: list[Any]) -> list[Result]:
    with ThreadPoolExecutor(len(items)) as threads:
        return list(threads.map(work, items))


def report_waits(waits: list[float], seconds: float) -> None:
    slowest = statistics.quantiles(waits, n=20)[-1]
    print(
        f"  {len(waits):,} presses in {seconds:.1f} s, no error; "
        f"median {1000 * statistics.median(waits):.0f} ms, 95% within {1000 * slowest:.0f} ms"
    )


def a_class(count: int, jupyter: str | None) -> None:
    print(f"{count} students, each on a server of their own. For one student:")
    with ExitStack() as cleanup:
        students = [Student(cleanup, jupyter, 4) for _ in range(count)]
        spent = 0.0

        def cpu_since() -> float:
            nonlocal spent
            before, spent = spent, statistics.mean(each.cpu_seconds() for each in students)
            return spent - before

        def memory() -> str:
            return f"{statistics.mean(each.megabytes() for each in students):.0f} MB"

        at_once(Student.wait_until_up, students)
        print(f"  Starting the server: {cpu_since():.2f} s of CPU, {memory()}")
        at_once(Student.solve_a_task, students)
        print(f"  The course page, and a task solved and checked: {cpu_since():.2f} s of CPU")
        for example in EXAMPLES:
            at_once(partial(Student.watch, example=example), students)
            print(f"  Opening {example}: {cpu_since():.2f} s of CPU, {memory()}")
        began = time.perf_counter()
        waits = at_once(lambda each: each.step_through(each.path), students)
        report_waits([wait for each in waits for wait in each], time.perf_counter() - began)
        print(f"  {1000 * cpu_since() / len(waits[0]):.1f} ms of CPU a press, {memory()}")
        time.sleep(IDLE_SECONDS)
        print(f"  Idle with {len(EXAMPLES)} machines: {cpu_since() / IDLE_SECONDS:.2%} of a CPU")

        one = students[0]
        before = one.cpu_seconds()
        one.server.request("POST", "api/apps", {"name": "a.c", "source": APPLICATION.read_text()})
        print(f"  Building an application: {one.cpu_seconds() - before:.2f} s of CPU")
        one.open("java")
        while one.server.request("GET", f"{one.path}/wait")["job"]:
            pass
        print(f"  With a fourth machine that has replayed the JVM: {one.megabytes():.0f} MB")
        gdb = one.listen(f"{one.path}/gdb")
        while b"(gdb)" not in (text if isinstance(text := gdb.recv(), bytes) else b""):
            pass
        print(f"  And with gdb on it: {one.megabytes():.0f} MB")


def one_server(count: int) -> None:
    print(f"{count} machines on one server:")
    with ExitStack() as cleanup:
        student = Student(cleanup, None, count)
        student.wait_until_up()
        empty = student.megabytes()
        paths = [student.open(EXAMPLES[-1]) for _ in range(count)]
        began, before = time.perf_counter(), student.cpu_seconds()
        waits = at_once(student.step_through, paths)
        report_waits([wait for each in waits for wait in each], time.perf_counter() - began)
        press = (student.cpu_seconds() - before) / sum(map(len, waits))
        print(f"  {1000 * press:.1f} ms of CPU a press")
        before = student.cpu_seconds()
        time.sleep(IDLE_SECONDS)
        idle = (student.cpu_seconds() - before) / IDLE_SECONDS
        each = (student.megabytes() - empty) / count
        print(f"  {each:.0f} MB a machine. Idle, all together: {idle:.2%} of a CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--jupyter", help="the `jupyter-server` of a hub's environment")
    options = parser.parse_args()
    print(f"The load is {os.getloadavg()[0]:.1f} at the start.")
    one_server(options.students)
    a_class(options.students, options.jupyter)


if __name__ == "__main__":
    main()
