"""The course's routes, as the page uses them."""

import json
import re

import pytest
from serving import RW, Remote, ok, refused
from studying import FILES, HOMEWORK, LAB, Student


@pytest.fixture
def student(school, request):
    return Student(school, request.node.name[:100])


def hole_of(student):
    return int(re.search(r"page (\d+)", student.lesson()["tasks"][0]["prompt"])[1])


def test_a_prediction_is_answered_by_the_kernel_and_the_first_one_stands(student):
    number, choice = student.lesson()["predictions"]
    assert (number["line"], number["end_line"], number["result"]) == (1, 2, None)
    assert choice["choices"] == ["Zero", "A signal"]
    url = f"{student.path}/predictions"
    assert "number" in refused(student.http.post(f"{url}/0", json={"value": " "}), 400)
    first = ok(student.http.post(f"{url}/0", json={"value": "1,024 faults"}))["result"]
    hole = hole_of(student)
    assert (first["given"], first["actual"], first["is_right"]) == ("1024", str(hole), False)
    assert first["explain"] == f"{hole} pages have a frame."
    assert ok(student.http.post(f"{url}/0", json={"value": str(hole)}))["result"] == first
    second = ok(student.http.post(f"{url}/1", json={"choice": 0}))["result"]
    assert (second["actual"], second["explain"]) == ("A signal", "Not there.")


def test_a_lessons_machine_knows_its_place_and_holds_no_solution(student):
    machine = student.start("punch")
    place = {"name": "homework", "task": "punch", "first_call": 2}
    assert machine.opened["program"]["lesson"] == place
    journal = student.http.get(f"{machine.path}/journal").content
    assert b"munmap" not in journal
    assert ok(student.http.post("/api/open", content=journal))["program"]["lesson"] == place


def test_partial_credit_with_reasons_and_the_best_attempt_is_kept(student):
    partly = student.attempt("punch", f"munmap(a + {hole_of(student)} * 4K, 4K)")
    assert (partly["earned"], partly["is_passed"]) == (2, False)
    assert [goal["reason"] for goal in partly["goals"]] == [None, "It holds 1.", None]
    solved = student.solve("punch")
    assert (solved["earned"], solved["explanation"]) == (3, "One mapping has become 2.")
    mistaken = student.attempt("punch", "munmap(a, 2M)")
    assert (mistaken["earned"], mistaken["explanation"]) == (0, "That unmaps all of it.")
    assert student.lesson()["tasks"][0]["best"] == solved
    resumed = student.start("punch", resume=True)
    assert ok(resumed.post("/calls", do="load(a)"))["value"] == "0x7"


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["set_pte(a, 0)"], "`set_pte` is not allowed here"),
        (["p = virt_to_phys(a)", "store(0x4000_0000_0000 + p, 7)"], "straight into RAM"),
        (["p = virt_to_phys(a)", "mincore(a, 4K, 0x4000_0000_0000 + p)"], "straight into RAM"),
        (["store(a, 7)"] * 4, "takes 4 calls, and the task allows 3"),
    ],
)
def test_a_forged_state_earns_nothing(student, lines, cause):
    result = student.attempt("punch", *lines)
    assert (result["earned"], result["is_passed"]) == (0, False)
    assert cause in result["problem"]


def test_rebinding_a_name_of_the_setup_or_a_param_fools_no_check(student):
    result = student.attempt("punch", "a = 0", "hole = 1M", "size = 0", "pte(a)")
    assert [goal["is_met"] for goal in result["goals"]] == [False, False, True]


def test_answers_are_judged_and_a_hidden_goal_gives_no_reason(student):
    (goal,) = student.attempt("count", "munmap(a, 4K)", count="1")["goals"]
    assert (goal["is_met"], goal["reason"]) == (False, None)
    assert "`twelve`" in refused(student.post("count", "check", answers={"count": "twelve"}), 400)
    assert student.solve("count")["is_passed"]


