"""How long `pagewalk grade` takes for a class, on a lesson with two tasks and on the lab.

Each student has numbers of their own. A quarter make a typical mistake, and the rest solve it.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from pagewalk.course import load_lesson
from pagewalk.course.rehearsal import perform
from pagewalk.course.submission import submission_name, write_submission

LESSONS = Path(__file__).parents[1] / "scenarios/lessons"
STUDENTS = 200


def hand_in(assignment: Path, folder: Path, number: int) -> None:
    student = f"student-{number}"
    lesson = load_lesson(assignment.read_bytes(), assignment.name, student=student, folder=LESSONS)
    attempts = {}
    for task in lesson.tasks:
        work = task.solution if number % 4 else task.mistakes[0].example
        assert work is not None
        attempt = perform(task, work)
        if attempt.source:  # so that no two compile the same text
            attempt = attempt.model_copy(update={"source": f"{attempt.source}// {time.time()}\n"})
        attempts[task.id] = attempt
    (folder / submission_name(lesson)).write_bytes(write_submission(lesson, attempts))


def measure(assignment: Path, folder: Path) -> None:
    inbox, roster = folder / "inbox", folder / "roster.csv"
    inbox.mkdir()
    roster.write_text("id\n" + "".join(f"student-{number}\n" for number in range(STUDENTS)))
    with ProcessPoolExecutor() as workers:
        list(workers.map(partial(hand_in, assignment, inbox), range(STUDENTS)))
    pagewalk = Path(sys.executable).with_name("pagewalk")
    began = time.monotonic()
    output = subprocess.check_output(
        [pagewalk, "grade", assignment, inbox, "--roster", roster, "--json"]
    )
    seconds = time.monotonic() - began
    scores = Counter(grade["score"] for grade in json.loads(output)["grades"])
    print(f"{assignment.name}: {STUDENTS} submissions in {seconds:.0f} s; scores {dict(scores)}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["15-mmap-by-hand", "cow-lab"]:
        with tempfile.TemporaryDirectory() as scratch:
            measure(LESSONS / f"{name}.yaml", Path(scratch))
