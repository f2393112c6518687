"""Share links: made on one server, opened on another, and written by strangers."""

import base64
import json
import random
import shutil
import zlib
from pathlib import Path

import pytest
from serving import RW, Remote, ok, refused
from studying import FILES, Student

from pagewalk.errors import InputError
from pagewalk.export import link
from pagewalk.guest.assets import ASSETS

VERSION_2 = Path(__file__).with_name("version-2.link")
SECRET = "only-the-host-knows"


def link_of(machine):
    return ok(machine.get("/link"))["journal"]


def send(server, text, **keys):
    return server.http.post("/api/link", json={"journal": text, **keys})


def forged(*entries, **keys):
    header = {"format": "pagewalk-journal", "version": 1, "machine": {"memory": "32M"}} | keys
    return link.pack(
        json.dumps(each).encode() + b"\n" for each in (header, *entries, {"op": "close"})
    )


def machine_ids(server):
    return [each["id"] for each in ok(server.http.get("/api/machines"))]


@pytest.fixture
def follow(server):
    """Opens a link on the reader's server."""

    def opened(text, **keys):
        machine = Remote(server, ok(send(server, text, **keys)))
        assert machine.wait()["failure"] is None
        return machine

    yield opened
    for each in machine_ids(server):
        server.http.delete(f"/api/machines/{each}")


def test_another_server_rebuilds_a_race_and_a_lesson_that_it_lacks(start_server, follow):
    author = start_server("--scenarios", str(FILES))
    race = author.create(cores=2, memory="32M")
    race.value(f"a = mmap(NULL, 8K, {RW})  // größe")
    race.value("store(a, 7)", core=1)
    race.hold("munmap(a, 8K)")
    race.advance(probe="shootdown_begin")
    copy = follow(link_of(race))
    assert (copy.steps(), copy.calls()) == (race.steps(), race.calls())
    assert copy.status()["held"] == race.status()["held"] != []
    assert copy.finish()["steps"] == race.finish()["steps"]

    task = Student(author, "student-1").start("punch")
    task.value("store(a, 7)")
    copy = follow(link_of(task))
    assert copy.calls() == task.calls()
    assert copy.status()["program"]["is_markdown"]


def test_a_lessons_link_keeps_its_authors_numbers_and_is_no_work_of_the_readers(server, follow):
    def run_as(student_id):
        student = Student(server, student_id, "01-first-mapping")
        machine = Remote(server, ok(server.http.post(f"{student.path}/run")))
        machine.finish()
        return machine

    authors = run_as("student-1")
    readers = next(
        each for each in map(run_as, ("student-2", "student-3")) if each.lines() != authors.lines()
    )
    copy = follow(link_of(authors))
    assert copy.calls() == authors.calls() != readers.calls()
    assert authors.status()["program"]["lesson"]
    assert copy.status()["program"]["lesson"] is None
    assert copy.branch(5).status()["program"]["lesson"] is None


def test_the_stored_link_of_version_2_opens_whole(follow):
    machine = follow(VERSION_2.read_text().strip().partition("&journal=")[2])
    status = machine.status()
    assert (status["notice"], status["program"]["title"]) == (None, "A lost compare-and-swap")
    assert machine.value("owner(b)") == 1
    assert machine.finish()["program"]["failed"] == 0


def test_no_machine_key_of_a_link_names_a_file(server, follow, tmp_path):
    source, kernel = tmp_path / "private.c", tmp_path / "private.elf"
    source.write_text(f"#error {SECRET}\n")
    shutil.copy(next(ASSETS.rglob("kernel.elf")), kernel)
    for trusted in (False, True):
        message = refused(send(server, forged(machine={"app": str(source)}), trusted=trusted), 400)
        assert "`app`" in message
        assert SECRET not in message
    status = follow(forged(machine={"kernel": str(kernel)}), trusted=True).status()
    assert status["config"].get("kernel") is None
    assert "is replayed on pagewalk's own" in status["notice"]

    text = f"machine: {{app: {source}, kernel: {kernel}}}\nsteps: [owner(0)]"
    scenario = {"op": "scenario", "name": str(tmp_path / "beside.yaml"), "text": text}
    status = follow(forged(scenario), trusted=True).status()
    assert (status["application"], status["config"].get("kernel")) == (None, None)


@pytest.mark.parametrize("line", ['#include "{}"', '__asm__(".incbin \\"{}\\"");'])
def test_a_links_code_cannot_include_a_file(server, tmp_path, line):
    header = tmp_path / "private.h"
    header.write_text(f"#warning {SECRET}\n")
    text = forged(application={"name": "lab.c", "source": line.format(header)})
    reply = send(server, text, trusted=True)
    assert reply.status_code == 400
    assert SECRET not in reply.text


def test_code_and_much_memory_wait_for_the_readers_consent(server, follow):
    application = {"name": "gift.c", "source": "long gift(long n) { return n + 1; }\n"}
    with_code, large = forged(application=application), forged(machine={"memory": "2G"})
    replies = [send(server, each) for each in (with_code, large)]
    assert [(each.status_code, each.json()) for each in replies] == [
        (202, {"application": application, "memory": None}),
        (202, {"application": None, "memory": "2G"}),
    ]
    assert machine_ids(server) == []
    assert follow(with_code, trusted=True).value("gift(41)") == 42


def test_a_bad_link_is_refused_with_its_cause(server):
    good = forged()
    bomb = base64.urlsafe_b64encode(zlib.compress(bytes(2**25), 9)).decode().rstrip("=")
    causes = {
        "": "cut off",
        good[:-12]: "cut off",
        good[:20] + "!" + good[21:]: "damaged",
        "A" * (link.TEXT_LIMIT + 1): "60,000",
        bomb: "4 MiB",
        link.pack([b"steps: [owner(0)]\n"]): "no journal",
        forged(version=2): "Upgrade",
        forged(platform="osv"): "--osv-kernel",
        forged({"op": "shell", "text": "id"}): "Unknown `op`",
    }
    for text, cause in causes.items():
        assert cause in refused(send(server, text), 400)
    assert machine_ids(server) == []


def test_a_changed_or_shortened_link_never_gives_another_journal():
    dice = random.Random(1)
    for _ in range(300):
        journal = dice.randbytes(dice.randrange(200))
        text = link.pack([journal])
        assert text[-1].isalpha()
        assert link.unpack(text) == journal
        at = dice.randrange(len(text))
        for spoilt in (text[:at], text[:at] + dice.choice("aZ7-_") + text[at + 1 :]):
            try:
                assert link.unpack(spoilt) == journal
            except InputError as error:
                assert "link" in error.message


def test_a_machine_that_has_done_too_much_gets_no_link():
    with pytest.raises(InputError, match="Send its journal"):
        link.pack([random.Random(1).randbytes(link.TEXT_LIMIT)])
