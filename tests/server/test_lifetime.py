"""How servers and their machines start, stop, come back and fail."""

import os
import resource
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from serving import PATIENCE, RW, eventually, is_running, mmap_log, ok, pagewalk, refused

from pagewalk.guest.qemu import find_qemu


def play_first_half(machine):
    machine.value(f"a = mmap(NULL, 16K, {RW})")
    machine.value("store(a + 4K, 7)", core=1)
    machine.hold("munmap(a, 4K)")
    machine.advance(probe="vma_erase")
    assert machine.post("/calls", do="store(a + 8K, 8)", core=2).status_code == 202


def play_second_half(machine):
    machine.finish()
    assert machine.value("load(a + 4K)", core=3) == 7
    assert machine.value("load(a + 8K)") == 8
    machine.value("munmap(a, 16K)")


def test_an_idle_machine_stops_and_comes_back_in_the_middle_of_its_calls(server, start_server):
    steady, sleepy = server.create(seed=5), start_server("--idle-seconds", "0").create(seed=5)
    for machine in (steady, sleepy):
        play_first_half(machine)
    eventually(lambda: sleepy.status()["pid"] is None)
    eventually(lambda: not is_running(sleepy.opened["pid"]))

    assert sleepy.status()["held"] == steady.status()["held"]
    assert sleepy.steps() == steady.steps()
    assert sleepy.state(step=9) == steady.state(step=9)
    assert sleepy.status()["pid"] is None, "reading the past needs no QEMU"

    for machine in (steady, sleepy):
        play_second_half(machine)
    assert sleepy.steps() == steady.steps()
    assert sleepy.calls() == steady.calls()


@pytest.mark.long
@pytest.mark.parametrize("end", ["idle", "killed"])
def test_the_disk_outlives_its_qemu_with_what_was_written_back(start_server, end):
    server = start_server(*(["--idle-seconds", "0"] if end == "idle" else []))
    machine = server.create(cores=1, disk="64K")
    machine.value('fd = open("data", 8K)')
    machine.value("a = mmap(NULL, 8K, PROT_READ|PROT_WRITE, MAP_SHARED, fd, 0)")
    for line in ("store(a, 7)", "msync(a, 8K)", "store(a + 4K, 8)"):
        machine.value(line)
    if end == "killed":
        os.kill(machine.status()["pid"], signal.SIGKILL)
    eventually(lambda: machine.status()["pid"] is None)

    image = machine.get("/disk").content
    assert (len(image), image[:8], image[4096], image[8192]) == (65536, b"pagewalk", 7, 0)
    if end == "idle":
        assert (machine.value("disk_load(fd, 0)"), machine.value("load(a + 4K)")) == (7, 8)


def test_a_machine_that_cannot_come_back_skips_no_line_of_its_scenario(start_server, tmp_path):
    qemu = tmp_path / "qemu"
    qemu.symlink_to(find_qemu())
    server = start_server("--idle-seconds", "0", PAGEWALK_QEMU=str(qemu))
    machine = server.open("two.yaml", "steps: [owner(0), owner(8)]")
    eventually(lambda: machine.status()["pid"] is None)
    qemu.unlink()
    refused(machine.post("/advance", detail="call"), 503)
    qemu.symlink_to(find_qemu())
    machine.finish()
    assert [line["passed"] for line in machine.lines()] == [True, True]


@pytest.mark.long
def test_the_ninth_machine_stops_the_one_idle_longest(start_server):
    server = start_server("--set", "cores=1", "--set", "memory=32M")
    machines = [server.create() for _ in range(8)]
    machines[1].value(f"a = mmap(NULL, 4K, {RW})")
    for machine in machines[2:] + machines[:1]:
        machine.value("owner(0)")
    machines.append(server.create())
    assert [bool(each.status()["pid"]) for each in machines] == [True, False] + [True] * 7
    assert not is_running(machines[1].opened["pid"])

    assert machines[1].value("load(a)") == 0
    assert [bool(each.status()["pid"]) for each in machines] == [True, True, False] + [True] * 6


