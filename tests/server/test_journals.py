"""Saved journals: reopened, mistreated, and replayed on another build."""

import io
import json
import random
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from interleavings import interleave
from serving import RW, ok, refused

from pagewalk.builds.build import installed_build
from pagewalk.errors import InputError, MachineError
from pagewalk.guest.config import MachineConfig
from pagewalk.machine.journal import file
from pagewalk.machine.journal.file import JournalFile
from pagewalk.machine.machine import Machine
from pagewalk.machine.replay import replay
from pagewalk.wire.schema import PROBES

ROOT = Path(__file__).parents[2]
VERSION_1 = Path(__file__).with_name("version-1.journal")


@pytest.fixture(scope="module")
def original(server):
    """It stands in the middle of two calls."""
    machine = server.create(cores=2, memory="32M")
    machine.value("size = 8K  // größe")
    machine.value(f"a = mmap(NULL, size, {RW})")
    machine.value("store(a, 7)", core=1)
    machine.value("load(a)")
    machine.hold("munmap(a + 4K, 4K)")
    machine.advance(probe="range_return")
    machine.hold("b = load(a)", core=1)
    machine.advance(detail="phase", core=1)
    return machine


@pytest.fixture(scope="module")
def saved(original):
    return original.journal().decode()


def edited(text, op, nth=0, /, **keys):
    """Gives the text with one line changed, and that line's number."""
    lines = [json.loads(line) for line in text.splitlines()]
    index = [i for i, line in enumerate(lines) if line.get("op") == op][nth]
    lines[index] = {key: value for key, value in (lines[index] | keys).items() if value is not None}
    return "".join(f"{json.dumps(line)}\n" for line in lines), index + 1


def read(data):
    return list(JournalFile(io.BytesIO(data), "x.journal").entries())


def test_a_reopened_journal_is_the_same_machine_and_saves_the_same_file(server, original, saved):
    disposition = original.get("/journal", step=3).headers["content-disposition"]
    assert disposition == 'attachment; filename="machine-step-3.journal"'
    reopened = server.open("anything.txt", saved)
    for key in ("config", "steps", "names", "held", "tally", "notice", "failure"):
        assert reopened.opened[key] == original.status()[key]
    assert (reopened.steps(), reopened.calls()) == (original.steps(), original.calls())
    assert reopened.journal().decode() == saved
    assert reopened.finish()["names"]["b"] == "0x7"


def test_any_comment_can_be_saved(server, machine):
    body = json.dumps({"do": 'owner(0) // "\ud800 \u2028 <b>'})
    ok(server.http.post(f"{machine.path}/calls", content=body))
    assert server.open("saved", machine.journal()).calls() == machine.calls()


def test_a_journal_of_version_1_still_replays(server):
    machine = server.open(VERSION_1.name, VERSION_1.read_bytes())
    status = machine.opened
    assert (status["failure"], status["notice"], len(status["held"])) == (None, None, 2)
    status = machine.finish()
    assert (status["program"]["finished"], status["program"]["failed"]) == (True, 0)
    assert machine.violations() == []


def test_a_file_reads_the_same_however_it_was_saved(saved):
    resorted = (json.dumps(json.loads(line), sort_keys=True) for line in saved.splitlines())
    for data in (
        saved.encode("utf-8-sig"),
        saved.replace("\n", "\r\n").encode("utf-16"),
        saved.replace("\n", "\r").encode("utf-16-le"),
        ("\n \n" + saved.replace("\n", " \n\n")).encode(),
        "\n".join(resorted).encode(),
        f"```json\n# my race\n{saved}```\n".replace('"core":1', '"core":1.0').encode(),
    ):
        assert file.looks_like_journal(data)
        assert read(data) == read(saved.encode())


def test_a_file_that_is_cut_off_anywhere_keeps_its_whole_lines(server, saved):
    data, whole = saved.encode(), read(saved.encode())
    for size in range(data.index(b"\n"), len(data) - 1, 7):
        lines = data[: size + 1].count(b"\n")
        assert read(data[:size]) == whole[: lines - 1]
    opened = server.open("cut.journal", data[: data.index(b"load(a)")]).opened
    assert (opened["calls"], opened["failure"]) == (2, None)
    assert "cut.journal is cut off" in opened["notice"]


@pytest.mark.parametrize(
    ("op", "keys", "words"),
    [
        (None, {"version": 2}, "version 1, not `2`"),
        (None, {"machine": {"cores": 99}}, "`cores` cannot be"),
        (None, {"machine": None}, "no `machine`"),
        ("start", {"core": 2}, "no core 2"),
        ("start", {"core": -1}, "`core` cannot be `-1`"),
        ("start", {"call": 5}, "call 0 comes next"),
        ("start", {"function": "mmapp"}, "Did you mean `mmap`"),
        ("start", {"function": "load"}, "takes 1 arguments, not 6"),
        ("start", {"args": ["0x1" + "0" * 16]}, "hex string"),
        ("start", {"args": None}, "`args` is missing"),
        ("start", {"name": "<b>"}, "not a name"),
        ("start", {"cpu": 1}, "Unknown key `cpu`"),
        ("move", {"call": 3}, "Call 3 is not under way"),
        ("move", {"until": "vma_insrt"}, "Did you mean `vma_insert`"),
        ("move", {"until": "vma_insert", "occurrence": 2**40}, "`occurrence` cannot be"),
        ("end", {"error": "EINVAL"}, "either"),
        ("end", {"op": "finish"}, "Unknown `op` `finish`"),
    ],
)
def test_a_mistake_is_refused_with_its_line(server, saved, op, keys, words):
    text, line = edited(saved, op, **keys)
    reply = server.upload("bad.journal", text)
    assert words in refused(reply, 400)
    assert reply.json()["message"].startswith(f"bad.journal, line {line}: ")
    assert reply.json()["line"] == line


