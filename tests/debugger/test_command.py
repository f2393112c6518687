"""`pagewalk gdb`, with and without a server."""

import os
import pty
import re
import select
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from browsing import CLAIM, CLAIM_FILE, MMAP
from debugging import Gdb
from serving import PAGEWALK, PATIENCE, eventually, is_running, ok, pagewalk

from pagewalk.debugger import program
from pagewalk.errors import MachineError

WHICH_MACHINE = "monitor pagewalk status {}"


def batch(runtime, *commands, own=(), **variables):
    words = [word for command in commands for word in ("-ex", command)]
    arguments = ["gdb", *own, "--", "-nx", "-batch", *words]
    return pagewalk(*arguments, PAGEWALK_RUNTIME_DIR=str(runtime), **variables)


def interactive(runtime, *own):
    return Gdb([PAGEWALK, "gdb", *own, "--"], os.environ | {"PAGEWALK_RUNTIME_DIR": str(runtime)})


def descendants(pid):
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True).splitlines()
    children = [int(line.split()[0]) for line in listing if int(line.split()[1]) == pid]
    return children + [each for child in children for each in descendants(child)]


@pytest.fixture
def no_server():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Path(folder)


def test_without_a_server_it_prints_only_what_was_asked_and_leaves_nothing(no_server):
    count = "python print(len(gdb.selected_inferior().threads()))"
    result = batch(no_server, count, "quit 7", own=["--set", "cores=2"])
    assert (result.returncode, result.stdout) == (7, "3\n")
    assert re.fullmatch("pagewalk: Found no server .*\n", result.stderr)
    assert list(no_server.iterdir()) == []


def test_a_private_machine_survives_ctrl_c_and_ends_with_a_killed_gdb(no_server):
    pid, terminal = pty.fork()
    if pid == 0:
        variables = os.environ | {"PAGEWALK_RUNTIME_DIR": str(no_server), "TERM": "dumb"}
        os.execve(PAGEWALK, [PAGEWALK, "gdb", "--", "-nx"], variables)

    def after(keys, pattern):
        os.write(terminal, keys)
        text = ""
        while not re.search(pattern, text, re.DOTALL):
            assert select.select([terminal], [], [], PATIENCE)[0], text
            text += os.read(terminal, 4096).decode()

    try:
        after(b"", r"\(gdb\) ")
        after(b"continue\r", "idle")
        after(b"\x03", r"SIGINT.*\(gdb\) ")
        after(b"x/2xb $pc - 1\r", r":\s+0xf4\s")  # the `hlt` of an idle core
        others = descendants(pid)
        assert len(others) >= 2
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        os.close(terminal)
    eventually(lambda: not any(map(is_running, others)) and not list(no_server.iterdir()))


@pytest.mark.long
def test_it_takes_the_machine_that_a_page_watches_and_gives_it_back(server, machine):
    later = server.create()
    watched = machine.opened["id"]
    with server.socket(f"{machine.path}/events", max_queue=None) as events:
        events.recv(PATIENCE)
        gdb = interactive(server.runtime)
    try:
        assert f"{server.url}/#v=1&machine={watched}" in gdb.greeting
        assert machine.status()["gdb"]["client"] == "terminal"
        gdb(f"break {CLAIM}")
        second = batch(server.runtime, "echo in", own=[watched[:7]])
        assert (second.returncode, second.stdout) == (2, "")
        assert "gdb" in second.stderr
    finally:
        gdb.kill()
    eventually(lambda: machine.status()["gdb"] is None)
    machine.value(MMAP)
    later.delete()


def test_a_link_and_a_step_lead_to_the_past(server, machine):
    machine.value(MMAP)
    number = 1 + [step["probe"] for step in machine.steps()].index("superblock_claim")
    link = f"{server.url}/#v=1&machine={machine.opened['id']}&view=space"
    result = batch(server.runtime, "print bytes", own=[link, "--step", str(number)])
    assert result.stdout == f"$1 = {2**31}\n"
    branch = ok(server.http.delete(f"/api/machines/{result.stderr.split('=')[-1].strip()}"))
    assert branch["deleted"] != machine.opened["id"]


def test_a_server_without_machines_gets_one_that_runs_when_gdb_has_ended(server):
    for status in ok(server.http.get("/api/machines")):
        ok(server.http.delete(f"/api/machines/{status['id']}"))
    result = batch(server.runtime, WHICH_MACHINE)
    (status,) = ok(server.http.get("/api/machines"))
    assert f'"machine": "{status["id"]}"' in result.stdout + result.stderr
    assert status["gdb"] is None
    server.http.delete(f"/api/machines/{status['id']}")


