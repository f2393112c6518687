"""What an exported page holds. tests/browser/offline.spec.ts opens such pages."""

import base64
import gzip
import json
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest
from serving import RW, Remote, ok, pagewalk, refused
from studying import FILES, HOMEWORK, Student

from pagewalk.course import load_lesson

ROOT = Path(__file__).parents[2]
OLD_TRACE = Path(__file__).with_name("version-1.trace.gz")
TITLE = '</title><script>alert(1)</script> <img src=x> $viewer & "co"'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.title = [], ""
        self.feed(html)
        packed = re.search(r'id="recording"[^>]*>([^<]*)', html)[1]
        self.text = gzip.decompress(base64.b64decode(packed)).decode()
        self.header, self.state, *self.steps, self.sources = map(json.loads, self.text.splitlines())
        self.lesson = self.header["lesson"]

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        if self.lasttag == "title" and not self.title:
            self.title = data


@pytest.fixture
def export(tmp_path):
    def run(file, *options):
        result = pagewalk("export", file, "-o", tmp_path / "page.html", *options)
        assert (result.returncode, result.stderr) == (0, "")
        return Page((tmp_path / "page.html").read_text())

    return run


def page_of(machine, **wishes):
    reply = machine.get("/export", **wishes)
    assert reply.status_code == 200, reply.text
    assert reply.headers["content-disposition"].startswith("attachment")
    return Page(reply.text)


def test_a_page_has_the_kernels_steps_and_its_title_stays_text(server, export, tmp_path):
    steps = [f"a = mmap(NULL, 8K, {RW})", {"core": 2, "do": "store(a, 7)", "say": TITLE}]
    (file := tmp_path / "plain.json").write_text(json.dumps({"title": TITLE, "steps": steps}))
    page = export(file, "--set", "cores=3", "--accel", "tcg")
    machine = server.open("plain.json", file.read_bytes(), cores=3)
    machine.finish()
    assert page.header["status"]["config"]["cores"] == 3
    assert page.title == TITLE
    assert (page.tags.count("script"), page.tags.count("img")) == (3, 0)
    assert page.lesson is None
    served = page_of(machine)
    assert served.steps == machine.steps()
    assert set(served.sources) == {step["file"] for step in served.steps} - {None, ""}


def test_a_part_tells_nothing_of_what_comes_later(machine):
    machine.value(f"a = mmap(NULL, 8K, {RW})")
    machine.value("store(a, 7)")
    machine.value("later = load(a)")
    store = machine.calls()[1]
    first, last = store["begin"] + 2, store["end"] - 2
    page = page_of(machine, **{"from": first, "to": last})
    assert page.steps == machine.steps()[first:last]
    assert page.state["entities"] == machine.state(step=first)["entities"]
    assert [(call["id"], call["end"]) for call in page.header["calls"]] == [(1, None)]
    assert "later" not in json.dumps(page.header)
    assert "Swap" in refused(machine.get("/export", **{"from": 5, "to": 4}), 400)
    assert "no step 9,999" in refused(machine.get("/export", to=9999), 400)


@pytest.mark.long
def test_a_lesson_has_the_students_numbers_and_the_kernels_answers(export):
    params = load_lesson(HOMEWORK.read_bytes(), "homework.yaml", student="student-7").params
    page = export(HOMEWORK, "--student", "student-7")
    number, choice = page.lesson["predictions"]
    touch = page.header["calls"][1]
    assert (number["step"], number["end_step"]) == (touch["begin"], touch["end"])
    assert number["ask"] == f"How many faults do {params['hole']} pages take?"
    assert number["answer"]["value"] == hex(params["hole"])
    assert number["answer"]["explain"] == f"{params['hole']} pages have a frame."
    assert choice["answer"]["explain_choices"] == ["Not there.", ""]
    assert page.lesson["tasks"][0]["prompt"].startswith(f"Unmap page {params['hole']} ")
    for of_a_task in ("munmap(a", "A page is 4K", "One mapping has become", "word(a)"):
        assert of_a_task not in page.text


