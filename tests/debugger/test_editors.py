"""The configurations in .vscode/launch.json, through the MI commands that their adapters send."""

import json
import os
import re
import subprocess
import threading
from pathlib import Path

import pytest
from browsing import CLAIM, CLAIM_FILE, MMAP
from serving import PAGEWALK, PATIENCE, eventually

ROOT = Path(__file__).resolve().parents[2]
MI_RECORD = re.compile(r'\d*[\^*=+][a-z-]+(,.*)?|[~@&]".*"|\(gdb\) ')


def configuration(kind):
    text = re.sub(r"^\s*//.*", "", (ROOT / ".vscode/launch.json").read_text(), flags=re.MULTILINE)
    text = text.replace("${workspaceFolder}/.venv/bin", str(Path(PAGEWALK).parent))
    everything = json.loads(text.replace("${workspaceFolder}", str(ROOT)))["configurations"]
    return next(each for each in everything if each["type"] == kind)


def cppdbg():
    """As MIEngine's DebuggedProcess begins a launch that has custom commands."""
    launch = configuration("cppdbg")
    assert Path(launch["program"]).is_file()
    assert launch["miDebuggerServerAddress"], "or it pauses by a signal, not by -exec-interrupt"
    return [launch["miDebuggerPath"], "--interpreter=mi", f"--tty={os.devnull}"], [
        "-gdb-set mi-async on",
        *(each["text"] for each in launch["setupCommands"]),
        '-interpreter-exec console "set pagination off"',
        "-gdb-set auto-solib-add on",
        "-gdb-set stop-on-solib-events 1",
        *(each["text"] for each in launch["customLaunchSetupCommands"]),
    ]


def cdt():
    launch = configuration("gdbtarget")
    assert "GNU gdb" in subprocess.check_output([launch["gdb"], "--version"], text=True)
    return [launch["gdb"], "--interpreter=mi2"], [
        "-gdb-set mi-async on",
        "-enable-pretty-printing",
        f"-target-select {launch['target']['type']}",
    ]


class Editor:
    def __init__(self, process):
        self._process = process
        self._records = []

    def __call__(self, command):
        self._process.stdin.write(f"7{command}\n")
        self._process.stdin.flush()
        result = self.record("7^")
        assert not result.startswith("7^error"), (command, result)
        return result

    def record(self, start):
        while not (found := [each for each in self._records if each.startswith(start)]):
            line = self._process.stdout.readline().rstrip("\n")
            assert MI_RECORD.fullmatch(line), line
            assert "Python Exception" not in line
            self._records.append(line)
        self._records.remove(found[0])
        return found[0]


@pytest.mark.parametrize("adapter", [cppdbg, pytest.param(cdt, marks=pytest.mark.long)])
@pytest.mark.long
def test_an_editor_breaks_in_its_own_file_steps_pauses_and_leaves(server, machine, adapter):
    command, setup = adapter()
    path = ROOT / CLAIM_FILE
    line = 1 + path.read_text().splitlines().index(
        "    probe(Probe::superblock_claim, count, owner);"
    )
    process = subprocess.Popen(
        [*command, "-nx"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ
        | {"PAGEWALK_RUNTIME_DIR": str(server.runtime), "PAGEWALK_MACHINE": machine.opened["id"]},
        text=True,
    )
    watchdog = threading.Timer(PATIENCE, process.kill)
    watchdog.start()
    try:
        editor = Editor(process)
        for each in setup:
            editor(each)
        assert "thread-id" in editor.record("*stopped")
        assert f'fullname="{path}"' in editor(f'-break-insert -f "{path}:{line}"')
        editor("-exec-continue")
        eventually(lambda: machine.status()["activity"] != "halted")
        assert machine.post("/calls", do=MMAP, core=1).status_code == 202
        assert f'func="{CLAIM}"' in editor.record("*stopped")
        assert f'value="{2**31}"' in editor("-stack-list-variables --thread 2 --frame 0 2")
        editor('-interpreter-exec console "vm superblocks"')
        editor("-exec-next --thread 2")
        assert f'line="{line + 1}"' in editor.record("*stopped")
        eventually(lambda: (machine.status()["gdb"]["halt"] or {}).get("line") == line + 1)
        editor("-exec-finish --thread 2 --frame 0")
        assert "function-finished" in editor.record("*stopped")
        editor("-exec-continue")
        eventually(lambda: machine.calls()[0]["value"])
        editor("-exec-interrupt")
        assert "SIGINT" in editor.record("*stopped")
        editor("kill")
        editor("-gdb-exit")
        assert process.wait() == 0
    finally:
        watchdog.cancel()
        process.kill()
        process.communicate()
    machine.value("munmap(a, 2G)")
