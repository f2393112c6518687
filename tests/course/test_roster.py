import codecs

import pytest

from pagewalk.course.roster import read_roster
from pagewalk.errors import InputError

CLEAN = 'id,name\ns001,"Ünal, Zoë"\n007,Student Two\n'
STUDENTS = [("s001", "Ünal, Zoë"), ("007", "Student Two")]
SAVED = {
    "clean": CLEAN.encode(),
    "BOM and CRLF": codecs.BOM_UTF8 + CLEAN.replace("\n", "\r\n").encode(),
    "Windows-1252": CLEAN.encode("cp1252"),
    "Excel's Unicode text": "ID\tName\r\ns001\tÜnal, Zoë\r\n007\tStudent Two\r\n".encode("utf-16"),
    "semicolons": 'sep=;\nStudent ID;NAME\ns001;Ünal, Zoë\n="007";Student Two\n;\n'.encode(),
    "curly quotes": CLEAN.replace('"Ü', "\u201cÜ").replace('ë"', "ë\u201d").encode(),
    "no heading": CLEAN.removeprefix("id,name\n").encode(),
    "a title above": f"Operating systems,\n,\n{CLEAN}".encode(),
    "Canvas": (
        'Student,ID,SIS Login ID,Section\n    Points Possible,,,\n"Ünal, Zoë",51,s001,A\n'
        "Student Two,52,007,A\n"
    ).encode(),
    "JSON": '[{"id": "s001", "name": "Ünal, Zoë"}, {"id": "007", "name": "Student Two"}]'.encode(),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_each_way_of_saving_gives_the_same_class(data):
    assert [each[:2] for each in read_roster(data, "class.csv").students] == STUDENTS


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"id,name\n", "only its heading"),
        (b"id,name\ns1,A\nS1,B\n", "line 3: Line 2 has the id"),
        (b"id,name\n,A\n", "line 2: This student has no id"),
        (b"id,name\ns1,Two, Student\n", "Quote its commas"),
        (b"name,matrikel\nA,1\n", "--id-column"),
        (b"PK\x03\x04" + bytes(40), "Save it as CSV"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError) as refusal:
        read_roster(data, "class.csv")
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("path", "student"),
    [
        ("S001.json", "s001"),
        ("unalzoe_51_9001_work-007.json", "s001"),
        ("Student Two_77_assignsubmission_file/work-s001.json", "007"),
        ("s0011.json", None),
    ],
)
def test_a_course_sites_label_counts_before_the_students_own(path, student):
    found = read_roster(CLEAN.encode(), "class.csv").named_in(path)
    assert (found and found.id) == student