@pytest.mark.long
def test_the_limit_is_named_when_no_machine_is_idle(start_server):
    server = start_server("--max-machines", "1")
    busy = server.open("long.strace", mmap_log(1_000_000))
    message = refused(server.http.post("/api/machines"), 429)
    assert "is 1," in message
    assert "--max-machines" in message
    ok(busy.post("/cancel"))
    assert server.create().value("owner(0)") == 64


@pytest.mark.long
def test_stopped_machines_have_a_limit_too(start_server):
    server = start_server("--max-machines", "1", "--set", "cores=1", "--set", "memory=32M")
    machines = [server.create() for _ in range(16)]
    assert "is 16" in refused(server.http.post("/api/machines"), 429)
    ok(machines[0].delete())
    server.create()


@pytest.mark.long
def test_more_users_than_running_machines_lose_nothing(start_server):
    server = start_server("--max-machines", "2", "--set", "cores=1", "--set", "memory=32M")
    machines = [server.create() for _ in range(4)]

    def call(machine, line):
        replies = iter(lambda: machine.post("/calls", do=line), None)
        return ok(next(reply for reply in replies if reply.status_code != 429))["value"]

    def count(machine):
        call(machine, f"a = mmap(NULL, 4K, {RW})")
        for _ in range(4):
            call(machine, "n = load(a)")
            call(machine, "store(a, n + 1)")
        return call(machine, "load(a)")

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(count, machines)) == ["0x4"] * 4
    assert sum(bool(each.status()["pid"]) for each in machines) <= 2


def test_set_gives_the_defaults_of_new_machines(start_server):
    server = start_server("--set", "cores=2", "--set", "memory=64M")
    scenario = "title: t\nmachine: {cores: 1}\nsteps:\n  - do: owner(0)\n"
    machines = [server.create(), server.create(cores=3), server.open("t.yaml", scenario)]
    configs = [machine.opened["config"] for machine in machines]
    assert [(each["cores"], each["memory"]) for each in configs] == [
        (2, "64M"),
        (3, "64M"),
        (1, "64M"),
    ]


def test_a_qemu_killed_while_idle_is_noticed_and_its_past_stays(server, machine):
    machine.value(f"a = mmap(NULL, 4K, {RW})")
    steps = machine.steps()
    state = machine.state(step=len(steps))
    with server.socket(f"{machine.path}/events") as events:
        events.recv(PATIENCE)
        os.kill(machine.opened["pid"], signal.SIGKILL)
        assert '"activity":"failed"' in events.recv(PATIENCE)
    failure = machine.status()["failure"]
    assert failure["kind"] == "exit"
    for reply in (machine.post("/calls", do="load(a)"), machine.get("/state")):
        assert refused(reply, 409) == failure["message"]
    assert (machine.steps(), machine.state(step=len(steps))) == (steps, state)
    assert server.create().value("owner(0)") == 64


def test_a_qemu_killed_in_a_job_ends_the_job(server):
    machine = server.open("long.strace", mmap_log(1_000_000))
    eventually(lambda: machine.status()["calls"] > 2)
    os.kill(machine.opened["pid"], signal.SIGKILL)
    status = machine.wait()
    assert (status["activity"], status["failure"]["kind"]) == ("failed", "exit")
    assert machine.state(step=status["steps"])["entities"]["geometry"]["0x0"]["cores"] == "0x4"


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="limits another process's files")
@pytest.mark.long
def test_a_full_disk_ends_the_machine_and_keeps_what_was_stored(start_server):
    server = start_server()
    machine = server.open("long.strace", mmap_log(1_000_000))
    eventually(lambda: machine.status()["steps"] > 2000)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4096, 4096))
    status = machine.wait()
    assert status["failure"]["kind"] == "storage"
    assert "TMPDIR" in status["failure"]["message"]
    assert len(machine.steps()) == status["steps"]
    assert machine.state(step=status["steps"])["step"] == status["steps"]
    assert "temporary folder" in refused(server.upload("more.strace", mmap_log(1000)), 503)
    ok(machine.delete())


def test_deleting_a_machine_ends_its_qemu(machine):
    assert is_running(machine.opened["pid"])
    ok(machine.delete())
    assert not is_running(machine.opened["pid"])
    refused(machine.delete(), 404)


