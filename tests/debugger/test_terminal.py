"""The page's gdb through its WebSocket: the terminal, the panel, and every way of ending."""

import os
import signal
import subprocess
from contextlib import suppress

import pytest
from browsing import CLAIM, CLAIM_FILE, MMAP, Pane, place, processes_in_session
from serving import PATIENCE, eventually, is_running, ok

from pagewalk.guest.assets import ASSETS

SOURCE = (ASSETS / "source" / CLAIM_FILE).read_text().splitlines()
COUNT_LINE = next(n for n, line in enumerate(SOURCE, 1) if "count = round_up(bytes" in line)


def values(variables):
    return {each["name"]: each["value"] for each in variables}


@pytest.mark.long
def test_clicks_break_in_the_claim_step_through_it_and_complete_the_call(machine):
    with Pane(machine) as pane:
        assert pane.message("attached")["machine"] == machine.opened["id"]
        assert [thread["core"] for thread in pane.panel()["threads"]] == [0, 1, 2, 3, None]
        pane.send("command", text="continue")
        pane.panel("running")
        pane.send("break", file=CLAIM_FILE, line=COUNT_LINE)
        pane.sees(r"Breakpoint 1 at (.*\n)+Continuing")
        eventually(lambda: machine.status()["activity"] != "halted")
        assert machine.post("/calls", do=MMAP, core=2).status_code == 202

        panel = pane.panel(condition=lambda panel: place(panel)["function"] == CLAIM)
        assert (panel["thread"], place(panel)["line"]) == (3, COUNT_LINE)
        assert values(panel["locals"])["bytes"] == str(2**31)
        assert [each["name"] for each in panel["locals"] if each["is_argument"]][1:] == [
            "bytes",
            "owner",
            "alignment",
        ]
        assert values(panel["registers"])["rip"] == place(panel)["pc"]
        (point,) = panel["breakpoints"]
        assert (point["file"], point["line"], point["hits"]) == (CLAIM_FILE, COUNT_LINE, 1)

        pane.type("print own")
        pane.send("command", text="next")
        panel = pane.panel(condition=lambda panel: place(panel)["line"] == COUNT_LINE + 1)
        assert values(panel["locals"])["count"] == "2"
        pane.type("er + 40\r")
        pane.sees(r"\$1 = 42")

        pane.send("select", thread=1, frame=2)
        pane.panel(condition=lambda panel: (panel["thread"], panel["frame"]) == (1, 2))
        pane.send("select", thread=3, frame=1)
        caller = place(pane.panel(condition=lambda p: (p["thread"], p["frame"]) == (3, 1)))
        pane.type("frame\r")  # Reading the other threads has left gdb's own selection alone.
        pane.sees(rf"frame\n#1 .*{caller['function']}")

        pane.send("delete", number=1)
        pane.send("command", text="continue")
        assert pane.panel("running")["breakpoints"] == []
        assert eventually(lambda: machine.calls()[0]["value"])
        pane.send("interrupt")
        pane.panel()


def test_it_is_a_real_terminal_whose_history_lasts(machine):
    with Pane(machine, "?columns=97&rows=5") as pane:
        pane.panel()
        assert b"\x1b[3" in pane.raw, "it has colours"
        pane.type("info line vms::Superblocks::claim_an\t\r")
        pane.sees(rf'Line \d+ of "{CLAIM_FILE}"')
        pane.type("help list\recho no-${pager}\\n\r")
        pane.sees(r"\nno-\$\{pager\}\n")
        pane.send("command", text="shell stty size")
        pane.sees("5 97")
        pane.send("resize", columns=120, rows=30)
        pane.send("command", text="shell stty size")
        pane.sees("30 120")
        pane.send("command", text="continue")
        pane.panel("running")
        pane.sees("idle")
        pane.type("\x03")
        pane.panel()
        pane.send("command", text="print 6 * 7")
        pane.sees("= 42")
    history = machine.server.state / "pagewalk" / "gdb_history"

    def is_saved():
        with suppress(FileNotFoundError):  # gdb renames the file while it appends
            return history.read_text().endswith("print 6 * 7\n")

    eventually(is_saved)

    with Pane(machine) as pane:
        pane.panel()
        pane.type("\x1b[A\r")
        pane.sees("= 42")
        pane.type("detach\r")
        pane.panel("detached")
        machine.value("owner(0)")
        pane.type("target pagewalk\r")
        pane.panel()


