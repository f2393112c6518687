"""`pagewalk grade` and `handout`, on files that students downloaded from a real server."""

import csv
import io
import json
import re
import zipfile

import pytest
from serving import ok
from studying import FILES, HOMEWORK, LAB, Student

from pagewalk.course.grading import Assignment, grade_file, owner_of
from pagewalk.course.inbox import Handed

SOLUTION = (FILES / "stride-solution.c").read_text()


@pytest.fixture(scope="module")
def honest(school):
    """What s1 hands in after solving `punch` and `count`."""
    student = Student(school, "s1")
    student.solve("punch")
    student.solve("count")
    return student.submission()


def edited(submission, change):
    document = json.loads(submission)
    change(document)
    return json.dumps(document).encode()


def starts(document):
    return [entry for entry in document["tasks"]["punch"]["journal"] if entry["op"] == "start"]


def hand_in(folder, files):
    folder.mkdir()
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return folder


def lab_file(student, source):
    document = {"format": "pagewalk-submission", "version": 1, "student": student}
    return json.dumps(document | {"tasks": {"stride": {"source": source}}}).encode()


def grades_of(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["grades"]


def test_a_class_is_graded_by_its_roster_and_a_bad_file_fails_alone(pagewalk, honest, tmp_path):
    ids = ["s1", "copier", "renamer", "cutter", "junk", "absent", "claimer"]
    names = ['=HYPERLINK("x")', "Zoë; Ünal", "-1", "@a", "+b", "", "c"]
    roster = io.StringIO()
    csv.writer(roster).writerows([("Student ID", "Name"), *zip(ids, names, strict=True)])
    (tmp_path / "roster.csv").write_text(roster.getvalue())
    files = {
        "homework-s1.submission.json": honest,
        "copier_1234_homework-s1.submission.json": honest,
        "renamer.json": edited(honest, lambda each: each.update(student="renamer")),
        "cutter.json": honest[:300],
        "junk.json": bytes(range(256)),
        "claimer.json": edited(
            honest, lambda each: each.update(student="claimer", tasks={"race": {"earned": 1}})
        ),
        "stray.json": edited(honest, lambda each: each.update(student="nobody")),
    }
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    out = tmp_path / "grades.csv"
    done = pagewalk(
        "grade", HOMEWORK, tmp_path / "all.zip", "--roster", tmp_path / "roster.csv", "-o", out
    )
    assert done.returncode == 0, done.stderr
    assert re.search(r"^s1 .* 3 +1 +0 +4$", done.stdout, re.MULTILINE)
    rows = list(csv.DictReader(io.StringIO(out.read_text(encoding="utf-8-sig"))))
    assert [row["id"] for row in rows] == [*ids, ""]
    assert [row["score"] for row in rows] == ["4", *["0"] * 7]
    assert [row["name"] for row in rows[:5]] == [
        "'" + names[0],
        "Zoë; Ünal",
        "'-1",
        "'@a",
        "'+b",
    ]
    causes = [
        "race: Not attempted",
        "numbers of `s1`",
        "made with other numbers",
        "cut off or damaged",
        "not a submission",
        "No submission",
        'missed "Core 0 loses"',
        "nobody on the roster",
    ]
    for row, cause in zip(rows, causes, strict=True):
        assert cause in row["reasons"]


def test_an_edited_record_earns_nothing_and_spoils_no_other_task(honest, tmp_path):
    def first_call(**fields):
        return lambda document: starts(document)[0].update(fields)

    def raw_store(document):
        starts(document)[1]["args"][0] = hex(0x4000_0080_0000)

    def endless(document):
        document["tasks"]["punch"]["journal"] *= 10_000

    changes = {
        "`set_pte` is not allowed": first_call(function="set_pte"),
        "straight into RAM": raw_store,
        "has been edited": first_call(args=["0x1000", "0x1000"]),
        "record of the calls has been edited": first_call(core=63),
        "damaged at": first_call(call="first"),
        "past the limit": endless,
    }
    assignment = Assignment(HOMEWORK.read_bytes(), HOMEWORK.name, FILES)
    handed = Handed(file := tmp_path / "s1.json", None, "s1.json")
    for cause, change in changes.items():
        file.write_bytes(edited(honest, change))
        grade = grade_file(assignment, handed, owner_of(handed, None, "homework"))
        assert cause in grade.results["punch"].problem
        assert grade.earned == grade.results["count"].earned == 1


def test_a_submission_cannot_choose_the_machine(pagewalk, honest, tmp_path):
    def name_files(document):
        machine = {"kernel": str(tmp_path / "none.elf"), "app": str(tmp_path / "none.c")}
        document["machine"] = document["tasks"]["punch"]["machine"] = machine

    folder = hand_in(tmp_path / "in", {"s1.json": edited(honest, name_files)})
    (folder / "link.json").symlink_to(LAB)
    own, link = grades_of(pagewalk("grade", HOMEWORK, folder, "--json"))
    assert own["score"] == 4
    assert "link to another" in link["problem"]


def test_lab_code_runs_only_in_the_guest_and_reads_no_file(pagewalk, tmp_path):
    secret = tmp_path / "secret.h"
    secret.write_text("#error the-secret-words\n")
    lab = tmp_path / "lab.yaml"
    lab.write_text(LAB.read_text().replace("seconds: 20", "seconds: 1"))
    for code in FILES.glob("*.c"):
        (tmp_path / code.name).write_bytes(code.read_bytes())
    body = "for (size_t at"
    sources = {
        "crashes": SOLUTION.replace(body, f"*(volatile int*)8 = 1; {body}"),
        "embeds": f'static const char stolen[] = {{\n#embed "{secret}"\n}};\n{SOLUTION}',
        "endless": SOLUTION.replace(body, f"for (;;) owner(start); {body}"),
        "includes": f'#include "{secret}"\n{SOLUTION}',
    }
    files = {f"{name}.json": lab_file(name, source) for name, source in sources.items()}
    done = pagewalk("grade", lab, hand_in(tmp_path / "in", files), "--json")
    assert "the-secret-words" not in done.stdout
    tasks = {grade["id"]: grade["tasks"]["stride"] for grade in grades_of(done)}
    assert [task["earned"] for task in tasks.values()] == [0] * 4
    assert "had not ended after 1 s" in tasks["endless"]["goals"][0]["reason"]
    assert "does not compile" in tasks["includes"]["problem"]
    assert "does not compile" in tasks["embeds"]["problem"]


def test_gradescope_gets_partial_credit_and_hidden_tests_wait(pagewalk, tmp_path):
    file = tmp_path / "lab.json"
    file.write_bytes(lab_file("s1", SOLUTION.replace("at < size", "at + PAGE_SIZE < size")))
    done = pagewalk("grade", LAB, file, "--student", "s1", "--format", "gradescope")
    results = json.loads(done.stdout)
    assert results["score"] == 2
    assert [(t["score"], t["max_score"], t["visibility"]) for t in results["tests"]] == [
        (2, 2, "visible"),
        (0, 1, "after_published"),
    ]


def test_a_handout_gives_nothing_away_and_its_work_is_graded_whole(pagewalk, school, tmp_path):
    handout = tmp_path / "given.yaml"
    assert pagewalk("handout", LAB, "-o", handout).returncode == 0
    text = handout.read_text()
    assert "secret" not in text
    assert "2 * PAGE_SIZE" not in text
    student = Student(school, "s2", "given")
    ok(school.http.post("/api/open?name=given.yaml", content=text))
    result = ok(student.post("stride", "check", source=SOLUTION))
    assert [goal["is_met"] for goal in result["goals"]] == [True, None]
    (file := tmp_path / "s2.json").write_bytes(student.submission())
    assert grades_of(pagewalk("grade", LAB, file, "--json"))[0]["score"] == 3
    refusal = pagewalk("grade", handout, file)
    assert (refusal.returncode, "is a handout" in refusal.stderr) == (2, True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("{file} {lesson}", "Give the assignment first"),
        ("{lesson} {folder}/none", "no such file"),
        ("{lesson} {file} -o {file}", "would overwrite a submission"),
        ("{lesson} {file} --roster {file} --student s1", "Give one of them"),
    ],
)
def test_a_wrong_command_loses_nothing(pagewalk, honest, tmp_path, words, cause):
    (file := tmp_path / "s1.json").write_bytes(honest)
    names = {"file": file, "lesson": HOMEWORK, "folder": tmp_path}
    done = pagewalk("grade", *(word.format(**names) for word in words.split()))
    assert done.returncode == 2
    assert cause in done.stderr
    assert file.read_bytes() == honest