@pytest.mark.long
def test_continue_runs_a_scenario_or_a_journal(no_server, machine, tmp_path):
    machine.value(MMAP)
    (tmp_path / "my file.journal").write_bytes(machine.journal())
    (tmp_path / "my file.yaml").write_text(f"title: t\nsteps:\n  - do: {MMAP}\n")
    for file in ("my file.journal", "my file.yaml"):
        result = batch(no_server, f"break {CLAIM}", "continue", own=[tmp_path / file])
        assert f"bytes={2**31}" in result.stdout, result.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["0123456789abcdef0"], "no machine `0123456789abcdef0`"),
        (["-batch"], "go after `--`"),
        pytest.param(["lesson.yaml"], "not a machine's id", marks=pytest.mark.long),
        pytest.param(["--step", "3"], "no past", marks=pytest.mark.long),
        pytest.param(["ab", "--set", "cores=2"], "new machine", marks=pytest.mark.long),
        pytest.param([__file__], "test_command.py", marks=pytest.mark.long),
    ],
)
def test_bad_input_is_one_line(no_server, arguments, words):
    result = pagewalk("gdb", *arguments, PAGEWALK_RUNTIME_DIR=str(no_server))
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert words in result.stderr


def crippled_gdb(path, command):
    """The real gdb, in which the command that starts with this word fails."""
    swap = f'case "$word" in "{command}"*) word=unknown-command;; esac'
    path.write_text(
        f'#!/bin/sh\nfor word; do shift; {swap}; set -- "$@" "$word"; done\n'
        f'exec {program.find_gdb()} "$@"\n'
    )
    path.chmod(0o700)


def test_a_gdb_that_will_not_do_is_explained_or_passed_over(tmp_path, monkeypatch):
    find_gdb, real = program.find_gdb.__wrapped__, program.find_gdb()
    crippled_gdb(tmp_path / "minimal", "python")
    crippled_gdb(tmp_path / "arm", "set architecture")
    monkeypatch.setenv("PATH", str(tmp_path))
    for chosen, words in [
        ("", "gdb is not installed"),
        ("nothing", "nothing is not a program"),
        ("minimal", "minimal has no Python"),
        ("arm", "arm cannot debug x86-64"),
        (sys.executable, "does not answer as gdb does"),
    ]:
        monkeypatch.setenv("PAGEWALK_GDB", chosen)
        with pytest.raises(MachineError, match=words):
            find_gdb()
    monkeypatch.delenv("PAGEWALK_GDB")
    (tmp_path / "arm").rename(tmp_path / "gdb")
    (tmp_path / "gdb-multiarch").symlink_to(real)
    assert find_gdb() == str(tmp_path / "gdb-multiarch")


@pytest.mark.long
def test_a_missing_gdb_is_explained_at_both_doors(no_server, start_server):
    result = batch(no_server, PAGEWALK_GDB="no-such-gdb")
    assert (result.returncode, result.stderr.count("\n")) == (3, 1)
    assert list(no_server.iterdir()) == []
    offer = ok(start_server(PAGEWALK_GDB="no-such-gdb").http.get("/api/gdb"))
    assert (offer["available"], offer["terminal"]) == (False, False)
    assert f"pagewalk: {offer['reason']}\n" == result.stderr


def test_a_file_that_was_edited_since_the_build_is_shown_as_it_was_built(tmp_path, monkeypatch):
    clone = tmp_path / "my clone"
    shutil.copytree(program.ASSETS / "source", clone)
    (clone / CLAIM_FILE).write_text("// edited\n")
    monkeypatch.setattr(program, "CLONE", clone)
    commands = [f"list {CLAIM}", "info source", "list llfree.cc:1", "info source"]
    words = [word for command in commands for word in ("-ex", command)]
    output = subprocess.check_output(
        [program.find_gdb(), "-nx", "-batch", *program.gdb_arguments(None), *words], text=True
    )
    assert re.findall("Located in (.*)", output) == [
        str(program.ASSETS / "source" / CLAIM_FILE),
        str(clone / "guest/vms/frames/llfree.cc"),
    ]


@pytest.mark.long
def test_an_installed_copy_has_its_sources_and_helpers(no_server, installed):
    result = batch(no_server, f"list {CLAIM}", "info source", "vm check", PYTHONPATH=str(installed))
    assert result.returncode == 0, result.stderr
    assert f"Located in {installed}/pagewalk/assets/source/{CLAIM_FILE}\n" in result.stdout