@pytest.mark.long
def test_a_step_opens_on_a_new_machine_and_a_second_gdb_is_refused(server, machine):
    machine.value(MMAP, core=1)
    index, step = next(
        each for each in enumerate(machine.steps()) if each[1]["probe"] == "superblock_claim"
    )
    with Pane(machine, f"?step={index + 1}") as pane:
        branch = pane.message("attached")["machine"]
        panel = pane.panel()
        assert branch != machine.opened["id"]
        assert (panel["thread"], place(panel)["line"]) == (2, step["line"])
        machine.value("owner(0)")

        with server.socket(f"/api/machines/{branch}/gdb") as second:
            assert '"refused":true,"status":409' in second.recv(PATIENCE)
        ok(server.http.delete(f"/api/machines/{branch}"))
        assert pane.message("ended")["refused"] is False


def begin_leftovers(pane):
    """Sets a breakpoint, and starts a process that ignores a hang-up. Gives gdb and its session."""
    pane.panel()
    pid = pane.pid()
    pane.send("command", text=f"break {CLAIM}")
    pane.send("command", text="shell (trap '' HUP TERM; exec sleep 600) & echo started $!")
    sleeper = int(pane.sees(r"started (\d+)")[1])
    assert {pid, sleeper} <= set(processes_in_session(os.getsid(pid)))
    return pid, os.getsid(pid)


@pytest.mark.parametrize("ending", ["close while running", "close while stuck", "kill", "quit"])
def test_gdb_ends_with_all_that_it_started_and_leaves_a_usable_machine(server, machine, ending):
    with Pane(machine) as pane:
        pid, session = begin_leftovers(pane)
        if ending == "close while running":
            pane.send("command", text="continue")
            pane.panel("running")
        elif ending == "close while stuck":
            pane.send("command", text="shell trap '' HUP TERM; yes flood")
            pane.sees("flood\nflood")
            pane.socket.close_socket()
        elif ending == "kill":
            os.kill(pid, signal.SIGKILL)
            assert pane.message("ended")["message"] == "gdb was killed by signal 9."
        else:
            pane.type("quit\r")
            pane.sees("y or n")
            pane.type("y\r")
            assert pane.message("ended")["message"] == "gdb has ended."
    eventually(lambda: not processes_in_session(session))
    eventually(lambda: machine.status()["gdb"] is None)
    machine.value(MMAP)
    eventually(lambda: [path.name for path in server.runtime.glob("*/*")] == ["control"])


@pytest.mark.parametrize(
    "number", [signal.SIGKILL, pytest.param(signal.SIGTERM, marks=pytest.mark.long)]
)
@pytest.mark.long
def test_nothing_outlives_the_server(start_server, number):
    server = start_server()
    machine = server.create()
    with Pane(machine) as pane:
        _, session = begin_leftovers(pane)
        server.process.send_signal(number)
        server.process.wait(PATIENCE)
    eventually(lambda: not processes_in_session(session) and not is_running(machine.opened["pid"]))
    eventually(lambda: not list(server.runtime.iterdir()))
    assert server.errors() == ""


def resident_bytes(pid):
    return 1024 * int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)]))


@pytest.mark.long
def test_output_that_nobody_reads_holds_gdb_up_and_does_not_pile_up(server, machine, tmp_path):
    progress = tmp_path / "progress"
    with Pane(machine) as pane:
        pane.panel()
        before = resident_bytes(server.process.pid)
        flood = f"while head -c 100000 /dev/urandom | base64; do echo >> {progress}; done"
        pane.send("command", text=f"shell {flood}")
        eventually(progress.exists)
        sizes = []
        eventually(
            lambda: sizes.append(progress.stat().st_size) or sizes[-100:] == sizes[-1:] * 100
        )
        assert resident_bytes(server.process.pid) - before < 32 * 2**20
        pane.socket.close_socket()


@pytest.mark.long
def test_a_click_is_not_typed_as_the_answer_to_a_question(machine):
    with Pane(machine) as pane:
        pane.panel()
        pane.type("define mine\r")
        pane.sees(">")
        pane.send("command", text="print 1")
        assert "waits for an answer" in pane.message("refused")["message"]
        pane.type("\x03")
        pane.send("command", text="print 2")
        pane.sees(r"\$1 = 2")


@pytest.mark.long
def test_the_panel_keeps_up_with_64_cores_and_a_held_enter_key(server):
    machine = server.create(cores=64)
    machine.hold(MMAP, core=63)
    machine.advance(probe="superblock_claim")
    with Pane(machine) as pane:
        pane.panel()
        pane.type("step\r" + "\r" * 30 + "info line\recho done\\n\r")
        line = int(pane.sees(r"(?:Line|Address .* line) (\d+) of")[1])
        pane.sees(r"done\n\(gdb\)")
        panel = pane.panel(condition=lambda panel: place(panel)["line"] == line)
        assert (panel["thread"], len(panel["threads"])) == (64, 65)
    machine.delete()
