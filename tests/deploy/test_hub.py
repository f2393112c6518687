"""A real JupyterHub on loopback, configured by deploy/, with two students in accounts of their own.

Only the spawner differs from that configuration, so that the test needs no systemd.
"""

import json
import os
import pwd
import re
import secrets
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from installing import ROOT, build_wheel, install, run
from serving import PATIENCE, eventually, ok, refused
from studying import HOMEWORK, LAB, Student
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

import pagewalk

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(
        sys.platform != "linux" or os.geteuid() != 0, reason="It takes root to create accounts."
    ),
]

PYTHON_FOR_ALL = "/usr/bin/python3"  # The clone's may lie in a folder that students cannot enter.
PROXY = "configurable-http-proxy@5"
IDLE_SECONDS = 60  # An open tab gets several pings in this time.
FOR_THE_TEST = """
c.JupyterHub.bind_url = {url!r}
c.JupyterHub.hub_port = {hub_port}
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{api_port}"
c.JupyterHub.last_activity_interval = 5
c.JupyterHub.spawner_class = "localprocess"
c.Authenticator.allowed_groups = {{{group!r}}}
c.Spawner.environment["TMPDIR"] = {temporary!r}
"""
ASK_SPAWNER = """
import asyncio, json, sys
from types import SimpleNamespace
from unittest import mock
from systemdspawner import SystemdSpawner
from traitlets.config.loader import PyFileConfigLoader

config = PyFileConfigLoader("shipped.py", ".").load_config()
spawner = SystemdSpawner(config=config, user=SimpleNamespace(name=sys.argv[1], id=1))
with mock.patch("systemdspawner.systemdspawner.systemd", mock.AsyncMock()) as systemd:
    systemd.service_running.side_effect = [False, True]
    spawner.get_env = dict
    asyncio.run(spawner.start())
print(json.dumps(systemd.start_transient_service.call_args.kwargs))
"""


def free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


def processes_of(student):
    listing = subprocess.run(["ps", "-wwu", student.name, "-o", "stat=,args="], capture_output=True)
    return [line for line in listing.stdout.decode().splitlines() if not line.startswith("Z")]


def enrol(cleanup, folder, group, name):
    student = SimpleNamespace(name=name, password=secrets.token_hex(16))
    run("useradd", "--create-home", "--home-dir", folder / name, "--groups", group, name)
    cleanup.callback(run, "userdel", "--force", name)
    (folder / name).chmod(0o700)
    run("chpasswd", input=f"{name}:{student.password}")
    return student


def answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/hub/health", trust_env=False).is_success


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    state = tmp_path_factory.mktemp("hub")
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        folder.chmod(0o755)
        (folder / "tmp").mkdir()
        (folder / "tmp").chmod(0o1777)
        commands = install(folder / "venv", f"{build_wheel(state)}[hub]", python=PYTHON_FOR_ALL)
        run("npm", "install", "--no-audit", "--no-fund", "--prefix", state, PROXY)

        group = f"pagewalk-{secrets.token_hex(3)}"
        run("groupadd", group)
        cleanup.callback(run, "groupdel", group)
        students = [enrol(cleanup, folder, group, f"{group}-{letter}") for letter in "ab"]

        port, hub_port, api_port = free_ports(3)
        url = f"http://127.0.0.1:{port}"
        shipped = (ROOT / "deploy/jupyterhub_config.py").read_text()
        changes = FOR_THE_TEST.format(
            url=url, hub_port=hub_port, api_port=api_port, group=group, temporary=f"{folder}/tmp"
        )
        quicker = shipped.replace("IDLE_SECONDS = 1800", f"IDLE_SECONDS = {IDLE_SECONDS}")
        here = quicker.replace("/srv/pagewalk", str(folder))
        (state / "jupyterhub_config.py").write_text(here + changes)
        process = subprocess.Popen(
            [commands / "jupyterhub"],
            cwd=state,
            env={"PATH": f"{state}/node_modules/.bin:{os.environ['PATH']}"},
            stdout=cleanup.enter_context((state / "hub.log").open("w")),
            stderr=subprocess.STDOUT,
        )
        cleanup.callback(eventually, lambda: not any(map(processes_of, students)))
        cleanup.callback(process.wait, PATIENCE)
        cleanup.callback(process.terminate)
        eventually(lambda: answers(url) or process.poll() is not None)
        assert process.poll() is None, f"The hub has ended. See {state}/hub.log."
        for lesson in (HOMEWORK, LAB):
            run(commands / "pagewalk", "handout", lesson, "-o", folder / "Homework" / lesson.name)
        yield SimpleNamespace(url=url, students=students, folder=folder, config=here)


@contextmanager
def logged_in(hub, student):
    """As a browser does it. The server is stopped afterwards, so that the culler meets no test."""
    with httpx.Client(timeout=PATIENCE, trust_env=False, follow_redirects=True) as http:
        login, page = f"{hub.url}/hub/login", f"{hub.url}/user/{student.name}/pagewalk/"
        http.get(login)
        form = {"username": student.name, "password": student.password}
        assert http.post(login, data=form | {"_xsrf": http.cookies["_xsrf"]}).is_success
        ask_hub(hub, http, "GET", f"{student.name}/server/progress")  # until it has started
        assert http.get(page).url == page
        http.base_url = page
        yield http
        ask_hub(hub, http, "DELETE", f"{student.name}/server")
        eventually(lambda: not ask_hub(hub, http, "GET", student.name).json()["servers"])
    eventually(lambda: not processes_of(student))