def test_a_race_by_hand_is_replayed_in_its_order_also_from_a_branch(student):
    machine = student.start("race")
    line = f"mmap(NULL, 4K, {RW})"
    machine.post("/calls", do=line, core=0, hold=True)
    held = ok(machine.post("/advance", probe="superblock_take", core=0))
    assert "in a call" in refused(student.post("race", "check", machine=held["id"]), 400)
    ok(machine.post("/calls", do=line, core=1))
    step = machine.status()["steps"]
    branch = Remote(student.server, ok(machine.post("/branch", step=step)))
    ok(branch.post("/advance", detail="call", core=0))
    assert ok(student.post("race", "check", machine=branch.opened["id"]))["is_passed"]
    assert not student.attempt("race", line, line)["is_passed"]


def test_only_the_tasks_own_machine_is_judged(student, school):
    others = [school.create(), student.start("count"), student.start("punch")]
    Student(school, "somebody else")
    for machine in others:
        message = refused(student.post("punch", "check", machine=machine.opened["id"]), 400)
        assert "not started for this task" in message


def test_a_lab_is_compiled_run_and_stepped(school):
    student = Student(school, "lab", "stride")
    broken = ok(student.post("stride", "check", source="int x = ;"))
    assert broken["diagnostics"][0]["line"] == 1 and "does not compile" in broken["problem"]
    included = ok(student.post("stride", "check", source=f'#include "{LAB}"'))
    assert "not found" in included["problem"] and "secret" not in included["output"]
    starter = student.lesson()["tasks"][0]["lab"]["starter"]
    goals = ok(student.post("stride", "check", source=starter))["goals"]
    assert [(goal["is_met"], goal["reason"]) for goal in goals] == [
        (False, "0 have one."),
        (False, None),
    ]
    source = student.solution("stride")["source"]
    assert ok(student.post("stride", "check", source=source))["earned"] == 3
    assert student.start("stride", source=source).opened["program"]["lines"] == 2
    assert "hidden" in refused(student.post("stride", "start", source=source, test=1), 400)


@pytest.mark.long
def test_progress_outlives_the_server_and_a_damaged_file_is_set_aside(start_server, tmp_path):
    data = {"PAGEWALK_DATA_DIR": str(tmp_path)}
    first = start_server(**data)
    opened = ok(first.http.post("/api/open?name=homework (1).yaml", content=HOMEWORK.read_bytes()))
    assert opened["program"]["lesson"]["name"] == "homework"
    student = Student(first, " Ada ")
    student.solve("punch")
    before = student.lesson()
    first.close()

    student = Student(start_server(**data), None)
    assert student.lesson() == before
    assert (before["state"], before["earned"], before["is_removable"]) == ("started", 3, True)
    assert json.loads(student.submission())["student"] == "ada"
    (file,) = tmp_path.glob("progress/*/homework.json")
    file.write_bytes(cut := file.read_bytes()[:100])
    assert student.lesson()["state"] == "new"
    assert file.with_suffix(".damaged-1").read_bytes() == cut


def test_a_lesson_that_is_sent_makes_the_server_open_no_file(school):
    text = LAB.read_text().replace("starter: stride.c", f"starter: {FILES}/stride.c")
    assert "opens no file" in refused(school.http.post("/api/open?name=a.yaml", content=text), 400)
    text = HOMEWORK.read_text().replace("cores: 2", f"app: {FILES}/stride-solution.c")
    assert "opens no file" in refused(school.http.post("/api/open?name=a.yaml", content=text), 400)


@pytest.mark.long
def test_an_instructors_folder_is_read_afresh_and_a_bad_file_is_named(start_server, tmp_path):
    server = start_server("--scenarios", str(tmp_path), "--student", "ada")
    for name in ("week-10", "week-2"):
        (tmp_path / f"{name}.yaml").write_text("steps: [owner(0)]")
    (tmp_path / "broken.yaml").write_text("steps: []\ntask: []")
    course = ok(server.http.get("/api/course"))
    assert [each["name"] for each in course["lessons"][:2]] == ["week-2", "week-10"]
    assert course["problems"] == ["broken.yaml, line 2: Unknown key `task`. Did you mean `tasks`?"]
    assert course["student_is_fixed"]
    refused(server.http.put("/api/course/student", json={"student": "bo"}), 400)
    refused(server.http.delete("/api/lessons/week-2"), 400)
