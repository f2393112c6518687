import json
import re

import pytest
from exploring import RACES, ROOT
from serving import pagewalk

STORE = RACES / "superblock-store.yaml"


def test_the_printed_schedule_can_be_pasted(tmp_path):
    unscheduled = tmp_path / "race.yaml"
    head, tail = re.split(r"    schedule:\n(?:      - .*\n)+", STORE.read_text())
    unscheduled.write_text(head + tail)
    found = pagewalk("explore", unscheduled)
    assert found.returncode == 1
    assert "has 1 preemption" in found.stdout

    (schedule,) = re.findall(r"    schedule:\n(?:      - .*\n)+", found.stdout)
    unscheduled.write_text(head + schedule + tail)
    violation = re.search("An invariant is broken: (.*)\\.\n", found.stdout)[1]
    again = pagewalk("run", unscheduled)
    assert (again.returncode, violation in again.stdout) == (1, True)


def test_json_of_a_complete_search():
    done = pagewalk("explore", STORE, "--set", "bugs=[]", "--preemptions", "1", "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["complete"], report["failure"]) == (0, True, None)
    assert (report["bound"], report["queued"], report["tried"] > 10) == (1, 0, True)


@pytest.mark.parametrize(
    ("file", "part"),
    [(STORE, "an invariant is broken"), (ROOT / "scenarios/mistakes/deadlock.yaml", "Deadlock")],
    ids=["invariant", "deadlock"],
)
@pytest.mark.long
def test_the_saved_journal_replays_to_the_same_failure(tmp_path, file, part):
    journal = tmp_path / "found.journal"
    assert pagewalk("explore", file, "--journal", journal).returncode == 1
    replayed = pagewalk("run", journal)
    assert (replayed.returncode, part in replayed.stdout) == (1, True), replayed.stdout

    assert "would overwrite a journal" in pagewalk("run", "--trace", journal, file).stderr

    journal.write_text(re.sub(r'"value":"0x\w+"', '"value":"0x1"', journal.read_text(), count=1))
    diverged = pagewalk("run", journal)
    assert (diverged.returncode, "mmap(NULL, 4K" in diverged.stderr) == (3, True), diverged.stderr