def ask_hub(hub, http, method, path):
    xsrf = {"X-XSRFToken": http.cookies.get("_xsrf", path="/hub/")}
    return http.request(method, f"{hub.url}/hub/api/users/{path}", headers=xsrf).raise_for_status()


def first_message(http, url, **options):
    cookie = http.build_request("GET", url).headers.get("cookie", "")
    address = str(url).replace("http", "ws", 1)
    with connect(address, proxy=None, additional_headers={"Cookie": cookie}, **options) as opened:
        return opened.recv(PATIENCE)


def test_neither_student_reaches_the_others_machine(hub):
    owner, other = hub.students
    with logged_in(hub, owner) as mine, logged_in(hub, other) as theirs:
        status = ok(mine.post("api/machines", json={}))
        path = f"api/machines/{status['id']}"
        url, events = mine.base_url.join(path), mine.base_url.join(f"{path}/events")
        assert Path(f"/proc/{status['pid']}").owner() == owner.name
        assert json.loads(first_message(mine, events))["id"] == status["id"]

        assert "no such machine" in refused(theirs.get(path), 404)
        assert theirs.get(url).status_code == 403
        assert httpx.get(url, trust_env=False).status_code in (302, 403)
        for route in ("events", "gdb"):
            with pytest.raises(WebSocketException, match="403"):
                first_message(theirs, mine.base_url.join(f"{path}/{route}"))

        assert mine.delete(path, headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
        with pytest.raises(WebSocketException, match="403"):
            first_message(mine, events, origin="http://127.0.0.1:1")

        # What the other student could try at their gdb prompt.
        sockets = [p for p in (hub.folder / "tmp").glob("*/*") if p.owner() == owner.name]
        assert {each.name for each in sockets} == {"socket", "control"}
        for target in sockets:
            attempt = f"import socket; socket.socket(socket.AF_UNIX).connect({str(target)!r})"
            as_other = {"user": other.name, "group": pwd.getpwnam(other.name).pw_gid, "cwd": "/"}
            tried = subprocess.run([PYTHON_FOR_ALL, "-c", attempt], capture_output=True, **as_other)
            assert b"PermissionError" in tried.stderr
        ok(mine.delete(path))


def test_a_script_reaches_its_students_server_with_a_token_of_the_hub(hub):
    student = hub.students[0]
    with logged_in(hub, student) as http:
        token = ask_hub(hub, http, "POST", f"{student.name}/tokens").json()["token"]
        with pagewalk.connect(str(http.base_url), token) as server, pagewalk.Machine() as m:
            assert m.load(m.map(4096)) == 0
            server._own_lease.end()
            eventually(lambda: m.id not in server.machines())


def test_the_shipped_spawner_would_ask_systemd_for_the_limits(hub):
    (hub.folder / "shipped.py").write_text(hub.config)
    student = hub.students[0]
    asked = run(hub.folder / "venv/bin/python", "-c", ASK_SPAWNER, student.name, cwd=hub.folder)
    unit = json.loads(asked)
    assert unit["uid"] == pwd.getpwnam(student.name).pw_uid
    assert (unit["properties"]["MemoryMax"], unit["properties"]["CPUQuota"]) == (1 << 30, "100%")


def test_each_has_the_instructors_lessons_under_their_own_id(hub):
    for student in hub.students:
        with logged_in(hub, student) as http:
            course = ok(http.get("api/course"))
            assert (course["student"], course["student_is_fixed"]) == (student.name, True)
            assert [each["name"] for each in course["lessons"][:2]] == ["homework", "stride"]
            source = {"name": "a.c", "source": "int three(void) { return 3; }"}
            assert ok(http.post("api/apps", json=source))


def test_each_has_the_page_and_gdb_and_the_idle_one_is_stopped_with_progress_kept(hub):
    idle, busy = hub.students
    with logged_in(hub, idle) as http:
        at_home = Student(SimpleNamespace(http=http), None)
        hole = re.search(r"page (\d+)", at_home.lesson()["tasks"][0]["prompt"])[1]
        assert at_home.attempt("punch", f"munmap(a + {hole} * 4K, 4K)", "store(a, 7)")["is_passed"]
    told = {"url": hub.url, "students": [vars(idle), vars(busy)], "idleSeconds": IDLE_SECONDS}
    variables = os.environ | {"PAGEWALK_HUB": json.dumps(told)}
    run("npx", "playwright", "test", "--project=hub", cwd=ROOT / "web", env=variables)
    assert sum("pagewalk.hub" in line for line in processes_of(idle)) == 1
    with logged_in(hub, idle) as http:
        assert Student(SimpleNamespace(http=http), None).lesson()["tasks"][0]["best"]["is_passed"]