def test_other_wrong_files_are_refused(server, saved, monkeypatch):
    header, rest = saved.split("\n", 1)
    for data, words in [
        (rest, "line 1: This is not the header"),
        (b"\x00\xff" * 99, "line 1: This is not the header"),
        (f"{header}\n{'[' * 100_000}\n", "line 2: The line is not one JSON object"),
        (edited(VERSION_1.read_text(), "scenario", text="[")[0], "line 2: Its scenario cannot"),
        (saved + rest, "goes on after its `close`"),
    ]:
        assert words in refused(server.upload("bad.journal", data), 400)
    assert "twin" in refused(server.upload("x.journal", saved, design="global"), 400)
    monkeypatch.setattr(file, "LINE_LIMIT", 1000)
    with pytest.raises(InputError, match="line 2: A line is past the limit"):
        read(f"{header}\n{' ' * 2000}\n".encode())


@pytest.mark.parametrize(
    ("op", "nth", "keys", "call", "words"),
    [
        ("end", 2, {"value": "0x8"}, 2, "`load(a)` on core 0: it gives 0x7, and gave 0x8"),
        (
            "end",
            1,
            {"digest": "0x1"},
            1,
            "`store(a, 7)` on core 1: it leaves the kernel in another",
        ),
        ("move", -2, {"occurrence": 99}, 3, "it does not reach occurrence 99"),
        ("move", -2, {"until": "since_removed"}, 3, "this kernel has no probe `since_removed`"),
    ],
)
def test_a_divergence_names_its_call_and_keeps_what_replayed(
    server, original, saved, op, nth, keys, call, words
):
    text, _ = edited(saved.replace(installed_build().id, "another"), op, nth, **keys)
    machine = server.open("changed.journal", text)
    status, before = machine.opened, original.calls()[call]["started"]
    assert (status["failure"]["kind"], status["last_good_step"]) == ("divergence", before)
    assert f"at call {call}, " in status["failure"]["message"]
    assert words in status["failure"]["message"]
    assert machine.steps()[:before] == original.steps()[:before]
    assert machine.rewind().value("load(a)") in (0, 7)


@pytest.mark.parametrize("rounds", [8, pytest.param(400, marks=pytest.mark.long)])
def test_a_scrambled_journal_is_refused_or_diverges_or_replays(rounds):
    with Machine(MachineConfig(cores=3, memory="32M")) as machine:
        interleave(machine, 1, commands=25)
        lines = list(
            file.journal_lines(machine.history.excerpt(), machine.config, machine.build, None)
        )
    chance, failures = random.Random(0), set()
    for _ in range(rounds):
        changed, index = lines.copy(), chance.randrange(1, len(lines))
        number = str(chance.choice([0, 1, 2, 63, 2**31])).encode()
        renumbered = re.sub(rb"\d+(?=\D*$)", number, lines[index])
        changed[index] = chance.choice([b"", chance.choice(lines), renumbered, renumbered])
        try:
            entries = read(b"".join(changed))
            with Machine(machine.config) as other:
                list(replay(other, entries))
        except InputError as error:
            failures.add("refused")
            assert error.line > index - 1
        except MachineError as error:
            failures.add(error.kind)
    assert failures == {"refused", "divergence"}


def build_with_another_probe(tree):
    """Its name and its file sort first, so every other probe gets a new id."""
    for folder in ("agent", "guest", "scenarios", "server", "tools"):
        shutil.copytree(ROOT / folder, tree / folder)
    (tree / ".venv").symlink_to(sys.prefix)
    (tree / "agent/wire/probes/added.toml").write_text(
        '[added]\nlevel = "phase"\ntitle = "Added"\ncaption = "Added by a test."\n'
    )
    for source in (tree / "guest/vms").rglob("*.cc"):
        code = source.read_text()
        site = r"(?m)^( +)(probe\(Probe::(?:tree_visit|vma_insert|pte_\w+)\b)"
        source.write_text(re.sub(site, r"\1probe(Probe::added);\n\1\2", code))
    subprocess.run(["make", "-C", tree / "guest"], check=True, capture_output=True)
    assert list(runpy.run_path(tree / "server/pagewalk/wire/generated.py")["PROBES"]) == [
        "added",
        *PROBES,
    ]


@pytest.mark.long
def test_journals_replay_after_a_probe_is_added_to_the_kernel(start_server, tmp_path):
    build_with_another_probe(tmp_path)
    rebuilt = start_server(PYTHONPATH=str(tmp_path / "server"))
    assert ok(rebuilt.upload("old", VERSION_1.read_bytes()))["failure"] is None
    for seed, design in enumerate(["superblocks", "global"] * 3):
        with Machine(MachineConfig(cores=3, memory="64M", design=design, seed=seed)) as machine:
            interleave(machine, seed, commands=120)
            machine.save_journal(tmp_path / "saved")
            reopened = rebuilt.open("saved", (tmp_path / "saved").read_bytes())
            status = reopened.wait()
            assert (status["failure"], status["notice"]) == (None, None)
            assert status["names"] == {name: hex(value) for name, value in machine.names.items()}
            held = {core: each.probe for core, each in machine.held.items()}
            assert {each["core"]: each["probe"] for each in status["held"]} == held
        assert "added" in {step["probe"] for step in reopened.steps()}
        assert installed_build().id.encode() not in reopened.journal()
