"""What students stored with a release. The files in saved/ never change."""

import json
import shutil
from pathlib import Path

import pytest
from studying import FILES, HOMEWORK, Student

from pagewalk.course import load_lesson

VERSIONS = sorted(Path(__file__).with_name("saved").iterdir())


@pytest.mark.parametrize("saved", VERSIONS, ids=lambda folder: folder.name)
def test_a_submission_keeps_its_grade(pagewalk, saved):
    done = pagewalk("grade", HOMEWORK, saved / "homework.submission.json", "--json")
    (grade,) = json.loads(done.stdout)["grades"]
    assert (grade["id"], grade["score"]) == ("student-1", 5)


@pytest.mark.parametrize("saved", VERSIONS, ids=lambda folder: folder.name)
def test_progress_opens_whole(start_server, tmp_path, saved):
    data = shutil.copytree(saved / "data", tmp_path / "data")
    student = Student(start_server("--scenarios", str(FILES), PAGEWALK_DATA_DIR=str(data)), None)
    lesson = student.lesson()
    assert (lesson["state"], lesson["earned"]) == ("done", 5)
    assert lesson["predictions"][0]["result"]["given"] == "3"
    assert student.start("punch", resume=True).status()["calls"] == 4


def test_an_id_keeps_its_numbers():
    for spelling in ("student-1", " Student-1\u200b", "\uff33TUDENT-1"):
        params = load_lesson(HOMEWORK.read_bytes(), "any.yaml", student=spelling).params
        assert params == {"pages": 277, "hole": 5, "size": 1134592}
