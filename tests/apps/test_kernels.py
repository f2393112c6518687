"""Builds of one's own, beside the server's, and a server whose kernel is rebuilt."""

import json
import shutil
import subprocess
import sys

import pytest
from applications import LAZY, build
from serving import RW, eventually, ok, pagewalk, refused

from pagewalk.builds import archive
from pagewalk.builds.build import installed_build
from pagewalk.guest.assets import ASSETS, EXAMPLES, KERNEL

EDITED = "guest/vms/calls/mmap.cc"


def upload(server, data, name="mine.elf"):
    return server.http.post("/api/kernels", params={"name": name}, content=data)


def with_another_source():
    """Quicker than a build, and as good for telling two of them apart."""
    members = {**installed_build().members, archive.SOURCE + EDITED: b"// edited\n"}
    return archive.pack(
        KERNEL.read_bytes().partition(b"PK\3\4\x14\0\0\0\x08")[0], members, KERNEL.name
    )


def test_an_uploaded_kernel_boots_with_its_own_sources_and_takes_an_application(server):
    kernel = ok(upload(server, with_another_source()))["kernel"]
    machine = server.create(kernel=kernel, app=ok(build(server, LAZY, kernel=kernel))["app"])
    machine.value("t = make_table(1M)")
    assert machine.value("square(t, 12)") == 144
    assert machine.get(f"/source/{EDITED}").text == "// edited\n"
    twin = machine.twin(kernel="none")
    assert twin.get(f"/source/{EDITED}").text == (ASSETS / "source" / EDITED).read_text()
    assert machine.compare(twin)["difference_count"] == 0


def test_what_is_no_kernel_of_ours_is_refused(server, monkeypatch):
    whole = KERNEL.read_bytes()
    for data in (b"", b"text", whole[: len(whole) // 2], whole[:-5000] + bytes(5000)):
        assert "not a whole build" in refused(upload(server, data), 400)
    escaping = archive.pack(b"\x7fELF", {archive.OBJECT: b"", "source/../../x": b""}, KERNEL.name)
    assert "not a whole build" in refused(upload(server, escaping), 400)

    for_osv = ok(upload(server, (ASSETS / "osv.elf").read_bytes()))["kernel"]
    reply = server.http.post("/api/machines", json={"kernel": for_osv})
    assert "needs one of kernel.elf" in refused(reply, 400)

    members = installed_build().members
    monkeypatch.setattr(archive, "wire_id", lambda: "another")
    assert "other probes" in refused(
        upload(server, archive.pack(b"\x7fELF", members, KERNEL.name)), 400
    )


def test_a_journal_replays_with_or_without_its_kernel(server, tmp_path):
    (tmp_path / "mine.elf").write_bytes(with_another_source())
    machine = server.create(kernel=ok(upload(server, with_another_source()))["kernel"])
    machine.value(f"mmap(NULL, 4K, {RW})")
    (tmp_path / "saved").write_bytes(machine.journal())
    without = pagewalk("run", tmp_path / "saved")
    assert without.returncode == 0 and "recorded on the kernel `mine.elf`" in without.stdout
    given = pagewalk("run", tmp_path / "saved", "--set", f"kernel={tmp_path / 'mine.elf'}")
    assert given.returncode == 0 and "recorded on" not in given.stdout


@pytest.mark.long
def test_machines_keep_their_build_when_the_servers_is_replaced(start_server, installed):
    server = start_server("--idle-seconds", "0", PYTHONPATH=str(installed))
    old = server.create()
    old.value(f"a = mmap(NULL, 4K, {RW})")
    assert not old.status()["build"]["is_outdated"]

    (installed / "draft").write_bytes(with_another_source())
    (installed / "draft").replace(installed / "pagewalk/assets/kernel.elf")
    eventually(lambda: old.status()["build"]["is_outdated"] and old.status()["pid"] is None)
    assert old.value("load(a)") == 0
    branch, twin = old.branch(0), old.twin()
    assert branch.status()["build"]["id"] == old.opened["build"]["id"]
    assert twin.get(f"/source/{EDITED}").text == "// edited\n" != old.get(f"/source/{EDITED}").text


@pytest.mark.long
def test_an_edit_of_the_subsystem_is_rebuilt_and_compared(server, tmp_path, pytestconfig):
    for folder in ("agent", "guest", "server", "tools"):
        shutil.copytree(pytestconfig.rootpath / folder, tmp_path / folder)
    (tmp_path / ".venv").symlink_to(sys.prefix)
    superblocks = tmp_path / "guest/vms/space/superblocks.cc"
    code = superblocks.read_text()
    superblocks.write_text(
        code.replace("if (byte != free) first", "if (byte != free || index < 5) first")
    )
    subprocess.run(["make", "-C", tmp_path / "guest", "bare"], check=True, capture_output=True)

    mine = tmp_path / "server/pagewalk/assets/kernel.elf"
    stock = server.create()
    first = stock.value(f"mmap(NULL, 4K, {RW})")
    twin = stock.twin(kernel=ok(upload(server, mine.read_bytes()))["kernel"])
    assert int(twin.calls()[0]["value"], 16) == first + 5 * 2**30
    assert stock.compare(twin)["calls"][0]["moved"]
    replayed = pagewalk(
        "replay", EXAMPLES / "programs/ls.strace", "--json", "--set", f"kernel={mine}"
    )
    assert json.loads(replayed.stdout)["mismatched"] == 0