@pytest.mark.parametrize(
    "number",
    [
        signal.SIGINT,
        signal.SIGKILL,
        *(pytest.param(each, marks=pytest.mark.long) for each in (signal.SIGTERM, signal.SIGHUP)),
    ],
)
def test_nothing_outlives_the_server(start_server, number):
    server = start_server()
    machines = [server.create(), server.create(), server.open("long.strace", mmap_log(1_000_000))]
    machines[1].hold("owner(0)")
    pids = [machine.opened["pid"] for machine in machines]
    assert all(map(is_running, pids))
    with server.socket(f"{machines[2].path}/events", max_queue=None):
        server.process.send_signal(number)
        status = server.process.wait(PATIENCE)
    assert status == (-number if number == signal.SIGKILL else 0)
    eventually(lambda: not any(map(is_running, pids)))
    assert list(server.temporary.iterdir()) == []
    assert server.errors() == ""


def test_a_server_ends_cleanly_in_the_middle_of_a_long_call(start_server):
    server = start_server()
    machine = server.create(cores=1, memory="4G")
    with ThreadPoolExecutor(1) as threads:
        reply = threads.submit(machine.post, "/calls", do=f"mmap(NULL, 3G, {RW}|MAP_POPULATE)")
        eventually(lambda: machine.status()["calls"])
        server.process.terminate()
        refused(reply.result(), 409)
    assert (server.process.wait(PATIENCE), server.errors()) == (0, "")


def one_line(result, status):
    assert result.returncode == status, result.stderr
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = str(other.getsockname()[1])
        message = one_line(pagewalk("serve", "--no-browser", "--port", port), 2)
    assert f"Port {port} is already in use" in message
    assert "--port" in message


def test_a_missing_qemu_is_named(tmp_path):
    result = pagewalk("serve", "--no-browser", "--port", "0", PATH=str(tmp_path), PAGEWALK_QEMU="")
    message = one_line(result, 3)
    assert "QEMU" in message
    assert "install" in message.lower()


def test_an_empty_token_is_refused():
    assert "token" in one_line(pagewalk("serve", "--no-browser", "--port", "0", "--token", ""), 2)


@pytest.mark.long
def test_a_qemu_that_goes_missing_later_costs_no_machine(start_server, tmp_path):
    link, qemu = tmp_path / "qemu", shutil.which("qemu-system-x86_64")
    link.symlink_to(qemu)
    server = start_server("--idle-seconds", "0", PAGEWALK_QEMU=str(link))
    machine = server.create()
    address = machine.value(f"a = mmap(NULL, 4K, {RW})")
    eventually(lambda: machine.status()["pid"] is None)
    link.unlink()
    assert "QEMU" in refused(server.http.post("/api/machines"), 503)
    assert "QEMU" in refused(machine.post("/calls", do="load(a)"), 503)
    link.symlink_to(qemu)
    assert machine.value(f"load({address})") == 0


def test_the_doctor_boots_a_machine():
    result = pagewalk("doctor")
    assert result.returncode == 0, result.stdout
    verdicts = {line.split()[1]: line.split()[0] for line in result.stdout.splitlines()}
    assert [verdicts[name] for name in ("QEMU", "Build", "Boot", "gdb")] == ["ok"] * 4
    assert "Acceleration" in verdicts


def test_the_doctor_says_how_to_mend_what_is_missing(tmp_path):
    result = pagewalk("doctor", PATH=str(tmp_path), PAGEWALK_QEMU="")
    assert result.returncode == 3
    qemu, _, gdb, _ = result.stdout.splitlines()
    assert qemu.startswith("fails QEMU")
    assert "install" in qemu.lower()
    assert "gdb is not installed" in gdb


def test_the_doctor_notices_a_qemu_that_cannot_boot(tmp_path):
    broken = tmp_path / "qemu"
    broken.write_text(
        '#!/bin/sh\n[ "$1" = --version ] && echo QEMU 0 && exit\necho no microvm >&2\nexit 1\n'
    )
    broken.chmod(0o700)
    result = pagewalk("doctor", PAGEWALK_QEMU=str(broken))
    assert result.returncode == 3
    boot = next(line for line in result.stdout.splitlines() if "Boot" in line)
    assert boot.startswith("fails")
    assert "no microvm" in boot
