"""However a script ends, it leaves no process and no machine."""

import os
import signal
import subprocess
import sys
import threading

import pytest
from serving import PATIENCE, eventually, is_running, ok, refused
from websockets.sync.server import serve

import pagewalk
from pagewalk.client.lease import Lease

SCRIPT = """
import os, sys, pagewalk
if sys.argv[1:]:
    pagewalk.connect(sys.argv[1])
    pagewalk.Machine(cores=1, seed=7).keep()
m = pagewalk.Machine(cores=1)
if os.fork() == 0:  # A worker that outlives the script must not keep anything alive.
    os.close(1)
    os.close(2)
    os.read(0, 1)
    os._exit(0)
print(m.status()["pid"], flush=True)
if "RAISE" in os.environ:
    m.call("munmap(1, 1)")
m.churn(10**9, sizes="4K", lifetimes=10)
"""


def parent_of(pid):
    return int(subprocess.check_output(["ps", "-o", "ppid=", "-p", str(pid)]))


@pytest.fixture
def start_script(tmp_path_factory):
    started = []

    def start(*args, **variables):
        folder = tmp_path_factory.mktemp("s")
        script = subprocess.Popen(
            [sys.executable, "-c", SCRIPT, *args],
            env=os.environ
            | {"TMPDIR": str(folder), "PAGEWALK_RUNTIME_DIR": str(folder)}
            | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        started.append(script)
        return script, int(script.stdout.readline()), folder

    yield start
    for script in started:
        script.kill()
        script.communicate()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.long
def test_the_scripts_own_server_ends_with_it(start_script, ending):
    script, qemu, folder = start_script()
    family = [qemu]
    while (parent := parent_of(family[-1])) != script.pid:
        family.append(parent)
    script.send_signal(ending)
    assert script.wait(PATIENCE) == -ending
    eventually(lambda: not any(map(is_running, family)))
    assert [path for path in folder.rglob("*") if not path.is_dir()] == []


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGKILL])
@pytest.mark.long
def test_a_running_server_keeps_only_what_was_kept(server, start_script, ending):
    variables = {} if ending else {"RAISE": "1"}
    script, qemu, _ = start_script(f"{server.url}/?token={server.token}", **variables)
    if ending:
        eventually(lambda: ok(server.http.get("/api/machines"))[-1]["job"])
        script.send_signal(ending)
    assert script.wait(PATIENCE) == (-ending if ending else 1)
    eventually(lambda: not is_running(qemu))
    (kept,) = ok(server.http.get("/api/machines"))
    assert kept["config"]["seed"] == 7
    ok(server.http.delete(f"/api/machines/{kept['id']}"))


def test_a_forgotten_machine_goes_and_an_attached_one_stays(connected, machine):
    pagewalk.Machine(cores=1)
    with pagewalk.Machine(cores=1) as m, pagewalk.Machine.attach(machine.opened["id"]) as theirs:
        assert connected.machines() == [theirs.id, m.id]
    assert connected.machines() == [theirs.id]
    with pytest.raises(pagewalk.MachineError, match="was closed"):
        m.call("1")
    machine.delete()


def test_scripts_leave_room_for_the_page_and_outlast_their_lease(start_server):
    server = start_server("--max-machines", "2")
    with pagewalk.connect(server.url, server.token) as client, pagewalk.Machine(cores=1) as m:
        with pytest.raises(pagewalk.ServerError, match="scripts may have 1 open"):
            m.branch()
        own = server.create(cores=1).opened["id"]
        lease = client._own_lease
        assert ok(server.http.delete(f"/api/lease/{lease.id}"))["machines"] == []
        late = server.http.post("/api/machines", json={}, headers={"Pagewalk-Lease": lease.id})
        assert "lease has ended" in refused(late, 404)
        eventually(lambda: lease.has_ended)
        with pagewalk.Machine(cores=1) as later:
            assert client.machines() == [own, later.id]


def test_a_lease_answers_pings_and_reads_long_messages():
    def grant(socket):
        socket.send('{"lease": "a1"}')
        for size in (200, 70_000):
            socket.send("x" * size)
        answers.append(socket.ping(b"still there?").wait(PATIENCE))

    answers = []
    with serve(grant, "127.0.0.1", 0) as mock:
        threading.Thread(target=mock.serve_forever).start()
        lease = Lease(f"http://127.0.0.1:{mock.socket.getsockname()[1]}/", {})
        eventually(lambda: lease.has_ended)
    assert (lease.id, answers) == ("a1", [True])