def test_hidden_answers_are_not_in_the_file(export):
    page = export(HOMEWORK, "--hide-answers")
    assert [each["answer"] for each in page.lesson["predictions"]] == [None, None]
    assert {(line["expect"], line["passed"]) for line in page.header["lines"]} == {(None, None)}
    for answer in ("pages have a frame", "Not there", "change(faults", "munmap(a", "A page is 4K"):
        assert answer not in page.text


@pytest.mark.long
def test_the_server_exports_a_lesson_only_as_it_ran(start_server):
    server = start_server("--scenarios", str(FILES))
    student = Student(server, "student-1")
    machine = Remote(server, ok(server.http.post(f"{student.path}/run")))
    machine.finish()
    lesson = page_of(machine).lesson
    assert [each["answer"]["text"] for each in lesson["predictions"]][1:] == ["A signal"]
    cut = page_of(machine, to=lesson["predictions"][1]["end_step"] - 1).lesson
    assert (len(cut["predictions"]), cut["tasks"]) == (1, [])
    assert page_of(student.start("punch")).lesson is None
    Student(server, "student-2")
    assert page_of(machine).lesson is None


@pytest.mark.long
def test_hidden_answers_leave_out_an_applications_source(server):
    source = 'long twice(long n) {\n  probe("Double it");\n  return n + n;  // the solution\n}\n'
    source = f"#include <pagewalk.h>\n{source}"
    app = ok(server.http.post("/api/apps", json={"name": "lab.c", "source": source}))
    machine = server.create(app=app["app"])
    assert machine.value("twice(4)") == 8
    assert "the solution" in page_of(machine).text
    assert "the solution" not in page_of(machine, hide_answers=True).text


def test_a_stored_trace_is_exported_whole(export):
    header, *lines = map(json.loads, gzip.decompress(OLD_TRACE.read_bytes()).splitlines())
    page = export(OLD_TRACE)
    stored = lines[1 + header["calls"] :][: len(page.steps)]
    assert len(page.steps) == header["steps"] > 0
    assert [step["changes"] for step in page.steps] == [step["changes"] for step in stored]


@pytest.mark.long
def test_a_trace_a_journal_and_a_log_give_what_their_machine_did(server, export, tmp_path):
    scenario, trace = ROOT / "scenarios/lost-swap.yaml", tmp_path / "run.trace.gz"
    assert pagewalk("run", scenario, "--trace", trace).returncode == 0
    machine = server.example("lost-swap")
    machine.finish()
    (journal := tmp_path / "run.journal").write_bytes(machine.journal())
    for file in (scenario, trace, journal):
        page = export(file, "--from", "20")
        assert page.steps == machine.steps()[20:]
        assert page.state["entities"] == machine.state(step=20)["entities"]
    summary = export(ROOT / "scenarios/programs/ls.strace").header["status"]["program"]["summary"]
    assert summary["mapped_bytes"] == 3379200


@pytest.mark.long
def test_bad_input_is_refused_and_nothing_is_overwritten(tmp_path):
    (scenario := tmp_path / "mine.yaml").write_text("steps:\n  - do: owner(0)\n")
    (empty := tmp_path / "empty").touch()
    (cut := tmp_path / "cut.trace.gz").write_bytes(OLD_TRACE.read_bytes()[:-200])
    page = tmp_path / "page.html"
    for words, cause in (
        ((scenario, "-o", scenario), "overwrite"),
        ((scenario, "-o", cut), "overwrite"),
        ((empty, "-o", page), "empty"),
        ((cut, "-o", page), "cut"),
        ((OLD_TRACE, "-o", page, "--set", "cores=2"), "Leave out --set"),
        ((scenario, "-o", page, "--osv-kernel", tmp_path / "none"), "none"),
    ):
        result = pagewalk("export", *words)
        assert (result.returncode, len(result.stderr.splitlines())) == (2, 1), result.stderr
        assert cause in result.stderr
    assert not page.exists()
    assert scenario.read_text() == "steps:\n  - do: owner(0)\n"
