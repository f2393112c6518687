"""Students solve the lessons on the systems at a real server, and their files are graded."""

import json

import pytest
from serving import Server, ok, pagewalk
from studying import Student

from pagewalk.guest.assets import EXAMPLES

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    started = Server(tmp_path_factory.mktemp("completing"))
    yield started
    started.close()


def solve(student, task):
    model = student.solution(task)
    if model["source"]:
        return ok(student.post(task, "check", source=model["source"]))
    machine = student.start(task)
    lines = model["lines"]
    if model["schedule"]:
        held, *lines = lines
        machine.hold(held["do"], held["core"])
        machine.advance(core=held["core"], probe="page_validate")
    for line in lines:
        ok(machine.post("/calls", do=line["do"], core=line["core"]))
    if model["schedule"]:
        machine.finish()
    result = ok(student.post(task, "check", machine=machine.opened["id"]))
    machine.delete()
    return result


@pytest.mark.parametrize(
    "name",
    ["18-file-mappings", "19-snapshots", "20-buffer-manager", "21-heap-allocators", "malloc-lab"],
)
def test_the_grade_is_what_the_students_were_told(server, tmp_path, name):
    told = {}
    for student_id in ("s1", "s2", "s3"):
        student = Student(server, student_id, name)
        tasks = student.lesson()["tasks"]
        told[student_id] = sum(solve(student, task["id"])["earned"] for task in tasks)
        assert told[student_id] == sum(task["points"] for task in tasks)
        (tmp_path / f"{student_id}.json").write_bytes(student.submission())
    done = pagewalk("grade", EXAMPLES / "lessons" / f"{name}.yaml", tmp_path, "--json")
    assert done.returncode == 0, done.stderr
    assert {each["id"]: each["score"] for each in json.loads(done.stdout)["grades"]} == told
